# What reruns is decided by the files' contents, and passed on to Snakemake here.

import logging
import sys
import time
from functools import cache
from pathlib import Path

from snakemake.logging import logger

from actionscape.jobs import pruning
from actionscape.store import archive, headers, receipts
from actionscape.study import changes
from actionscape.study.displays import remove_stale

RULES = {
    "gains": "find_gains",
    "runs": "train_agent",
    "landscapes": "map_landscape",
    "gradients": "measure_gradients",
    "figure": "draw_figure",
    "table": "write_table",
    "report": "write_report",
}
ARCHIVED = [r for r in plan.results.values() if workflow.is_main_process and r.found and not r.is_in_place]
START = time.time()
#: By output, what to tell the user in place of "Forced execution".
EXPLANATIONS = {}


def tell(lines):
    for line in lines:
        print(f"actionscape: {line}", file=sys.stderr)


@cache
def prepare():
    """Once the command line has reached the DAG, and before anything else is forced or any job runs."""
    demanded = {forced.name for forced in workflow.dag.forcerules} | workflow.dag.forcefiles
    for path, result in plan.results.items():
        # A cluster job is always forced, and cannot tell whether the user asked for that.
        result.is_demanded = not (workflow.is_main_process and demanded.isdisjoint([RULES[result.stage], path]))
    for (kind, _), display in displays.items():
        display.is_demanded = not demanded.isdisjoint([RULES[kind], *display.paths])
    if workflow.is_main_process:
        tell(changes.summary(plan.results.values()))
    if workflow.is_main_process and not workflow.dryrun:
        receipts.settle_deletions(Path(ROOT).parent)
        for result in plan.results.values():
            result.safeguard()


def rerun(paths, reasons):
    """As --forcerun would, but without making the files targets: only jobs in the DAG get here."""
    if workflow.is_main_process and workflow.dag.forcefiles.isdisjoint(paths):
        workflow.dag.forcefiles.update(paths)
        EXPLANATIONS[paths[0]] = "; ".join(reasons)


def explain(record):
    if "Forced execution" in str(getattr(record, "reason", "")):
        record.reason = EXPLANATIONS.get(next(iter(record.output), None)) or record.reason
    return True


logger.addFilter(explain)


def inputs_of(item, paths):
    """Their age does not count if it is known to be made from them."""
    return [ancient(path) if item.is_current else path for path in paths]


def made_from(result, *sources):
    prepare()
    if result.stored and not result.is_current:
        rerun([result.path], changes.reasons(result))
        if workflow.is_main_process and not workflow.dryrun:
            result.announce_rerun()
    return inputs_of(result, [source.path for source in sources if source])


def run_for_part(wildcards):
    """A part that an interrupted build left behind is used only if it still belongs to the run."""
    prepare()
    result = result_of(wildcards.stage, wildcards)
    path = f"{part_folder(result)}/{wildcards.digest}-{wildcards.part}-of-{wildcards.parts}.h5"
    if not Path(path).exists():
        return result.parent.path
    header = archive.intact_header(Path(path))
    if result.is_forced or header is None or not result.is_made_as(header):
        rerun([path], ["this part was made from another run"])
    return result.parent.path


def sources_of(display):
    prepare()
    if not display.is_current and any(Path(path).exists() for path in display.paths):
        rerun(display.paths, ["what it shows, or how, has changed"])
    return inputs_of(display, [result.path for result in display.results] + display.shown_paths)


def job_of(result):
    prepare()
    return result.job()


def archived_file(wildcards):
    """For a forced result a file that cannot be had, so that Snakemake turns to the rule that computes it."""
    result = planned(f"{ROOT}/{wildcards.result}")
    made_from(result)
    return f"{ROOT}.forced" if result.is_forced else str(result.found[0])


@cache
def marks_to_keep():
    prepare()
    marks, refusals = changes.marks(plan.results.values())
    tell([*refusals, f"keep accepts {len(marks)} results"])
    return marks


@cache
def entries_to_prune():
    prepare()
    entries = pruning.unused(Path(ROOT).parent, [result.found[0] for result in ARCHIVED])
    tell(f"prune deletes {line}" for line in pruning.listing(entries))
    return list(map(str, entries))


def settle():
    """After the last job: a result whose rerun failed comes back, and no figure outlives its numbers."""
    for result in plan.results.values():
        result.settle(START)
    if removed := remove_stale(ROOT, displays):
        tell([f"removed what the config has dropped, or what showed other results: {', '.join(removed)}"])
    headers.remember(HEADERS)
