"""Exhibits as files: where they go, what they read, and whether those on disk are current."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path

from actionscape.catalog import FIGURES, STAGES, TABLES
from actionscape.config.conditions import Condition
from actionscape.figures.colours import looks
from actionscape.figures.definition import Exhibit
from actionscape.figures.report import report
from actionscape.figures.stored import StoredCondition
from actionscape.pipeline.jobs.exhibits import ExhibitOrder, drawing_code
from actionscape.pipeline.plan import Plan
from actionscape.pipeline.provenance import PlannedCode
from actionscape.pipeline.results import PlannedResult
from actionscape.store.files import digest_of
from actionscape.store.stamps import stamped_digest

#: By kind and name.
Exhibits = dict[tuple[str, str], "PlannedExhibit"]


@dataclass(eq=False)
class PlannedExhibit:
    plan: Plan
    kind: str
    exhibit: Exhibit
    conditions: list[Condition]
    #: The other exhibits that it shows.
    shown: list["PlannedExhibit"] = field(default_factory=list)
    #: Whether the user told Snakemake to draw it again.
    is_demanded: bool = False

    @property
    def paths(self) -> list[str]:
        return _paths(self.plan.root, self.kind, self.exhibit.name)

    @property
    def shown_paths(self) -> list[str]:
        return [path for other in self.shown for path in other.paths]

    @cached_property
    def results(self) -> list[PlannedResult]:
        return [result for c in self.conditions for results in self._stages(c).values() for result in results]

    @cached_property
    def is_current(self) -> bool:
        sources: list[PlannedResult | PlannedExhibit] = [*self.results, *self.shown]
        is_settled = not self.is_demanded and all(source.is_current for source in sources)
        return is_settled and stamped_digest(self._stamp) == self.order.digest

    @cached_property
    def code(self) -> PlannedCode:
        exhibit = self.exhibit
        templates = [one.exhibit.template for one in (self, *self.shown) if one.exhibit.template]
        find = partial(
            drawing_code, exhibit.draw, templates, [c.settings for c in self.conditions if exhibit.builds_tasks]
        )
        return PlannedCode(find(), find)

    @cached_property
    def order(self) -> ExhibitOrder:
        exhibit, study, look, stored = self.exhibit, self.plan.study.name, looks(self.plan.conditions), []
        for c in self.conditions:
            files = {stage: [result.path for result in results] for stage, results in self._stages(c).items()}
            settings = {stage: results[0].settings for stage, results in self._stages(c).items() if results}
            stored.append(StoredCondition(c.task_label, c.label, c.role, c.base, *look[c], files, settings))
        # Of all that decides it but the numbers, which its stamp names apart.
        shown = [[one.task, one.label, one.role, one.base, one.colour, one.dashes, one.files] for one in stored]
        sources = [result.shelf for result in self.results] + [other.order.digest for other in self.shown]
        digest = digest_of(
            [study, exhibit.draw.__name__, exhibit.options, exhibit.note, shown, sources, self.code.parts]
        )
        draw, results = (
            partial(exhibit.draw, **exhibit.options),
            {result.path: result.digest for result in self.results},
        )
        return ExhibitOrder(
            self.kind, draw, stored, study, exhibit.note, digest, self.code, results, self.shown_paths, self._stamp
        )

    @property
    def _stamp(self) -> Path:
        return Path(self.plan.root, "stamps", f"{self.kind}-{self.exhibit.name}")

    def _stages(self, condition: Condition) -> dict[str, list[PlannedResult]]:
        own, exhibit = self.plan.stages[condition], self.exhibit
        return {stage: own[stage][: exhibit.seeds] for stage in (*exhibit.stages, *exhibit.optional)}


def plan_exhibits(plan: Plan) -> Exhibits:
    """All that have something to show. The report shows those that are made by default."""
    planned = [*_with_conditions(plan, "figure", FIGURES), *_with_conditions(plan, "table", TABLES)]
    shown = [one for one in planned if one.exhibit.by_default(plan.conditions)]
    figures, tables = ([one.exhibit for one in shown if one.kind == kind] for kind in ("figure", "table"))
    options = {
        "study": plan.study.name,
        "folder": plan.root,
        "figures": [{"name": one.name, "title": one.title, "caption": one.caption} for one in figures],
        "tables": [{"name": one.name, "title": one.title, "template": one.template} for one in tables],
        "config": plan.resolved_config(),
    }
    page = Exhibit("report", report, (), optional=tuple(STAGES), options=options, template="figures/report.html")
    planned.append(PlannedExhibit(plan, "report", page, plan.conditions, shown))
    return {(one.kind, one.exhibit.name): one for one in planned}


def _with_conditions(plan: Plan, kind: str, exhibits: Mapping[str, Exhibit]) -> Iterator[PlannedExhibit]:
    for exhibit in exhibits.values():
        groups: dict[str, list[Condition]] = {}
        for c in exhibit.select([c for c, own in plan.stages.items() if all(own[stage] for stage in exhibit.stages)]):
            groups.setdefault(c.task_label if "{task}" in exhibit.name else "", []).append(c)
        for task, conditions in groups.items():
            name, title = (text.replace("{task}", task) for text in (exhibit.name, exhibit.title))
            yield PlannedExhibit(plan, kind, replace(exhibit, name=name, title=title), conditions)


def remove_stale(root: str, exhibits: Exhibits) -> list[str]:
    """Remove, and name, what the config has dropped and what shows other results than those on disk."""
    removed = []
    # The report comes last, because it shows the others.
    for stamp in sorted(Path(root).glob("stamps/*-*"), key=lambda stamp: stamp.name.startswith("report-")):
        kind, _, name = stamp.name.partition("-")
        if (kind, name) not in exhibits or stamped_digest(stamp) is None:
            for path in (*map(Path, _paths(root, kind, name)), stamp):
                path.unlink(missing_ok=True)
            removed.append(name)
    return removed


def _paths(root: str, kind: str, name: str) -> list[str]:
    if kind == "figure":
        return [f"{root}/figures/{name}.{suffix}" for suffix in ("pdf", "png", "csv")]
    return [f"{root}/tables/{name}.csv" if kind == "table" else f"{root}/report.html"]
