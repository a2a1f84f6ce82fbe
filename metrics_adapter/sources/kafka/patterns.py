"""Topic patterns in Java's syntax, matched under a time limit."""

import re
import signal
import time
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from weir_core.errors import InvalidError

_CLASSES = {
    "Lower": "a-z",
    "Ll": "a-z",
    "Upper": "A-Z",
    "Lu": "A-Z",
    "Alpha": "a-zA-Z",
    "L": "a-zA-Z",
    "Digit": "0-9",
    "N": "0-9",
    "Nd": "0-9",
    "Alnum": "a-zA-Z0-9",
    "XDigit": "0-9a-fA-F",
    "Punct": r"._\-",
    "Graph": "!-~",
    "Print": " -~",
    "ASCII": r"\x00-\x7f",
}
"""Java's named classes, as far as a topic's name can hold their characters."""
_REFUSED_FOR = 60.0
_CPU_SECONDS = 0.05
_WIDE_ESCAPE = re.compile(r"\\(?:u(?!00)|U|N)")
_TOKEN = re.compile(r"\\Q.*?(?:\\E|\Z)|\\[pP](?:\{\w+\}|\w)|\\k<\w+>|\\.|\(\?<(?![=!])|\[\^?|&&|.", re.DOTALL)


def translate(pattern: str) -> str:
    """Rewrite what Python spells differently. Raises ValueError for what it would silently read otherwise."""
    if not pattern.isascii() or _WIDE_ESCAPE.search(pattern):  # `re` compiles a range character by character.
        raise ValueError("a topic's name has only ASCII characters")
    parts, in_class = [], False
    for token in _TOKEN.findall(pattern):
        if token.startswith(r"\Q"):
            token = re.escape(token[2:].removesuffix(r"\E"))
        elif token[:2] in (r"\p", r"\P"):
            members = _CLASSES.get(token[2:].strip("{}").removeprefix("Is"))
            if members is None or (in_class and token[1] == "P"):
                raise ValueError(f"{token} is not supported")
            token = members if in_class else f"[{'^' * (token[1] == 'P')}{members}]"
        elif in_class:
            if token[0] == "[" or token == "&&":
                raise ValueError("nested and intersected character classes are not supported")
            in_class = token != "]"
        elif token.startswith(r"\k<"):
            token = f"(?P={token[3:-1]})"
        else:
            in_class = token[0] == "["
            token = {"(?<": "(?P<", r"\z": r"\Z"}.get(token, token)
        parts.append(token)
    return "".join(parts)


class TopicPattern:
    """Only for the main thread, where a signal can interrupt `re`."""

    def __init__(self, pattern: str) -> None:
        self._pattern = pattern
        self._refusal, self._refused_until = "", 0.0

    def matches(self, names: Iterable[str]) -> tuple[str, ...]:
        """Raises InvalidError for a pattern that is malformed or takes too long, then for a while without trying."""
        if time.monotonic() >= self._refused_until:
            listed = list(names)
            try:
                with warnings.catch_warnings(action="ignore"), cpu_limit(_CPU_SECONDS + 2e-5 * len(listed)):
                    return tuple(filter(re.compile(translate(self._pattern), re.ASCII).fullmatch, listed))
            except TimeoutError:
                self._refusal = "topicPattern takes too long to match; remove its nested repetitions"
            except (re.error, ValueError, OverflowError, RecursionError) as error:
                self._refusal = f"topicPattern cannot be used ({error}); correct it"
            self._refused_until = time.monotonic() + _REFUSED_FOR
        raise InvalidError("InvalidPattern", self._refusal)


@contextmanager
def cpu_limit(seconds: float) -> Iterator[None]:
    """Raises TimeoutError inside the block, which must not await."""

    def expire(*_: object) -> None:
        if armed:
            raise TimeoutError

    armed = True
    signal.signal(signal.SIGVTALRM, expire)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds, 0.01)  # repeats: a finalizer swallows what is raised inside it
    try:
        yield
    finally:
        armed = False
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
