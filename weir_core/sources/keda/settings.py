"""The settings of one KEDA trigger, looked up as KEDA does, and what the user is told about them."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Any, NamedTuple, NoReturn

from weir_core.resources.declaration import AUTH, METADATA, METADATA_AUTH, Json, Order

_NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]{1,2})?")
_MOVE_IT = "; give it in a configMapTargetRef, and add that ConfigMap to the inputs"
_WHOLE = "the value"
_MAY_HOLD_A_SECRET = re.compile(r"[@?=#]")


@dataclass(frozen=True)
class Given:
    """One setting. With neither `text` nor `reference`, it is put together from Secrets."""

    place: Any
    """Where it is written. Only the importer looks inside."""
    text: str | None = field(default=None, repr=False)
    reference: Json | None = None
    """As in a Weir Value: a `secretKeyRef`, a `configMapKeyRef`, or a reference to a store."""
    origin: str = "in clear text here"
    """Where its value is, for a user who must copy it."""
    fault: str = ""
    """Why it cannot be found out, if so."""
    hidden: str | None = field(default=None, repr=False)
    """What a Secret holds, which only the controller knows. A mapping gets it only by `text`, as a setting."""


class Remark(NamedTuple):
    place: Any
    message: str
    lost: bool


class RefusedError(Exception):
    """The trigger cannot be carried over. `place` is None where no one key is to blame."""

    def __init__(self, place: Any, message: str) -> None:
        super().__init__(message)
        self.place = place


class NotInPlaceError(RefusedError):
    """A setting is needed that only the user can tell. The importer tries `guesses` to learn which others are."""

    def __init__(self, given: Given, message: str, guesses: tuple[str, ...]) -> None:
        super().__init__(given.place, message)
        self.origin, self.guesses = given.origin, guesses


@dataclass
class Settings:
    type: str
    metadata: Mapping[str, Given]
    auth: Mapping[str, Given] = field(default_factory=dict)
    environment: Callable[[str], Given | None] = lambda _: None
    pod_identity: Mapping[str, Given] = field(default_factory=dict)
    """The fields of the authentication's `podIdentity`; read them with `identity`."""
    namespace: str = ""
    """Empty if the manifest names none."""
    owner: str = ""
    """The name of the ScaledObject or ScaledJob."""
    new_secret: str = "weir-login"
    """The name of the Secret that the user is told to make, if one is needed."""
    for_formula: bool = False
    guessed: Mapping[str, str] = field(default_factory=dict)
    """Stand-ins for settings in Secrets, by their origin, in a trial run whose result is not used."""
    keep: Callable[[str], Json] | None = None
    """Puts a text in a Secret, and gives the reference to it. Only the controller can."""

    remarks: list[Remark] = field(default_factory=list, init=False)
    cluster_only: bool = field(default=False, init=False)
    _read: set[tuple[str, str]] = field(default_factory=set, init=False)

    def find(self, *keys: str, order: Order = METADATA) -> Given | None:
        """The setting as KEDA would find it. Those that it shadows count as read too."""
        written = [(where, key + "FromEnv" * (where == "env")) for where in order for key in keys]
        self._read.update(("auth" if where == "auth" else "metadata", key) for where, key in written)
        for where, key in written:
            given = (self.auth if where == "auth" else self.metadata).get(key)
            if given and given.text and where == "env":
                named, given = given, self.environment(given.text)
                if given is None:
                    self.note("the target has no such variable", named)
                elif given.fault:
                    raise RefusedError(named.place, given.fault)
            if given and given.fault:
                raise RefusedError(given.place, given.fault)
            if given and given.text != "":
                return given
        return None

    def text(self, *keys: str, order: Order = METADATA, default: str = "", among: tuple[str, ...] = ()) -> str:
        """A setting that Weir takes only in place, so never a credential. An import is refused if it is in a Secret."""
        given = self.find(*keys, order=order)
        if given is None:
            return default
        if given.hidden is not None:
            return given.hidden
        if given.text is None and given.origin in self.guessed:
            return self.guessed[given.origin]
        if given.text is None:
            held = (given.reference or {}).get("secretKeyRef") or (given.reference or {}).get("configMapKeyRef")
            cure = f"; say what it is with --assume {held['name']}/{held['key']}=VALUE" if held else _MOVE_IT
            choices = f", one of {', '.join(filter(None, among))}" if among and held else ""
            message = f"Weir needs {keys[0]} in place, and it is {given.origin}{cure}{choices}"
            raise NotInPlaceError(given, message, among or ("1", "a=1", "a:1", "https://a"))
        return given.text

    def required(self, *keys: str, order: Order = METADATA) -> str:
        return self.text(*keys, order=order) or self.missing(keys[0])

    def items(self, *keys: str, order: Order = METADATA, separator: str = ",") -> list[str]:
        return [item.strip() for item in self.text(*keys, order=order).split(separator) if item.strip()]

    def pairs(self, *keys: str, order: Order = METADATA) -> dict[str, str]:
        """From `a=1,b=2`."""
        parts = [item.partition("=") for item in self.items(*keys, order=order)]
        if not all(name and equals for name, equals, _ in parts):
            self.refuse(keys[0], "must be like a=1,b=2")
        return {name.strip(): value.strip() for name, _, value in parts}

    def choice(self, *keys: str, among: tuple[str, ...], order: Order = METADATA) -> str:
        """The first of `among` is the default."""
        text = self.text(*keys, order=order, default=among[0], among=among)
        return text if text in among else self.refuse(keys[0], f"must be one of {', '.join(filter(None, among))}")

    def number(self, *keys: str, order: Order = METADATA, default: int | None = 0) -> Decimal:
        """With a default of None it is required."""
        text = self.text(*keys, order=order)
        if not text:
            return self.missing(keys[0]) if default is None else Decimal(default)
        return Decimal(text) if _NUMBER.fullmatch(text) else self.refuse(keys[0], "must be a number")

    def threshold(self, *keys: str, order: Order = METADATA) -> Decimal:
        """A threshold with no default. It is required, unless a formula stands in for the trigger."""
        return self.number(*keys, order=order, default=1 if self.for_formula else None)

    def integer(self, *keys: str, order: Order = METADATA, default: int | None = 0) -> int:
        number = self.number(*keys, order=order, default=default)
        return int(number) if number == int(number) else self.refuse(keys[0], "must be a whole number")

    def flag(self, *keys: str, order: Order = METADATA, default: bool = False) -> bool:
        text = self.text(*keys, order=order, default=str(default), among=("true", "false")).lower()
        if text not in ("1", "t", "true", "0", "f", "false"):
            self.refuse(keys[0], "must be true or false")
        return text in ("1", "t", "true")

    def value(self, *keys: str, order: Order = AUTH) -> Json | None:
        """A Weir Value, for what is no secret: a user's name, a certificate."""
        given = self.find(*keys, order=order)
        if given is None:
            return None
        return given.reference or ({"value": given.text} if given.text else self.conceal(keys[0], given))

    def secret(self, *keys: str, order: Order = AUTH) -> Json | None:
        """A Weir SecretValue: a password, a key, a token, a connection string."""
        given = self.find(*keys, order=order)
        if given is None:
            return None
        is_secret = given.reference and "configMapKeyRef" not in given.reference
        return given.reference if is_secret else self.conceal(keys[0], given)

    def address(self, name: str, *keys: str, order: Order = METADATA, many: bool = False) -> Json:
        """`{name: text}` (a list if `many`), or `{nameFrom: reference}`. It is required."""
        given = self.find(*keys, order=order) or self.missing(keys[0])
        if given.reference or given.text is None or _MAY_HOLD_A_SECRET.search(given.text):
            return {f"{name}From": given.reference or self.conceal(keys[0], given)}
        return {name: self.items(*keys, order=order) if many else given.text}

    def conceal(self, key: str, given: Given, part: str = _WHOLE, text: str | None = None) -> Json:
        """A reference to a Secret with `part` of `given`, which is `text`. An import tells the user to make it."""
        if self.keep and (text := given.text or given.hidden if part == _WHOLE else text) is not None:
            return self.keep(text)
        message = f"{part} is {given.origin}; put it in a new Secret {self.new_secret}, under the key {key}"
        self.remarks.append(Remark(given.place, message, True))
        return {"secretKeyRef": {"name": self.new_secret, "key": key}}

    def identity(self, key: str) -> str:
        """A field of `podIdentity`, such as `provider`."""
        self._read.add(("identity", key))
        given = self.pod_identity.get(key)
        return (given and given.text) or ""

    def needs_cluster_connection(self, why: str) -> None:
        """For a login with the adapter's own identity. `why` tells the user what to give the adapter."""
        self.cluster_only = True
        self.note(why)

    def note(self, message: str, about: Given | None = None) -> None:
        """Tell the user of a difference that loses nothing."""
        self.remarks.append(Remark(about.place if about else None, message, False))

    def rewrite(self, key: str, text: str) -> None:
        """Leave later getters only the part of a setting that they can carry over."""
        given = self.find(key, order=METADATA_AUTH)
        assert given is not None
        self.metadata = {**self.metadata, key: replace(given, text=text)}

    def drop(self, *keys: str, why: str) -> None:
        """These keys change nothing that matters. The user is told of those that are there."""
        self.remarks += [Remark(given.place, f"dropped: {why}", False) for given in self._written(keys)]

    def lose(self, *keys: str, why: str) -> None:
        """These keys cannot be carried over, but the signal is of use without them."""
        self.remarks += [Remark(given.place, why, True) for given in self._written(keys)]

    def refuse(self, key: str, why: str) -> NoReturn:
        """The signal would be wrong, so its whole object is left out."""
        found = self._written((key,))
        raise RefusedError(found[0].place, why) if found else RefusedError(None, f"{key}: {why}" if key else why)

    def missing(self, key: str) -> NoReturn:
        raise RefusedError(None, f"{key} is missing")

    @property
    def asked(self) -> list[str]:
        return sorted({key for _, key in self._read})

    def unread(self) -> list[tuple[str, Given]]:
        parts = (("metadata", self.metadata), ("auth", self.auth), ("identity", self.pod_identity))
        return [
            (key, given)
            for where, part in parts
            for key, given in sorted(part.items())
            if (where, key) not in self._read and given.text != ""
        ]

    def _written(self, keys: tuple[str, ...]) -> list[Given]:
        parts = {"metadata": self.metadata, "auth": self.auth, "identity": self.pod_identity}
        wanted = [(where, name) for key in keys for where in parts for name in (key, f"{key}FromEnv")]
        self._read.update(wanted)
        return [parts[where][key] for where, key in wanted if key in parts[where] and parts[where][key].text != ""]
