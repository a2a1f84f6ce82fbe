"""Every fault of JSON data by a model. pydantic stops at the first broken rule, and runs none by a bad field."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, get_args, get_origin

from weir_core.located import Fault
from weir_core.resources.base import FieldError, Model, Rule
from weir_core.resources.shapes import Path, pattern_cause

_CAUSES = {
    "greater_than_equal": "must be at least {ge}",
    "greater_than": "must be above {gt}",
    "less_than_equal": "must be at most {le}",
    "less_than": "must be below {lt}",
    "string_too_long": "must be at most {max_length} characters long",
    "too_long": "must have at most {max_length} items",
    "missing": "is required",
}


def model_faults(model: type[Model], data: Any, path: Path) -> Iterator[Fault]:
    if not (errors := model.errors_in(data)):
        return
    if not isinstance(data, dict):
        yield Fault(path, "must be a mapping")
        return
    sound: dict[str, Any] = {}
    for name, info in model.model_fields.items():
        key = info.alias or name
        if own := [error for error in errors if error["loc"][:1] == (key,)]:
            parts = dict(_models_in(info.annotation, data.get(key), (key,)))
            for steps, (inner, part) in parts.items():
                yield from model_faults(inner, part, (*path, *steps))
            for error in own:
                steps = error["loc"]
                # pydantic counts only the good items of a list.
                miscounted = error["type"] == "too_short" and len(data[key]) >= error["ctx"]["min_length"]
                if not miscounted and steps[:1] not in parts and steps[:2] not in parts:
                    yield Fault((*path, *(step for step in steps if step != "[key]")), _cause(error))
        elif key in data:
            sound[name] = model.parse_field(name, data[key])
        else:
            sound[name] = info.get_default(call_default_factory=True)
    partial = model.model_construct({name for name in sound if model.model_fields[name].alias in data}, **sound)
    for name in model.model_fields.keys() - sound.keys():
        vars(partial).pop(name, None)
    found = [Fault((*path, *fault.path), fault.message) for fault in _rule_faults(partial)]
    yield from found or (Fault(path, _cause(error)) for error in errors if not error["loc"])


def _models_in(annotation: Any, value: Any, steps: Path) -> Iterator[tuple[Path, tuple[type[Model], Any]]]:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is None:
        if isinstance(annotation, type) and issubclass(annotation, Model) and isinstance(value, dict):
            yield steps, (annotation, value)
    elif origin in (tuple, list):
        for index, item in enumerate(value if isinstance(value, list) else ()):
            yield from _models_in(arguments[0], item, (*steps, index))
    elif origin is not dict:
        for argument in arguments:
            yield from _models_in(argument, value, steps)


def _rule_faults(partial: Model) -> list[Fault]:
    """The model lacks its bad fields, so a rule that needs one raises, and is passed over."""
    faults = [Fault(steps, rule.message) for rule in partial.rules for steps in _blamed(rule, partial)]
    with suppress(AttributeError, AssertionError):
        try:
            if not faults:
                partial.check()
        except FieldError as error:
            faults.append(Fault(_steps(error.field), str(error)))
    return faults


def _broken(rule: Rule, partial: Model) -> bool:
    try:
        return not rule.holds(partial)
    except (AttributeError, AssertionError):
        return False


def _blamed(rule: Rule, partial: Model) -> list[Path]:
    """Where a rule is broken. Of a list, that is the items that break it alone, or the first that does with others."""
    if not _broken(rule, partial):
        return []
    name = next((name for name, info in type(partial).model_fields.items() if info.alias == rule.field), "")
    items = vars(partial).get(name)

    def breaks(some: tuple[Any, ...]) -> bool:
        return _broken(rule, partial.model_copy(update={name: some}))

    if not isinstance(items, tuple) or breaks(()):
        return [_steps(rule.field)]
    alone = [index for index, item in enumerate(items) if breaks((item,))]
    indexes = alone or [next(index for index in range(len(items)) if breaks(items[: index + 1]))]
    return [(rule.field, index) for index in indexes]


def _steps(field: str) -> Path:
    return tuple(int(index) if index else key for index, key in re.findall(r"\[(\d+)\]|([^.\[]+)", field))


def _cause(error: dict[str, Any]) -> str:
    kind, details = error["type"], error.get("ctx", {})
    if "error" in details:
        return str(details["error"])
    if kind == "string_pattern_mismatch":
        return pattern_cause(details["pattern"])
    if details.get("min_length") == 1:
        return "must not be empty"
    if kind in _CAUSES:
        return _CAUSES[kind].format_map(details)
    return re.sub(r"^\w+ should", "must", error["msg"])
