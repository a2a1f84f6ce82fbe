from controller.autoscalers.plan.learning import learned_after
from weir_core.resources.autoscaler import AutoscalerSpec
from weir_core.resources.learned import Learned

KNOWN = Learned(signal="backlog", basis="a", time=1_800_000_000, replica_throughput=100)


def spec(**target):
    signal = {"name": "backlog", "connectionRef": {"name": "main"}, "kafka": {"consumerGroup": "g"}, "target": target}
    return AutoscalerSpec.parse({"scaleTargetRef": {"name": "app"}, "maxReplicas": 5, "signals": [signal]})


def after(**changes):
    proposal = KNOWN.model_copy(update={"replica_throughput": 50.0} | changes).to_json()
    (learned,) = learned_after(spec(maxDelay="1m"), [KNOWN], [proposal])
    return learned.replica_throughput


def test_a_newer_proposal_replaces_what_is_known_and_an_older_one_does_not():
    assert (after(time=KNOWN.time + 5), after(time=KNOWN.time - 5)) == (50, 100)


def test_what_was_learned_of_another_job_is_replaced_whatever_its_time():
    assert after(time=KNOWN.time - 5, basis="b") == 50


def test_a_proposal_that_cannot_be_read_or_is_for_no_signal_changes_nothing():
    assert after(replica_throughput=-1.0) == after(signal="gone") == 100


def test_it_goes_when_the_signal_no_longer_has_a_delay():
    assert learned_after(spec(averageValue=10), [KNOWN], []) is None
