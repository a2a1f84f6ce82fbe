"""What one pass over an Autoscaler has to record."""

import math
from dataclasses import dataclass, field
from typing import Any

from controller.autoscalers.plan.conditions import Finding


@dataclass
class Outcome:
    """Filled in as the pass goes, so that what was done before a failure is still recorded."""

    status: dict[str, Any] = field(default_factory=dict)
    findings: dict[str, Finding] = field(default_factory=dict)
    recheck_at: float = math.inf

    def recheck(self, moment: float) -> None:
        self.recheck_at = min(self.recheck_at, moment)
