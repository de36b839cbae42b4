"""An exhibit: a figure, a table or the report."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from actionscape.config.conditions import Condition


def compared(conditions: list[Condition]) -> list[Condition]:
    return [condition for condition in conditions if condition.is_compared]


@dataclass(frozen=True)
class Exhibit:
    #: With `{task}` in it, there is one for each task.
    name: str
    #: Takes a list of `StoredCondition` and the options. Returns a table, or a figure and the numbers that it draws.
    draw: Callable[..., Any]
    #: It shows conditions that have results in all of these stages, and also reads the `optional` ones.
    stages: tuple[str, ...]
    title: str = ""
    #: How to read it.
    caption: str = ""
    #: Those of them that it shows. Without any, the study has no such exhibit.
    select: Callable[[list[Condition]], list[Condition]] = compared
    optional: tuple[str, ...] = ()
    #: How many seeds it shows, if not all. It waits for no others.
    seeds: int | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    #: Whether it loads the tasks themselves, so that what decides them counts for it.
    builds_tasks: bool = False
    #: Follows the budget under a figure.
    note: str = ""
    #: A target that builds it, and whether `all` does in a study with these conditions.
    target: str | None = None
    by_default: Callable[[list[Condition]], bool] = lambda conditions: True
    #: For a table with a section in the report under its title: a template in the package, which is given the `table`.
    template: str | None = None
