"""A replica count from `target.maxDelay`. All of it is pure.

A source turns each read into a `flow`, which may not import pydantic. A queue with no partitions gives a tally, of
which the `queue_meter` makes one. From those a `sizer` keeps the recent `arrivals`, a `learner` drafts
`status.learned`, `backlog` works out what waits now, and the `rule` picks one of the `counts`.
"""
