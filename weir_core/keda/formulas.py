"""The arithmetic of expr-lang, in which KEDA's formulas are written, as CEL. Both rank its operators alike."""

import re
from collections.abc import Mapping
from decimal import Decimal

from weir_core.resources.declaration import Json

_TOKEN = re.compile(
    r"(?P<space>(\s|//[^\n]*|/\*.*?\*/)+)"
    r"|(?P<number>([0-9][0-9_]*(\.[0-9_]*)?|\.[0-9][0-9_]*)([eE][+-]?[0-9]{1,2})?(?![\w.]))"
    r"|(?P<word>[^\W\d]\w*)(?P<call>\s*\()?"
    r"|(?P<operator>[<>=!]=|&&|\|\||(?!\*\*|\?\?|\?:)[-+*/<>!?:(),])"
    r"|(?P<other>\*\*|\?\?|\?:|\w+|.)",
    re.DOTALL,
)
_LONGEST = 8192
_WORDS = {"and": "&&", "or": "||", "not": "!", "true": "true", "false": "false"}
_FUNCTIONS = {"max": "math.greatest", "min": "math.least", "int": "math.trunc", "float": "double"} | {
    name: f"math.{name}" for name in ("abs", "ceil", "floor", "round")
}


def translate(formula: str, triggers: Mapping[str, str | Json]) -> tuple[str, set[str]]:
    """The expression, and the triggers that it names. Each is a signal's name or a schedule. Raises ValueError."""
    if len(formula) > _LONGEST:
        raise ValueError(f"is longer than {_LONGEST} characters")
    parts, named = [], set()
    for token in _TOKEN.finditer(formula):
        word = token["word"]
        if token["other"]:
            raise ValueError(f"Weir's formulas are plain arithmetic, and have no {token[0][:20]}")
        if token["number"]:
            parts.append(f"{Decimal(token[0].replace('_', '')).normalize():f}")
        elif not word:
            parts.append(token["operator"] or " ")
        elif word in _WORDS:
            parts.append(_WORDS[word] + (token["call"] or ""))
        elif token["call"]:
            if word not in _FUNCTIONS:
                raise ValueError(f"Weir's formulas have no {word}(); they have {', '.join(sorted(_FUNCTIONS))}")
            parts.append(f"{_FUNCTIONS[word]}(")
        elif word in triggers:
            named.add(word)
            parts.append(_value(triggers[word]))
        else:
            raise ValueError(f"{word} is not the name of a trigger that has a value; cpu and memory have none")
    return " ".join("".join(parts).split()), named


def _value(trigger: str | Json) -> str:
    if isinstance(trigger, str):
        return ("_" if trigger[0].isdecimal() else "") + trigger.replace("-", "_")
    return "(during('{start}', '{end}', '{timeZone}') ? {minReplicas} : 0)".format_map(trigger)
