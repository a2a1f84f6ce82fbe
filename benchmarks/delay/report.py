"""The results as Markdown."""

_COLUMNS = ("Situation", "Policy", "Late", "Cost", "Longest wait", "Rescales", "Simulated late", "Simulated cost")


def markdown(results):
    rows, seen = [], []
    for name, situation in results["situations"].items():
        for policy, it in situation["policies"].items():
            real = (*_late_and_cost(it), f"{it['longestWait']:.0f} s", it["rescales"])
            rows.append((f"{name}. {situation['title']}", policy, *real, *_late_and_cost(it["simulated"] or {})))
            seen.append((name, policy, ", ".join(f"{state} at {at:.0f} s" for state, at in _unusual(it, results))))
    for policy, it in results["means"].items():
        title = f"Mean cost, and all rescales, of {it['of']}"
        rows.append((title, policy, *_late_and_cost(it), "", it["rescales"], "", ""))
    targets = [(it["target"], it["measured"], "met" if it["met"] else "missed") for it in results["targets"]]
    machine = results["machine"]
    parts = [
        f"## {results['system']}",
        _table(_COLUMNS, rows),
        _table(("Situation", "Policy", "Conditions and reasons, when first seen"), seen),
        f"Seen in all of them: {', '.join(sorted(_usual(results))) or 'none'}.",
        _table(("Target", "Measured", "Result"), targets) if targets else "",
        f"Seed {results['seed']}, {results['seconds']:.0f} s in all. The load on {machine['cores']} cores was "
        f"{machine['meanLoad']:.1f} on average and {machine['highestLoad']:.1f} at most. "
        f"The traffic and the consumers took {machine['benchmarkCores']:.2f} cores.",
    ]
    if results["cutAt"]:
        parts.append(f"The situations were cut at {results['cutAt']} s, so the targets do not apply to these figures.")
    return "\n\n".join(filter(None, parts))


def _usual(results):
    """The states that every trial had from its start."""
    trials = [it for situation in results["situations"].values() for it in situation["policies"].values()]
    return set.intersection(*({state for state, at in it["seen"].items() if at < 2} for it in trials))


def _unusual(figures, results):
    usual = _usual(results)
    return [
        (state, at) for state, at in figures["seen"].items() if state not in usual and not state.startswith("Active=")
    ]


def _late_and_cost(figures):
    return _number(figures.get("late"), ".1%"), _number(figures.get("cost"), ".2f")


def _number(value, form):
    return "" if value is None else format(value, form)


def _table(head, rows):
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in (head, ["---"] * len(head), *rows))
