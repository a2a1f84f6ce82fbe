"""Names that Weir derives from a user's."""

import hashlib

_LONGEST = 253


def with_suffix(name: str, suffix: str) -> str:
    """An object's name that ends in `suffix`. Where that is too long, a hash stands for the end of `name`."""
    if len(name) + len(suffix) <= _LONGEST:
        return name + suffix
    suffix = f"-{hashlib.sha256(name.encode()).hexdigest()[:10]}{suffix}"
    return name[: _LONGEST - len(suffix)].rstrip(".-") + suffix
