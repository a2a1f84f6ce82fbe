"""JobScalers. `objects`, `history`, `plan` and `conditions` are pure; `reconciler` gives each a `runner`."""
