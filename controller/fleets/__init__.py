"""FleetAutoscalers. `split`, `grants`, `placement`, `plan` and `conditions` are pure.

`reconciler` decides and records, and a worker for each `member` carries that out by itself.
"""
