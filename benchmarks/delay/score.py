"""From what was seen to figures, and from figures to targets met or missed. Pure."""

import itertools
import statistics

from benchmarks.delay.situations import MAX_DELAY

_MEAN_OF = "acef"


def floor(situation):
    """Replica-seconds: the work itself, and at least one replica unless the count may be zero."""
    least = min(1, situation.start_count)
    seconds = (second + 0.5 for second in range(situation.length))
    return situation.burst / situation.speed(0) + sum(
        max(least, situation.rate(s) / situation.speed(s)) for s in seconds
    )


def figures(trial):
    end = trial.situation.length
    waits = [
        (sent, min(begun, end) - sent)
        for sent_at, begun_at in zip(trial.traffic.sent, trial.begun, strict=True)
        for sent, begun in itertools.zip_longest(sent_at, begun_at, fillvalue=end)
    ]
    scored = [wait for sent, wait in waits if sent < end - MAX_DELAY]
    spent = sum(count * (until - at) for (at, count), (until, _) in itertools.pairwise([*trial.counts, (end, None)]))
    spent += trial.overtime
    return {
        "scored": len(scored),
        "late": sum(wait > MAX_DELAY for wait in scored) / len(scored) if scored else None,
        "longestWait": max((wait for _, wait in waits), default=0),
        "replicaSeconds": spent,
        "cost": spent / floor(trial.situation) if trial.situation.joins else None,
        "rescales": len(trial.counts) - 1,
        "counts": [(round(at, 1), count) for at, count in trial.counts],
        "seen": _first_seen(trial.timeline),
    }


def _first_seen(timeline):
    """When each state of a condition, and each reason of the signal, first appeared."""
    seen = {}
    for row in timeline:
        signal = row["signal"] or {}
        reasons = [f"signal/{it['reason']}" for it in (signal.get("error"), *signal.get("notes", ())) if it]
        for state in [*(f"{kind}={it}" for kind, it in row["conditions"].items()), *reasons]:
            seen.setdefault(state, row["time"])
    return seen


def means(results, played=_MEAN_OF):
    """For each policy, the mean cost and all the rescales of a, c, e and f, as far as the system has them."""
    names = [name for name in _MEAN_OF if name in played]
    if not set(names) <= results.keys():
        return {}
    return {
        policy: {
            "of": ", ".join(names),
            "cost": statistics.mean(results[name][policy]["cost"] for name in names),
            "rescales": sum(results[name][policy]["rescales"] for name in names),
        }
        for policy in results["a"]
    }


def targets(results, played=_MEAN_OF):
    """`results` is one system's {situation: {policy: figures}}. Only maxDelay has targets."""
    found = [
        (f"{name}: {target}", *rest)
        for name, policies in results.items()
        if "maxDelay" in policies
        for target, *rest in _targets_of(name, policies["maxDelay"])
    ]
    if ours := means(results, played).get("maxDelay"):
        found.append((f"{ours['of']}: mean cost at most 1.30", f"{ours['cost']:.3f}", ours["cost"] <= 1.30))
        if theirs := means(results, played).get("threshold"):
            both = ours["rescales"], theirs["rescales"]
            target = f"{ours['of']}: no more rescales than the threshold"
            found.append((target, "{} and {}".format(*both), both[0] <= both[1]))
    return [{"target": target, "measured": measured, "met": met} for target, measured, met in found]


def predictions(results):
    """The simulator's targets, for each situation and policy that it can play."""
    found = []
    for name, policies in results.items():
        for policy, real in policies.items():
            if (simulated := real["simulated"]) and real["late"] is not None and real["cost"]:
                cost, points = simulated["cost"] / real["cost"] - 1, 100 * (simulated["late"] - real["late"])
                found.append(
                    {
                        "target": f"{name}, {policy}: simulated cost within 10%, and late share within 2 points",
                        "measured": f"{cost:+.1%}, {points:+.1f} points",
                        "met": abs(cost) <= 0.1 and abs(points) <= 2,
                    }
                )
    return found


def _targets_of(name, it):
    if name in "abcdefm":
        limit, late = 0.35 if name == "b" else 0.01, it["late"]
        yield (
            f"under {limit:.0%} late",
            "none scored" if late is None else f"{late:.1%}",
            late is not None and late < limit,
        )
    if name == "b":
        yield "none waits over 80 s", f"{it['longestWait']:.0f} s", it["longestWait"] <= 80
    if name == "d":
        at = min((at for state, at in it["seen"].items() if state.endswith("/HotPartition")), default=None)
        yield "no HotPartition", _when(at), at is None
    if name == "g":
        at = next((at for at, count in it["counts"] if count >= 4), None)
        yield "at least 4 replicas within 60 s", _when(at), at is not None and at <= 60
        at = it["seen"].get("ObjectiveMet=False/NoConsumers")
        yield "ObjectiveMet has the reason NoConsumers", _when(at), at is not None


def _when(at):
    return "never" if at is None else f"at {at:.0f} s"
