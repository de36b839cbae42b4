"""Getting in between the steps of the physics, however an environment takes them."""

import sys
import threading
from collections.abc import Callable
from functools import partial
from typing import Any

import gymnasium
import mujoco

from actionscape.tasks.handle import layers

# Every step ends in one of these. MuJoCo's own control callback would not do: it also runs in `mj_forward`
# and within a step of RK4.
_STEPPERS = {name: getattr(mujoco._functions, name) for name in ("mj_step", "mj_step2")}
_ONE_AT_A_TIME = threading.RLock()


class Interceptor:
    """Stands in for MuJoCo's stepping functions, only while the environment takes a step."""

    def __init__(self, env: gymnasium.Env) -> None:
        self._env = env
        self._places = [(vars(mujoco), name) for name in _STEPPERS]
        # For `from mujoco import mj_step`.
        for module in {kind.__module__ for layer in layers(env) for kind in type(layer).__mro__} & sys.modules.keys():
            names = vars(sys.modules[module])
            self._places += [(names, name) for name in names if any(names[name] is f for f in _STEPPERS.values())]

    def step(self, action: Any, data: mujoco.MjData, before: Callable[[int], None]) -> tuple:
        """The environment's `step`, with a call of `before(0)`, `before(1)`, ... ahead of each step of `data`."""
        taken = 0

        def advance(stepper: Callable[..., None], m: mujoco.MjModel, d: mujoco.MjData, nstep: int = 1) -> None:
            nonlocal taken
            for _ in range(nstep):
                if d is data:
                    before(taken)
                    taken += 1
                stepper(m, d)

        with _ONE_AT_A_TIME:
            found = [(names, name, names[name]) for names, name in self._places]
            for names, name, stepper in found:
                names[name] = partial(advance, stepper)
            try:
                return self._env.step(action)
            finally:
                for names, name, stepper in found:
                    names[name] = stepper
