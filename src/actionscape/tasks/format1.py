"""Environments as the first release drove them, so that the agents it stored act as they did."""

from collections.abc import Callable
from copy import copy as copied
from functools import cache
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from actionscape.errors import InputError
from actionscape.tasks.actions import action_maker, from_zero
from actionscape.tasks.handle import find_mujoco
from actionscape.tasks.robot import Robot, Wiring
from actionscape.tasks.survey import survey
from actionscape.tasks.upstream import Upstream


def assumed_robot(env: gymnasium.Env) -> Robot:
    """It took the action for `ctrl`, its bounds for the motors' limits, and the stated substeps for true."""
    env.reset(seed=0)
    handle, space = find_mujoco(env), env.action_space
    if not (handle and isinstance(space, spaces.Box) and space.shape == (handle.model.nactuator,)):
        raise InputError("it has no action for each motor of a MuJoCo model")
    return Robot(copied(handle.model), handle.substeps, Wiring.direct(space), handle.model.qpos0.copy())


class Format1Upstream(Upstream):
    def __init__(self, make: Callable[[], gymnasium.Env], copies: int, assumed: Callable[[], Robot]) -> None:
        super().__init__(make, copies, assumed)
        self._make = make
        # Choices were passed on from 0, whatever the space's start.
        self.action_space = self.upstream.action_space
        self._as_action = action_maker(from_zero(self.action_space))

    def pass_actions(self) -> None:
        """Nothing was refused. No action depends on the joints here, so the analyses may know their true torques."""
        self._survey = cache(lambda: survey(self._make()))

    def _follow(self, copy: int) -> None:
        """A model compiled at a reset went unnoticed."""

    def _step_under(self, law: Callable[[], None], copy: int, action: np.ndarray) -> tuple:
        """The law ran only within each call of `Physics.step` or `do_simulation`."""
        handle = self._handles[copy]
        name = "step" if handle.is_dm_control else "do_simulation"
        original = getattr(handle.owner, name)

        def new_ctrl() -> Any:
            self._mirror(copy)
            law()
            return self._as_action(self.control[copy])

        def step(nstep: int = 1) -> None:
            for substep in range(nstep):
                if substep:
                    handle.data.ctrl[:] = new_ctrl()
                original()

        def do_simulation(ctrl: np.ndarray, n_frames: int) -> None:
            for substep in range(n_frames):
                original(new_ctrl() if substep else ctrl, 1)

        setattr(handle.owner, name, step if handle.is_dm_control else do_simulation)
        try:
            return self.envs[copy].step(action)
        finally:
            delattr(handle.owner, name)
