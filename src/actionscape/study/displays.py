"""Exhibits as files: where they go, what they read, and whether those on disk are current."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from actionscape.catalog import MODES
from actionscape.store.files import digest_of
from actionscape.study.captions import CAPTIONS
from actionscape.study.conditions import Condition
from actionscape.study.exhibits import Exhibit, list_exhibits
from actionscape.study.plan import Plan
from actionscape.study.provenance import planned_code
from actionscape.study.results import Result


@dataclass(eq=False)
class Display:
    plan: Plan
    exhibit: Exhibit
    #: The other displays that it shows.
    shown: list["Display"] = field(default_factory=list)

    @property
    def paths(self) -> list[str]:
        name, kind = self.exhibit.name, self.exhibit.kind
        if kind == "figure":
            return [f"{self.plan.root}/figures/{name}.{suffix}" for suffix in ("pdf", "png", "csv")]
        return [f"{self.plan.root}/tables/{name}.csv" if kind == "table" else f"{self.plan.root}/report.html"]

    @property
    def inputs(self) -> list[str]:
        return [result.path for result in self._results] + [path for other in self.shown for path in other.paths]

    @cached_property
    def digest(self) -> str:
        sources = [result.digest for result in self._results] + [other.digest for other in self.shown]
        return digest_of([self._description(), self._code["digest"], sources])

    @property
    def is_current(self) -> bool:
        return self._stamp.exists() and self._stamp.read_text() == self.digest

    def job(self) -> dict[str, Any]:
        return self._description() | {"digest": self.digest, "code": self._code, "stamp": str(self._stamp)}

    @property
    def _code(self) -> dict[str, Any]:
        return planned_code("exhibits", {"function": self.exhibit.function})

    @property
    def _stamp(self) -> Path:
        """A PDF or a CSV has no place for a digest."""
        return Path(self.plan.root, "stamps", f"{self.exhibit.kind}-{self.exhibit.name}")

    @property
    def _results(self) -> list[Result]:
        return [result for c in self.exhibit.conditions for results in self._stages(c).values() for result in results]

    def _stages(self, condition: Condition) -> dict[str, list[Result]]:
        own = self.plan.stages[condition.task_label, condition.label]
        return {stage: own[stage][: self.exhibit.seeds] for stage in self.exhibit.stages}

    def _description(self) -> dict[str, Any]:
        exhibit, everything = self.exhibit, self.plan.conditions
        variants = sorted({condition.base for condition in everything} - set(MODES))
        series = [
            {
                "task": condition.task_label,
                "label": condition.label,
                "role": condition.role,
                "base": condition.base,
                "variant_number": variants.index(condition.base) if condition.base in variants else None,
                "files": {
                    stage: [result.path for result in results] for stage, results in self._stages(condition).items()
                },
                "settings": {
                    stage: results[0].settings for stage, results in self._stages(condition).items() if results
                },
            }
            for condition in exhibit.conditions
        ]
        named = {"study": self.plan.study.name, "kind": exhibit.kind, "function": exhibit.function}
        return named | {"options": exhibit.options, "series": series}


def plan_displays(plan: Plan) -> dict[tuple[str, str], Display]:
    """By kind and name."""
    displays = [Display(plan, exhibit) for exhibit in list_exhibits(plan.conditions)]
    figures = [display.exhibit for display in displays if display.exhibit.kind == "figure"]
    options = {
        "study": plan.study.name,
        "folder": plan.root,
        "figures": [{"name": f.name, "title": f.title, "caption": CAPTIONS[f.function]} for f in figures],
        "tables": [display.exhibit.name for display in displays if display.exhibit.kind == "table"],
        "config": plan.resolved_config(),
    }
    stages = ("gains", "runs", "landscapes", "gradients")
    report = Display(
        plan, Exhibit("report", "Report", "report:report", stages, plan.conditions, "report", options), displays
    )
    return {(display.exhibit.kind, display.exhibit.name): display for display in (*displays, report)}
