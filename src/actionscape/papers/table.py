"""The table of verdicts."""

from typing import Any

from actionscape.config.conditions import Condition
from actionscape.figures.definition import Exhibit
from actionscape.figures.stored import StoredCondition
from actionscape.papers.conditions import has_first_paper, has_second_paper
from actionscape.runtime.deferred import deferred

with deferred():
    from actionscape.papers.evidence import verdicts


def claims_table(conditions: list[StoredCondition]) -> Any:
    return verdicts(conditions)


def _judged(conditions: list[Condition]) -> list[Condition]:
    """Without any, the table says of each claim that it is not part of the study."""
    return [c for c in conditions if c.role != "gain_sweep" and c.task_label == c.settings.task.name] or conditions[:1]


CLAIMS = Exhibit(
    "claims",
    claims_table,
    ("runs",),
    "The papers’ claims",
    select=_judged,
    optional=("landscapes", "gradients"),
    target="claims",
    by_default=lambda conditions: has_first_paper(conditions) or has_second_paper(conditions),
    template="papers/claims.html",
)
