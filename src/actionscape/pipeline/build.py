"""One call of Snakemake on a study: what reruns, what comes back from the archive, and what the user is told."""

import sys
import time
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from snakemake.io import ancient

from actionscape.catalog import FIGURES, STAGES, TABLES
from actionscape.config.overlays import layered_config
from actionscape.pipeline import changes, code
from actionscape.pipeline.exhibits import PlannedExhibit, plan_exhibits, remove_stale
from actionscape.pipeline.host import Host
from actionscape.pipeline.jobs import pruning
from actionscape.pipeline.plan import Plan
from actionscape.pipeline.results import PlannedResult
from actionscape.store import archive, headers, receipts
from actionscape.store.files import digest_of

_RULES = {"figure": "draw_figure", "table": "write_table", "report": "write_report"}
_DIGESTS = Path(".snakemake/actionscape/code.json")


class Build:
    def __init__(self, workflow: Any, config: Mapping[str, Any], base_config: str) -> None:
        """Raises an `InputError` if the config, a task of the user's or a stored result cannot be used."""
        self._host, self._start, self._is_prepared = Host(workflow), time.time(), False
        code.recall(_DIGESTS)
        self.plan = plan = Plan(layered_config(base_config, self._host.config(config)), self._host.folder)
        self.exhibits = plan_exhibits(plan)
        self._headers = Path(".snakemake/actionscape", f"{digest_of(plan.root)}.json")
        #: The results that need no computing, but are not in their place, each with its file.
        self.archived: dict[PlannedResult, Path] = {}
        if self._host.is_main_process:
            headers.recall(self._headers)
            plan.check()
            _ = [exhibit.code for exhibit in self.exhibits.values()]
            headers.remember(self._headers)
            code.remember(_DIGESTS)
            self.archived = {r: r.found[0] for r in plan.results.values() if r.found and not r.is_in_place}

    def made_from(self, result: PlannedResult) -> list[str]:
        """A result's inputs."""
        self._prepare()
        if result.stored and not result.is_current:
            self._host.rerun([result.path], changes.reasons(result))
            if self._host.runs_jobs:
                result.announce_rerun()
        return _inputs(result, [source.path for source in (*result.parents, result.twin) if source]) + self.parts(
            result
        )

    def drawn_from(self, exhibit: PlannedExhibit) -> list[str]:
        self._prepare()
        if not exhibit.is_current and any(Path(path).exists() for path in exhibit.paths):
            self._host.rerun(exhibit.paths, ["what it shows, or how, has changed"])
        return _inputs(exhibit, [result.path for result in exhibit.results] + exhibit.shown_paths)

    def restored_from(self, result: PlannedResult) -> str:
        """For a forced result a file that cannot be had, so that Snakemake turns to the rule that computes it."""
        self.made_from(result)
        return f"{self.plan.root}.forced" if result.is_forced else str(self.archived[result])

    def part_made_from(self, result: PlannedResult, path: str) -> list[str]:
        """A part that an interrupted build left behind is used only if it still belongs to the run."""
        self._prepare()
        if Path(path).exists():
            header = archive.intact_header(Path(path))
            if result.is_forced or header is None or not result.is_made_as(header):
                self._host.rerun([path], ["this part was made from another run"])
        return [parent.path for parent in result.parents]

    def parts(self, result: PlannedResult) -> list[str]:
        """Their names hold all that decides them, so a part left by an earlier run is never taken for another."""
        self._prepare()
        count, folder = result.parts(self.plan.study.max_job_minutes), result.path.removesuffix(result.stage.suffix)
        if count == 1 or (result.found and not result.is_forced):
            return []
        folder = folder.replace(f"{self.plan.root}/", f"{self.plan.root}/parts/", 1)
        return [f"{folder}/{result.digest}-{part}-of-{count}.h5" for part in range(count)]

    def targets(self) -> dict[str, list[str]]:
        """The files of each. One that stands for exhibits which the study lacks has none."""
        report = self.exhibits["report", "report"]
        targets = {"all": report.shown_paths + report.paths}
        for stage in STAGES.values():
            targets[stage.target] = [path for path, result in self.plan.results.items() if result.stage is stage]
        for name in dict.fromkeys(one.target for one in (*FIGURES.values(), *TABLES.values()) if one.target):
            drawn = [path for one in self.exhibits.values() if one.exhibit.target == name for path in one.paths]
            targets[name] = targets.get(name, []) + drawn
        return targets

    @cached_property
    def marks_to_keep(self) -> list:
        self._prepare()
        marks, refusals = changes.marks(self.plan.results.values())
        _tell([*refusals, f"keep accepts {len(marks)} results"])
        return marks

    @cached_property
    def entries_to_prune(self) -> list[str]:
        self._prepare()
        entries = pruning.unused(Path(self._host.folder), self.archived.values())
        _tell(f"prune deletes {line}" for line in pruning.listing(entries))
        return list(map(str, entries))

    def _prepare(self) -> None:
        """Once the command line has reached the DAG, and before anything else is forced or any job runs."""
        if self._is_prepared:
            return
        self._is_prepared, host, results = True, self._host, self.plan.results.values()
        is_demanded = host.demands()
        for result in results:
            # A cluster job is always forced, and cannot tell whether the user asked for that.
            result.is_demanded = not host.is_main_process or is_demanded(result.stage.rule, [result.path])
        for (kind, _), exhibit in self.exhibits.items():
            exhibit.is_demanded = is_demanded(_RULES[kind], exhibit.paths)
        if host.is_main_process:
            host.take_over(self.plan.root)
            _tell(changes.summary(results))
        if host.runs_jobs:
            host.after_the_jobs(self._settle)
            receipts.settle_deletions(Path(host.folder))
            for result in results:
                result.safeguard()

    def _settle(self) -> None:
        """A result whose rerun failed comes back, and no figure outlives its numbers."""
        for result in self.plan.results.values():
            result.settle(self._start)
        if removed := remove_stale(self.plan.root, self.exhibits):
            _tell([f"removed what the config has dropped, or what showed other results: {', '.join(removed)}"])
        headers.remember(self._headers)


def _inputs(made: PlannedResult | PlannedExhibit, paths: list[str]) -> list[str]:
    """Their age does not count if it is known to be made from them."""
    return [ancient(path) if made.is_current else path for path in paths]


def _tell(lines: Iterable[str]) -> None:
    for line in lines:
        print(f"actionscape: {line}", file=sys.stderr)
