"""What the benchmark asks of a system."""

from benchmarks.delay.worker import Worker

LOGIN = {"username": {"value": "weir"}, "password": {"secretKeyRef": {"name": "login", "key": "password"}}}


def body(number):
    return b"%100d" % number


class System:
    """It is made with the sandbox, and with an ExitStack for its servers and clients."""

    source: str
    connection: dict
    """The source's block in a Connection."""

    def create(self, trials) -> None:
        """Gives each trial an empty queue or group. All trials of a situation get the same records."""
        raise NotImplementedError

    def query(self, trial) -> dict:
        raise NotImplementedError

    def send(self, topic, records) -> None:
        """Each record is (partition, number)."""
        raise NotImplementedError

    def worker(self, trial, name) -> Worker:
        raise NotImplementedError

    def members(self, trials) -> dict:
        """How many workers have joined each trial."""
        return {trial: len(trial.workers) for trial in trials}
