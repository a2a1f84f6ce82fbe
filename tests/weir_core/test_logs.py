import logging
import os
import time

import pytest

from weir_core.errors import InvalidError
from weir_core.logs import configure_logging

DAY = 86_400


@pytest.fixture(autouse=True)
def own_handlers(monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [])
    monkeypatch.setattr(logging.root, "level", logging.root.level)
    yield
    for handler in logging.root.handlers:
        handler.close()
    for name in ("controller", "metrics_adapter", "weir_core"):
        logging.getLogger(name).setLevel(logging.NOTSET)
    logging.captureWarnings(False)


def written(path, days_ago):
    path.write_text(f"{days_ago} days old\n")
    os.utime(path, (time.time() - days_ago * DAY,) * 2)


def test_the_file_is_rotated_and_only_its_own_old_parts_are_deleted(tmp_path, capsys):
    written(tmp_path / "weir.log", 2)
    written(tmp_path / "weir.log.2020-01-01_00-00-00", 8)
    written(tmp_path / "weir.log.2020-01-03_00-00-00", 6)
    written(tmp_path / "weir.log.mine", 30)
    written(tmp_path / "other.log.2020-01-01_00-00-00", 31)
    configure_logging("info", "text", tmp_path / "weir.log", 7 * DAY)

    logging.getLogger("controller").info("news")

    others = {path.read_text().split()[0] for path in tmp_path.iterdir() if path.name != "weir.log"}
    assert others == {"2", "6", "30", "31"}
    assert (tmp_path / "weir.log").read_text() == capsys.readouterr().err != ""


def test_a_file_that_cannot_be_written_is_named(tmp_path):
    with pytest.raises(InvalidError, match=r"--log-file: cannot write .*missing/weir\.log: No such file"):
        configure_logging("info", "text", tmp_path / "missing/weir.log", DAY)
