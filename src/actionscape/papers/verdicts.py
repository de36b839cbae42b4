"""From intervals to a verdict."""

import math
from dataclasses import dataclass

from actionscape.analysis.statistics import Estimate

REPRODUCED, CONTRADICTED, INCONCLUSIVE = "reproduced", "contradicted", "inconclusive"


@dataclass(frozen=True)
class Check:
    """A part of a claim: that a statistic lies above one bound and below another."""

    statistic: str
    estimate: Estimate
    above: float = -math.inf
    below: float = math.inf

    @property
    def verdict(self) -> str:
        _, low, high = self.estimate
        if self.above < low and high < self.below:
            return REPRODUCED
        return CONTRADICTED if high < self.above or low > self.below else INCONCLUSIVE

    @property
    def requirement(self) -> str:
        bounds = {"above": self.above, "below": self.below}
        return " and ".join(f"{word} {bound:g}" for word, bound in bounds.items() if math.isfinite(bound))


def deciding_check(checks: list[Check]) -> Check:
    """A claim fails with any one of its parts, and holds only with all of them."""
    return min(checks, key=lambda check: (CONTRADICTED, INCONCLUSIVE, REPRODUCED).index(check.verdict))


def verdict(checks: list[Check], shortfalls: list[str]) -> str:
    """A budget that is too small settles nothing, however narrow its intervals."""
    return INCONCLUSIVE if shortfalls or not checks else deciding_check(checks).verdict
