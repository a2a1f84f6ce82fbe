"""A replica count from `target.maxDelay`. All of it is pure.

In the Kafka child process, a `meter` turns each sweep's partitions into a small `flow`; neither may import pydantic.
In the server, a `sizer` keeps the recent `arrivals`, a `learner` and the `sink`'s judge draft `status.learned` in a
`notebook`, and the `rule` picks one of the `counts` that are worth having.
"""
