"""Where the Helm chart is."""

from pathlib import Path


def chart_directory() -> Path:
    """The copy in the wheel, else the checkout's."""
    package = Path(__file__).resolve().parent
    return package / "chart" if (package / "chart").is_dir() else package.parent / "charts" / "weir"
