"""Waiting for `status.history`."""

from tests.support.waiting import eventually


def changes(entries):
    return [(entry["from"], entry["to"], entry["reason"]) for entry in entries]


def has_history(team, *expected, kind="Autoscaler"):
    """Wait until it is exactly these (from, to, reason), and return the entries."""

    def entries():
        found = team.get(kind).get("status", {}).get("history", [])
        assert changes(found) == list(expected), found
        return found

    return eventually(entries)
