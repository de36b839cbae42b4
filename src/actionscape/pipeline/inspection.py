"""A trial of a user's own task or control law, before any job runs. Built-in ones never need it."""

import ast
import hashlib
import multiprocessing
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import spaces

from actionscape.catalog import GAIN_SOURCES, TASKS
from actionscape.config.own_laws import refuse_reserved_gains
from actionscape.config.settings import ConditionSettings
from actionscape.control.format1 import format_1_difference
from actionscape.control.setup import Setup
from actionscape.errors import InputError, explained, installed_package, is_users_code
from actionscape.learning.gym_wrappers import refuse_moving_statistics
from actionscape.pipeline.code import file_digest, library_code, versions
from actionscape.pipeline.costs import Sizes
from actionscape.pipeline.provenance import Inspection
from actionscape.pipeline.syntax import imports
from actionscape.pipeline.tracing import short_path, tracing
from actionscape.store.files import digest_of
from actionscape.tasks.entropy import fixed_entropy
from actionscape.tasks.handle import find_mujoco, layers

#: Installed packages that count for every task or for none.
_COMMON = {"actionscape", "dm_control", "gymnasium", "mujoco", "numpy", "shimmy"}


def inspect_condition(settings: ConditionSettings) -> Inspection:
    """Takes one step. Raises an `InputError` with the cause if that fails."""
    first = _in_a_new_process(_try, settings)
    # From now on it may read what it has written, as a cache.
    return _in_a_new_process(_try, settings) if first.wrote_files else first


def changed_meaning(settings: ConditionSettings, stage: str) -> str | None:
    """Why a result of format 1 with these settings is not what today's code would make, if so."""
    return _in_a_new_process(_compare_with_format_1, settings, stage)


def _in_a_new_process(function: Callable[..., Any], *arguments: Any) -> Any:
    """A module is imported once in a process, so each trial needs its own to show all that it uses."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        try:
            return pool.submit(function, *arguments).result()
        except BrokenExecutor:
            raise InputError("a trial step crashed Python") from None


def _compare_with_format_1(settings: ConditionSettings, stage: str) -> str | None:
    return format_1_difference(Setup.of(settings), with_behaviour=stage == "gradients")


def _try(settings: ConditionSettings) -> Inspection:
    setup, task, mode = Setup.of(settings), settings.task, str(settings.control.mode)
    with fixed_entropy(), tracing() as trace, trace.reading_arguments():
        try:
            source = GAIN_SOURCES.get(str(settings.gains.source))
            if source and source.reads_model:
                setup = setup.with_gains(setup.find_gains(settings.gains))
            # Two copies, so that a task which mistakes one row for all shows it.
            controller = setup.trial(2 if task.robot else 1)
            env = None if task.name in TASKS and not task.robot else controller.simulator.upstream
            if env:
                refuse_moving_statistics(env)
            refuse_reserved_gains(controller.gain_names, mode)
            handle = find_mujoco(env) if env else None
            model = {"the MuJoCo model": _model_digest(handle.model)} if handle else {}
            if task.robot:
                # The model has lost its own servos.
                robot = controller.simulator.robot()
                model["the robot"] = digest_of(
                    [
                        np.asarray(one, float).round(9).tolist()
                        for one in (robot.rest, robot.own_gains, robot.ground, *robot.idle)
                    ]
                )
            controller.simulator.reset(0, controller.simulator.copies)
            controller.step()
        except InputError as error:
            raise InputError(str(error)) from None
        except (Exception, SystemExit) as error:
            raise InputError(f"a trial step failed with {explained(error)}") from None

    named = [name.rpartition(":")[0] for name in (task.name, mode)] + [
        type(layer).__module__ for layer in (layers(env) if env else ())
    ]
    homes = (getattr(sys.modules.get(name), "__file__", None) or "" for name in named)
    packages = {package for home in homes if (package := installed_package(home))} - _COMMON
    used = trace.files(packages, _texts(task.kwargs))
    files = {path: file_digest(path) for path in used if not trace.saw_change(path)}
    code = model | _versions(packages | {name for path in files for name in _packages_imported_by(path)})
    # A class of the user's may derive from any of ours.
    for own in (type(controller), type(getattr(controller.simulator, "task", None))):
        if is_users_code(getattr(sys.modules.get(own.__module__), "__file__", None) or ""):
            code[f"what {own.__name__} derives from"] = digest_of(library_code(*own.__mro__))
    for path, digest in files.items():
        name = _portable_name(path)
        code[name] = digest_of([code[name], digest]) if name in code else digest
    space = controller.action_space
    return Inspection(
        code,
        {short_path(path): digest for path, digest in files.items()},
        sorted(packages),
        None if isinstance(space, spaces.Box | spaces.Discrete) else f"the action space {space}",
        Sizes(controller.observation.shape[1], spaces.flatdim(space), handle.model.nbuffer if handle else 0),
        trace.wrote_any(),
    )


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _texts(item)


def _portable_name(path: Path) -> str:
    if package := installed_package(str(path)):
        return package + str(path).partition(f"-packages/{package}")[2]
    return short_path(path) if path.is_relative_to(Path.cwd()) else path.name


def _packages_imported_by(path: Path) -> Iterator[str]:
    with suppress(SyntaxError):
        for _, name in imports(ast.parse(path.read_bytes())) if path.suffix == ".py" else ():
            home = getattr(sys.modules.get(name.partition(".")[0]), "__file__", None)
            if (package := installed_package(home or "")) and package not in _COMMON:
                yield package


def _versions(packages: set[str]) -> dict[str, str]:
    providers = metadata.packages_distributions() if packages else {}
    return versions(*(name for top in packages for name in providers.get(top, [])))


def _model_digest(model: Any) -> str:
    """Of the compiled model, which covers included files and meshes, and ignores comments and layout."""
    digest = hashlib.sha256(model.names)
    for owner in (model, model.opt):
        for name in dir(owner):
            # Paths differ between machines, and pixels decide nothing.
            if not name.startswith(("_", "tex_", "path", "npaths", "nbuffer", "signature")):
                value = getattr(owner, name)
                if isinstance(value, np.ndarray | int | float) and not name.endswith("pathadr"):
                    # Rounded, because another CPU may compile the last bits differently.
                    digest.update((np.asarray(value, float).round(9) + 0.0).tobytes())
    return digest.hexdigest()[:16]
