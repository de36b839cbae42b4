"""All that touches Snakemake's internals. It holds alike for the main Snakefile and for a `module`."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from snakemake.jobs import Reason
from snakemake.path_modifier import PathModifier

from actionscape.config.overlays import given_config, module_config
from actionscape.config.reading import packed

#: Snakemake's records, which would rerun finished work: after a copy, or where the default profile is not read.
_RECORDED = ("code_changed", "input_changed", "params_changed", "software_stack_changed")


class _Reason(Reason):
    explanation = ""

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, False if name in _RECORDED else value)

    def __str__(self) -> str:
        return super().__str__().replace("Forced execution", self.explanation or "Forced execution")


class Host:
    """Make it while the Snakefile is parsed, before any rule."""

    def __init__(self, workflow: Any) -> None:
        self._workflow, self._modifier = workflow, workflow.modifier
        self.is_main_process: bool = workflow.is_main_process
        #: Where all studies go, under a module's `prefix`.
        self.folder: str = self._modifier.path_modifier.replace_prefix("results")
        # Snakemake would move only the paths that rules declare, so all of ours have the prefix already.
        self._modifier.path_modifier = PathModifier(None, None, workflow)
        self._explanations: dict[str, str] = {}

    def config(self, parsed: Mapping[str, Any]) -> dict[str, Any]:
        """What the user has given. `parsed` is Snakemake's `config`, in which text has been retyped."""
        if not self._modifier.is_main_snakefile():
            return module_config(parsed, self._modifier.namespace)
        # It hands these arguments on to cluster jobs.
        settings = self._workflow.config_settings
        settings.config_args = packed(settings.config_args)
        return given_config(self._workflow.overwrite_configfiles, settings.config_args)

    # The rest needs the DAG, so it is for input functions.

    @property
    def runs_jobs(self) -> bool:
        return self.is_main_process and not self._workflow.dryrun

    def demands(self) -> Callable[[str, Sequence[str]], bool]:
        """Tells whether the user has forced a rule, or one of some files. Call it before `rerun`."""
        rules, files = {rule.name for rule in self._workflow.dag.forcerules}, set(self._workflow.dag.forcefiles)
        return lambda rule, paths: self._modifier.modify_rulename(rule) in rules or not files.isdisjoint(paths)

    def rerun(self, paths: Sequence[str], reasons: Sequence[str]) -> None:
        """As --forcerun would, but without making the files targets: only jobs in the DAG get here."""
        if self.is_main_process and self._workflow.dag.forcefiles.isdisjoint(paths):
            self._workflow.dag.forcefiles.update(paths)
            self._explanations[paths[0]] = "; ".join(reasons)

    def take_over(self, root: str) -> None:
        """For the files under this folder, set Snakemake's records aside, and give our reasons for a rerun."""
        dag, ours = self._workflow.dag, dict[Any, _Reason]()
        usual = dag.reason

        def reason(job: Any) -> Reason:
            if job not in ours:
                path = str(next(iter(job.output), ""))
                if not path.startswith(f"{root}/"):
                    return usual(job)
                ours[job] = dag._reason[job] = _Reason()
                ours[job].explanation = self._explanations.get(path, "")
            return ours[job]

        dag.reason = reason

    def after_the_jobs(self, action: Callable[[], None]) -> None:
        """Before the main Snakefile's own handlers. Snakemake ignores those of a module."""

        def handle(theirs: Callable[[str], None], log: str) -> None:
            action()
            theirs(log)

        for name in ("_onsuccess", "_onerror"):
            setattr(self._workflow, name, partial(handle, getattr(self._workflow, name)))
