"""Command lines and settings files for Kafka's Java programs."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from weir_cli.sandbox import tools

# Tuned for a quick start and a small footprint, not for throughput.
FLAGS = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Djava.net.preferIPv4Stack=true")


def java_command(
    main_class: str, *arguments: str | Path, heap: str = "512m", log_level: str = "INFO", classpath: Sequence[Path] = ()
) -> list[str]:
    return [
        str(tools.java_home() / "bin" / "java"),
        *FLAGS,
        "-Xms32m",
        f"-Xmx{heap}",
        f"-Dlog4j2.configurationFile={Path(__file__).with_name('log4j2.properties')}",
        f"-Dweir.log.level={log_level}",
        "-cp",
        ":".join([f"{tools.kafka_jars()}/*", *map(str, classpath)]),
        main_class,
        *map(str, arguments),
    ]


def write_properties(path: Path, properties: Mapping[str, object]) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{key}={_escape(value)}\n" for key, value in properties.items()))
    return path


def _escape(value: object) -> str:
    text = str(value).lower() if isinstance(value, bool) else str(value)
    text = text.replace("\\", "\\\\").replace("\n", "\\n")
    # Java reads these files as Latin-1, and everything else as escaped UTF-16 units.
    units = memoryview(text.encode("utf-16")).cast("H")[1:]
    return "".join(chr(unit) if unit < 128 else f"\\u{unit:04x}" for unit in units)
