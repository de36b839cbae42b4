"""Any Gymnasium environment as a simulator: a plain loop over its copies."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from actionscape.errors import InputError
from actionscape.tasks.engine import Engine, find_engine
from actionscape.tasks.joints import motor_joints
from actionscape.tasks.physics import Rig
from actionscape.tasks.simulator import Simulator, vector_space

#: The longest episode of an environment that states no time limit.
LONGEST_EPISODE = 100_000


class Upstream(Simulator):
    best_copies = 8
    fixed_length = False

    def __init__(self, make: Callable[[], gymnasium.Env], copies: int) -> None:
        self.envs = [make() for _ in range(copies)]
        if len({id(env.unwrapped) for env in self.envs}) < copies:
            raise InputError("the function must make a new environment each time that it is called")
        first = self.envs[0]
        _check_spaces(first)
        super().__init__(copies, vector_space(first.observation_space), first.action_space)
        self._time_limit = _time_limit(first)
        self.horizon = self._time_limit or LONGEST_EPISODE
        self._flatten: Callable[[Any], Any] = partial(spaces.flatten, first.observation_space)
        if isinstance(first.observation_space, spaces.Box):
            self._flatten = np.ravel

        self._engines = [engine for env in self.envs if (engine := find_engine(env))]
        self._nq = self._nv = 0
        self._physics_error: type[Exception] | tuple[()] = ()
        if self._engines:
            model = self._engines[0].model
            self._nq, self._nv = model.nq, model.nv
            self.timestep = self._engines[0].substeps * model.opt.timestep
            if self._engines[0].is_dm_control:
                from dm_control.rl.control import PhysicsError

                self._physics_error = PhysicsError
        assert self.action_space.shape is not None
        self.state = np.zeros((copies, self._nq + self._nv + math.prod(self.action_space.shape)))
        self.control = self.state[:, self._nq + self._nv :]
        self._mirrors_joints = False
        self._each_substep: Callable[[], None] | None = None
        self._hooked = False
        self._failed = np.zeros(copies, bool)
        self._running: list[int] = []

    def reset(self, seed: int | None, episodes: int = 1, repeats: int = 1) -> None:
        self._running = list(range(episodes * repeats))
        self.elapsed = 0
        self._failed[:] = self.terminated[:] = False
        for copy in self._running:
            observation, self.info = self.envs[copy].reset(seed=seed if seed is None else seed + copy % episodes)
            self.observation[copy] = self._flatten(observation)
            self._mirror(copy)

    def step(self, each_substep: Callable[[], None] | None = None) -> bool:
        if each_substep and not self._hooked:
            self._hook_substeps()
        self._each_substep = each_substep
        self.elapsed += 1
        self._running = [copy for copy in self._running if self._step_copy(copy)]
        self._each_substep = None
        if self._running and self.elapsed >= self.horizon:
            raise InputError(
                f"an episode has not ended after {self.horizon:,} steps; "
                "give the task a time limit, as in kwargs: {max_episode_steps: 1000}"
            )
        return bool(self._running)

    def diverged(self) -> np.ndarray:
        for copy, engine in enumerate(self._engines):
            self._failed[copy] |= engine.failed()
        return self._failed | np.isnan(self.reward)

    def joints(self) -> np.ndarray:
        if not isinstance(self.action_space, spaces.Box):
            raise InputError(f"its action space is {self.action_space}, not a vector of torques")
        if not self._engines:
            raise InputError("it has no MuJoCo model in which to find joints")
        joints = motor_joints(self._engines[0].model, self.action_space, 0, self._nq, self._nq + self._nv)
        self._mirrors_joints = True
        return joints

    def rig(self, copies: int) -> Simulator:
        # A reset may also change the model.
        self.envs[0].reset(seed=0)
        return Rig(self._engines[0], self.action_space, copies)

    def _step_copy(self, copy: int) -> bool:
        try:
            observation, self.reward[copy], terminated, truncated, self.info = self.envs[copy].step(self._action(copy))
        except self._physics_error:
            self._failed[copy] = terminated = truncated = True
        else:
            self.observation[copy] = self._flatten(observation)
            self._mirror(copy)
        if terminated or truncated:
            self.length[copy], self.terminated[copy] = self.elapsed, terminated
            return False
        return True

    def _action(self, copy: int) -> Any:
        if isinstance(self.action_space, spaces.Discrete):
            return int(self.control[copy, 0])
        return self.control[copy].astype(self.action_space.dtype).reshape(self.action_space.shape or ())

    def _mirror(self, copy: int) -> None:
        if self._mirrors_joints:
            data = self._engines[copy].data
            self.state[copy, : self._nq] = data.qpos
            self.state[copy, self._nq : self._nq + self._nv] = data.qvel

    def _hook_substeps(self) -> None:
        for copy, engine in enumerate(self._engines):
            engine.call_between_substeps(partial(self._control_between_substeps, copy, engine))
        self._hooked = True

    def _control_between_substeps(self, copy: int, engine: Engine) -> np.ndarray:
        # A reset may step the physics too, and must do so as upstream does.
        if self._each_substep is None:
            return engine.data.ctrl
        self._mirror(copy)
        self._each_substep()
        return self._action(copy)


def _check_spaces(env: gymnasium.Env) -> None:
    space = env.observation_space
    for part in space.values() if isinstance(space, spaces.Dict) else [space]:
        is_image = isinstance(part, spaces.Box) and len(part.shape) > 1 and part.dtype == np.uint8
        if is_image or not part.is_np_flattenable:
            raise InputError(f"its observation space {part} is not a vector; images are not supported")
    actions = env.action_space
    if actions.shape is None or (isinstance(actions, spaces.Box) and not actions.is_bounded()):
        raise InputError(f"its action space {actions} is neither discrete nor a bounded Box, as PPO needs")


def _time_limit(env: gymnasium.Env) -> int | None:
    stated = env.spec.max_episode_steps if env.spec else None
    dm_control = getattr(getattr(env.unwrapped, "_env", None), "_step_limit", math.inf)
    limit = min(stated or math.inf, dm_control)
    return math.ceil(limit) if math.isfinite(limit) else None
