from tests.controller.jobs.test_keeping import World
from tests.support.history import changes


def test_the_history_follows_how_many_jobs_run_side_by_side_and_not_each_job():
    world = World(settleTime="0s")
    world.look(50)
    for _ in range(10):
        world.wait(100)
        world.end(*world.unfinished()[:4])
        made = world.look(50)
        world.wait(2)
        assert made + world.look(50) == 4
    for name in world.unfinished():
        world.end(name)
        world.look(0)

    entries = world.scaler["status"]["history"]
    assert changes(entries) == [(0, 5, "Signal"), (5, 2, "Finished"), (2, 1, "Finished"), (1, 0, "Finished")]
    assert entries[0]["limit"] == "MaxReplicas"
    assert world.events.count("Rescaled") == 4


def test_jobs_that_no_signal_asked_for_are_put_down_to_the_minimum():
    world = World(minReplicas=2)
    world.look(0)
    world.look(0, runner=world.leader())
    assert changes(world.scaler["status"]["history"]) == [(0, 2, "MinReplicas")]
