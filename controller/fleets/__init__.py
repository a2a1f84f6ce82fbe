"""FleetAutoscalers. `split`, `grants`, `placement`, `plan` and `conditions` are pure.

`loop` gives each fleet a `keeper`, which decides and records; each member's `link` carries that out by itself.
"""
