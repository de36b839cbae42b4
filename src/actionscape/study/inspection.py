"""A look at a user's own task or control law, before any job runs. Built-in ones never need it."""

import inspect
import sys
from importlib import metadata
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from actionscape.catalog import TASKS, is_own_law
from actionscape.control.env import Setup
from actionscape.control.factory import trial_controller
from actionscape.errors import InputError
from actionscape.store.files import digest_of
from actionscape.study.code import code_digest
from actionscape.tasks.engine import find_engine
from actionscape.user_code import import_user_module


class Inspection(NamedTuple):
    #: Digests of the user's code and model.
    owned: dict[str, Any]
    obstacle_to_analyses: str | None


def inspect_condition(settings: dict[str, Any]) -> Inspection:
    """Takes one step. Raises an `InputError` with the cause if that fails."""
    setup = Setup.from_settings(settings, settings["gains"].get("values", {}))
    try:
        controller = trial_controller(setup)
        owned = _what_the_user_owns(settings, controller.simulator)
        controller.simulator.reset(0)
        controller.step()
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"a trial step failed with {type(error).__name__}: {error}") from error
    space = controller.action_space
    return Inspection(owned, None if isinstance(space, spaces.Box | spaces.Discrete) else f"the action space {space}")


def _what_the_user_owns(settings: dict[str, Any], simulator: Any) -> dict[str, Any]:
    task, mode = settings["task"]["name"], settings["control"]["mode"]
    modules = [import_user_module(name.rpartition(":")[0]) for name in (task, mode) if is_own_law(name)]
    owned: dict[str, Any] = {}
    if task not in TASKS:
        env = simulator.envs[0]
        modules.append(inspect.getmodule(type(env.unwrapped)) or sys.modules["gymnasium"])
        if engine := find_engine(env):
            owned["model"] = _model_digest(engine.model)
    return owned | {module.__name__: _module_digest(module) for module in modules}


def _module_digest(module: Any) -> Any:
    """The code of a local module; the version of an installed one."""
    path = Path(module.__file__).resolve()
    root = path.parents[module.__name__.count(".") + (path.stem == "__init__")]
    if root.name in ("site-packages", "dist-packages"):
        top = module.__name__.partition(".")[0]
        names = [top] if top in ("gymnasium", "shimmy") else metadata.packages_distributions().get(top, [])
        return [metadata.version(name) for name in names]
    return code_digest(root, module.__name__)


def _model_digest(model: Any) -> str:
    """Of the compiled model, which covers included files and meshes, and ignores comments and layout."""
    numbers = {}
    for owner in (model, model.opt):
        for name in dir(owner):
            # Paths and names differ between machines, and pixels decide nothing.
            if not name.startswith(("_", "tex_", "name", "path", "npaths", "nbuffer", "signature")):
                value = getattr(owner, name)
                if isinstance(value, np.ndarray | int | float) and not name.endswith("pathadr"):
                    # Rounded, because another CPU may compile the last bits differently.
                    numbers[name] = (np.asarray(value, float).round(9) + 0.0).tobytes().hex()
    return digest_of(numbers)
