"""Arithmetic over named signals, in CEL. A signal is a double, and a dash in its name is written as an underscore."""

import re
import time
from collections.abc import Mapping
from functools import lru_cache

from weir_core.cron import check_expression, check_time_zone, window

_NAME = re.compile(r"(?<![\w.])[a-z_]\w*(?!\w|\s*[.(])")
_NUMBER = re.compile(r"(?<![\w.])[0-9.]+(?:[eE][+-][0-9]+|[\w.]*)")
# With no lists, maps or strings there are no loops, so the time to evaluate is bounded by the length.
_NOT_ARITHMETIC = re.compile(r"""[\[\]{}"']""")
_QUOTED = r"""\s*['"]([^'"]*)['"]\s*"""
_DURING = re.compile(rf"(?<![\w.])during\s*\({_QUOTED},{_QUOTED}(?:,{_QUOTED})?\)")
_MOST_WINDOWS = 8


class _Window:
    """`during(START, END, ZONE)`. It is worked out anew only when it may have changed."""

    def __init__(self, start: str, end: str, zone: str) -> None:
        self._times = check_expression(start), check_expression(end), check_time_zone(zone or "UTC")
        self._open, self._since, self._until = False, 0.0, 0.0

    def is_open(self, now: float) -> bool:
        if not self._since <= now < self._until:
            self._since, (self._open, self._until) = now, window(*self._times, now)
        return self._open


class CompiledFormula:
    def __init__(self, expression: str, signals: tuple[str, ...]) -> None:
        """Raises ValueError."""
        from cel_expr_python import cel  # 11 MiB, which only users of formulas pay
        from cel_expr_python.ext import ext_math

        windows = {times: f"_during{i}" for i, times in enumerate(dict.fromkeys(_DURING.findall(expression)))}
        if len(windows) > _MOST_WINDOWS:
            raise ValueError(f"it may have at most {_MOST_WINDOWS} different windows")
        self._windows = {name: _Window(*times) for times, name in windows.items()}
        expression = _DURING.sub(lambda call: windows[call.groups("")], expression)
        if _NOT_ARITHMETIC.search(expression):
            raise ValueError("a formula takes no lists, maps or strings, except in during('START', 'END', 'ZONE')")
        if "//" in expression:  # to CEL the rest is a comment
            raise ValueError("// is no division; write math.floor(a / b)")
        words = set(_NAME.findall(expression))
        self.signals = tuple(name for name in signals if _variable(name) in words)
        """The signals that it names."""
        variables = {_variable(name): cel.Type.DOUBLE for name in self.signals}
        variables |= dict.fromkeys(self._windows, cel.Type.BOOL)
        self._environment = cel.NewEnv(variables=variables, extensions=[ext_math.ExtMath()])
        try:
            # CEL does not mix integers with doubles, and `backlog / 2` is what people write.
            self._program = self._environment.compile(_NUMBER.sub(_as_double, expression))
        except RuntimeError as error:
            cause = re.sub(r"^.*?<input>:[-\d]+:[-\d]+: | \(in container ''\)", "", str(error).splitlines()[0])
            raise ValueError(f"{cause}; the signals are {', '.join(map(_variable, signals))}") from None
        if self._program.return_type() not in (cel.Type.DOUBLE, cel.Type.INT):
            raise ValueError("it must give a number; write a condition as `a > b ? 1 : 0`")
        if not self.signals:
            raise ValueError("it must name at least one signal")

    def evaluate(self, values: Mapping[str, float], now: float | None = None) -> float:
        """NaN if it has no value, as after an integer division by zero. `now` is Unix time, the present by default."""
        data = {_variable(name): float(values[name]) for name in self.signals}
        data |= {name: each.is_open(time.time() if now is None else now) for name, each in self._windows.items()}
        result = self._program.eval(data=data).value()
        return float(result) if isinstance(result, int | float) else float("nan")


@lru_cache(maxsize=1024)
def compile_formula(expression: str, signals: tuple[str, ...]) -> CompiledFormula:
    return CompiledFormula(expression, signals)


def _as_double(number: re.Match[str]) -> str:
    return f"{number[0]}.0" if number[0].isdecimal() else number[0]


def _variable(signal: str) -> str:
    return ("_" if signal[0].isdecimal() else "") + signal.replace("-", "_")
