"""What the simulator makes of a situation, given the arrivals that were recorded and the HPA's phase."""

from benchmarks.delay import score
from benchmarks.delay.situations import MAX_DELAY, MAX_REPLICAS, SYNC_PERIOD
from weir_cli.simulate.engine import Settings, run
from weir_cli.simulate.policies import LagThreshold
from weir_cli.simulate.sized import MaxDelay

_HEARTBEAT = 3
"""librdkafka's members learn of a rebalance within so many seconds."""


def predicted(situation, policy, arrivals, phase):
    """The late share and the cost, or None where the simulator has no such consumers."""
    if not situation.joins or situation.sink or situation.rollout_at or situation.assignor != "range":
        return None
    if situation.system != "kafka":
        return None
    weights, speed = situation.weights, situation.speed
    settings = Settings(
        max_delay=MAX_DELAY,
        throughput=speed(0),
        partitions=len(weights),
        max_replicas=MAX_REPLICAS,
        start_time=situation.start_up,
        pause=_HEARTBEAT,
        commit_interval=situation.commit_interval,
        step=1,
        sync_period=SYNC_PERIOD,
        phase=phase,
        first_count=situation.start_count,
        shares=tuple(weight / sum(weights) for weight in weights) if len(set(weights)) > 1 else (),
    )
    threshold = situation.target(policy).get("averageValue")
    speeds = [speed(second) / speed(0) for second in range(len(arrivals))]
    result = run(arrivals, settings, LagThreshold(threshold) if threshold else MaxDelay(settings), speeds)
    scored = sum(arrivals[:-MAX_DELAY])
    late = result.late_percent / 100 * sum(arrivals) / scored if scored else None
    return {"late": late, "cost": sum(result.replicas) / score.floor(situation)}
