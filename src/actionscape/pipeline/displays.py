"""Exhibits as files: where they go, what they read, and whether those on disk are current."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from actionscape.catalog import MODES
from actionscape.config.conditions import Condition
from actionscape.figures.captions import CAPTIONS
from actionscape.figures.exhibits import Exhibit, list_exhibits
from actionscape.pipeline.plan import Plan
from actionscape.pipeline.provenance import planned_code
from actionscape.pipeline.results import PlannedResult
from actionscape.store.files import digest_of
from actionscape.store.stamps import stamped_digest


@dataclass(eq=False)
class PlannedExhibit:
    plan: Plan
    exhibit: Exhibit
    #: The other displays that it shows.
    shown: list["PlannedExhibit"] = field(default_factory=list)
    #: Whether the user told Snakemake to draw it again.
    is_demanded: bool = False

    @property
    def paths(self) -> list[str]:
        return _paths(self.plan.root, self.exhibit.kind, self.exhibit.name)

    @property
    def shown_paths(self) -> list[str]:
        return [path for other in self.shown for path in other.paths]

    @cached_property
    def digest(self) -> str:
        """Of all that decides it but the numbers, which its stamp names apart."""
        return digest_of([self._description(), self._code["parts"], [other.digest for other in self.shown]])

    @cached_property
    def is_current(self) -> bool:
        sources: list[PlannedResult | PlannedExhibit] = [*self.results, *self.shown]
        is_settled = not self.is_demanded and all(source.is_current for source in sources)
        return is_settled and stamped_digest(self._stamp) == self.digest

    def job(self) -> dict[str, Any]:
        sources = {"results": {result.path: result.digest for result in self.results}, "shown": self.shown_paths}
        return self._description() | sources | {"digest": self.digest, "code": self._code, "stamp": str(self._stamp)}

    @property
    def _code(self) -> dict[str, Any]:
        return planned_code("exhibits", {"function": self.exhibit.function})

    @property
    def _stamp(self) -> Path:
        return Path(self.plan.root, "stamps", f"{self.exhibit.kind}-{self.exhibit.name}")

    @property
    def results(self) -> list[PlannedResult]:
        return [result for c in self.exhibit.conditions for results in self._stages(c).values() for result in results]

    def _stages(self, condition: Condition) -> dict[str, list[PlannedResult]]:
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


def plan_displays(plan: Plan) -> dict[tuple[str, str], PlannedExhibit]:
    """By kind and name."""
    displays = [PlannedExhibit(plan, exhibit) for exhibit in list_exhibits(plan.conditions)]
    figures = [display.exhibit for display in displays if display.exhibit.kind == "figure"]
    options = {
        "study": plan.study.name,
        "folder": plan.root,
        "figures": [{"name": f.name, "title": f.title, "caption": CAPTIONS[f.function]} for f in figures],
        "tables": [display.exhibit.name for display in displays if display.exhibit.kind == "table"],
        "config": plan.resolved_config(),
    }
    stages = ("gains", "runs", "landscapes", "gradients")
    report = PlannedExhibit(
        plan, Exhibit("report", "Report", "figures.report:report", stages, plan.conditions, "report", options), displays
    )
    return {(display.exhibit.kind, display.exhibit.name): display for display in (*displays, report)}


def remove_stale(root: str, displays: dict[tuple[str, str], PlannedExhibit]) -> list[str]:
    """Remove, and name, what the config has dropped and what shows other results than those on disk."""
    removed = []
    # The report comes last, because it shows the others.
    for stamp in sorted(Path(root).glob("stamps/*-*"), key=lambda stamp: stamp.name.startswith("report-")):
        kind, _, name = stamp.name.partition("-")
        if (kind, name) not in displays or stamped_digest(stamp) is None:
            for path in (*map(Path, _paths(root, kind, name)), stamp):
                path.unlink(missing_ok=True)
            removed.append(name)
    return removed


def _paths(root: str, kind: str, name: str) -> list[str]:
    if kind == "figure":
        return [f"{root}/figures/{name}.{suffix}" for suffix in ("pdf", "png", "csv")]
    return [f"{root}/tables/{name}.csv" if kind == "table" else f"{root}/report.html"]
