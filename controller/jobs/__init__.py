"""JobScalers. `objects`, `ledger`, `plan` and `conditions` are pure; `keeper` makes one pass, and `loop` feeds it."""
