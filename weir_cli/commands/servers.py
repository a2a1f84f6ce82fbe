"""`weir adapter` and `weir controller`. Their flags come from the settings models."""

import inspect
from collections.abc import Callable, Coroutine
from functools import partial
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin

import typer

from controller.settings import ControllerSettings
from metrics_adapter.settings import AdapterSettings
from weir_core.errors import InvalidError
from weir_core.settings import ServerSettings

SettingsT = TypeVar("SettingsT", bound=ServerSettings)


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


_SWITCHES = {
    _flag(name)
    for model in (AdapterSettings, ControllerSettings)
    for name, field in model.model_fields.items()
    if field.annotation is bool
}


def spell_out_switches(arguments: list[str]) -> list[str]:
    """As in Kubernetes' own programs, a switch is written bare or as `--switch=false`."""
    followers = [*arguments[1:], ""]
    return [
        f"{word}=true" if word in _SWITCHES and following.lower() not in ("true", "false") else word
        for word, following in zip(arguments, followers, strict=False)
    ]


def _takes_flags_of(model: type[ServerSettings]) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Every flag is passed on as text, so that the model alone judges flags and variables alike."""
    parameters = []
    for name, field in model.model_fields.items():
        choices = get_args(field.annotation) if get_origin(field.annotation) is Literal else ()
        shown = "|".join(choices or (("true", "false") if field.annotation is bool else ())) or "VALUE"
        default = "" if field.is_required() or field.default_factory or field.default is None else field.default
        notes = f"Default: {str(default).lower()}. " if default != "" else "Required. " * field.is_required()
        option = typer.Option(_flag(name), metavar=shown, help=f"{field.description} {notes}(WEIR_{name.upper()})")
        kind = list[str] | None if get_origin(field.annotation) is list else str | None
        parameters.append(
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[kind, option])
        )

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return command

    return decorate


def _run(
    model: type[SettingsT], serve: Callable[[SettingsT], Coroutine[Any, Any, None]], flags: dict[str, object]
) -> None:
    from weir_core.logs import configure_logging
    from weir_core.serving import run_process

    try:
        settings = model.load({name: value for name, value in flags.items() if value not in (None, [])})
        configure_logging(settings.log_level, settings.log_format)
        run_process(partial(serve, settings))
    except InvalidError as error:
        raise SystemExit(f"Error: {error}") from None


@_takes_flags_of(AdapterSettings)
def adapter(**flags: object) -> None:
    """Serve the external and custom metrics APIs, and Readings."""
    from metrics_adapter.server import serve

    _run(AdapterSettings, serve, flags)


@_takes_flags_of(ControllerSettings)
def controller(**flags: object) -> None:
    """Turn Autoscalers into HPAs, move workloads to and from zero, and scale connectors."""
    from controller.server import serve

    _run(ControllerSettings, serve, flags)
