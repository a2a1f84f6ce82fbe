"""Regular expressions and `$1` expansion as Go has them. The only module that imports RE2."""

import re
from collections.abc import Mapping

import re2

_REFERENCE = re.compile(r"\$(?:\$|\{(\w+)\}|(\w+))")
_OPTIONS = re2.Options()
_OPTIONS.log_errors = False


class Pattern:
    def __init__(self, text: str) -> None:
        """Raises ValueError."""
        try:
            self._compiled = re2.compile(text, _OPTIONS)
        except (re2.error, UnicodeError) as error:
            cause = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else "it is not UTF-8"
            raise ValueError(f"not a regular expression in RE2's syntax ({cause[:120]})") from None
        self.group_count: int = self._compiled.groups
        self._numbers = {str(number): number for number in range(self.group_count + 1)}
        self._numbers = dict(self._compiled.groupindex) | self._numbers

    def found_in(self, text: str) -> bool:
        return self._compiled.search(text) is not None

    def groups(self, text: str) -> dict[str, str] | None:
        """Those of the first match, by number and by name."""
        match = self._compiled.search(text)
        return None if match is None else {name: match.group(number) or "" for name, number in self._numbers.items()}


def expand(template: str, groups: Mapping[str, str]) -> str:
    """A bare name runs as far as it can, so `$1_x` is the group `1_x`. A group that does not exist is empty."""
    return _REFERENCE.sub(lambda found: "$" if found[0] == "$$" else groups.get(found[1] or found[2], ""), template)
