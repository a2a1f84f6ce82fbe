from pathlib import Path

from tests.support.suites import SERVERS, servers_of

TESTS = Path(__file__).parent


def test_every_mark_is_found_and_make_runs_every_suite():
    files = list(TESTS.rglob("test_*.py"))
    marked = {path for path in files if "mark." + "servers" in path.read_text()}

    assert {path for path in files if servers_of(path) != "none"} == marked
    assert set(map(servers_of, files)) == set(SERVERS)
    makefile = (TESTS.parent / "Makefile").read_text()
    assert [name for name in SERVERS if f"--servers={name}" not in makefile] == []
