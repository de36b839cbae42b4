"""Any Gymnasium environment as a simulator: a plain loop over its copies."""

import math
from collections.abc import Callable
from contextlib import closing
from functools import partial
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from actionscape.errors import InputError
from actionscape.tasks.actions import action_maker, from_zero
from actionscape.tasks.actuators import force_limits, without_range
from actionscape.tasks.entropy import fixed_entropy, unseeded_generators
from actionscape.tasks.handle import find_mujoco, layers
from actionscape.tasks.physics import Rig
from actionscape.tasks.registry import Task
from actionscape.tasks.robot import Robot
from actionscape.tasks.servos import Servos, with_motors
from actionscape.tasks.simulator import LONGEST_EPISODE, Simulator, Torques, vector_space
from actionscape.tasks.substeps import Interceptor
from actionscape.tasks.survey import TOLERANCE, survey


class Upstream(Simulator):
    """A row of its state holds the driven joints' positions and velocities, the action, and measured torques."""

    best_copies = 8
    fixed_length = False
    carried = (*Simulator.carried, "_failed")

    def __init__(self, make: Callable[[], gymnasium.Env], copies: int, survey: Callable[[], Robot]) -> None:
        self.envs = [make() for _ in range(copies)]
        if len({id(env.unwrapped) for env in self.envs}) < copies:
            raise InputError("the function must make a new environment each time that it is called")
        self.upstream = first = self.envs[0]
        _check_spaces(first)
        super().__init__(copies, vector_space(first.observation_space), from_zero(first.action_space))
        self.horizon = _time_limit(first) or LONGEST_EPISODE
        self._flatten: Callable[[Any], Any] = partial(spaces.flatten, first.observation_space)
        if isinstance(first.observation_space, spaces.Box):
            self._flatten = np.ravel
        self._as_action = action_maker(first.action_space)
        self._generators = [unseeded_generators(layers(env)) for env in self.envs]

        self._survey = survey
        self._robot: Robot | None = None
        self._handles = {copy: handle for copy, env in enumerate(self.envs) if (handle := find_mujoco(env))}
        self._physics_errors = self._handles[0].errors() if self._handles else ()
        assert self.action_space.shape is not None
        self._size = size = math.prod(self.action_space.shape)
        forces = self._handles[0].data.actuator_force.size if self._handles else 0
        self.state = np.zeros((copies, 3 * size + max(size, forces)))
        self.control = self.state[:, 2 * size : 3 * size]
        #: For each copy, what to take from where, and where to put it.
        self._mirrored: list[list[tuple[np.ndarray, np.ndarray, np.ndarray]]] = [[] for _ in self.envs]
        self._interceptors: list[Interceptor] = []
        self._measure: Callable[[int], np.ndarray] | None = None
        self._failed, self._success = np.zeros(copies, bool), np.full(copies, np.nan)

    @classmethod
    def of(cls, task: Task, copies: int, make: Callable[[], gymnasium.Env]) -> Simulator:
        from actionscape.tasks.format1 import Format1Upstream, assumed_robot

        kind, measure = (Format1Upstream, assumed_robot) if task.format_1 else (cls, survey)
        return kind(partial(_built, task, make), copies, partial(_robot_of, task, measure))

    def _start(self, copies: np.ndarray, seed: int | None, episodes: int, options: dict[str, Any] | None) -> None:
        self._failed[copies] = False
        for copy in copies.tolist():
            own_seed = seed if seed is None else seed + copy % episodes
            if own_seed is not None:
                for number, generator in enumerate(self._generators[copy], 2):
                    generator.state = type(generator)([own_seed, number]).state
            observation, self.info = self.envs[copy].reset(seed=own_seed, options=options)
            self.observation[copy] = self._flatten(observation)
            self._follow(copy)
            self._mirror(copy)

    def step(self, each_substep: Callable[[], None] | None = None) -> bool:
        self.elapsed += 1
        for copy in self._running.tolist():
            self._step_copy(copy, each_substep)
        if self.elapsed >= self._next_limit:
            raise InputError(
                f"an episode has not ended after {self.horizon:,} steps; "
                "give the task a time limit, as in kwargs: {max_episode_steps: 1000}"
            )
        return len(self._running) > 0

    def diverged(self) -> np.ndarray:
        for copy, handle in self._handles.items():
            self._failed[copy] |= handle.failed()
        return self._failed | np.isnan(self.reward)

    def joints(self) -> np.ndarray:
        if self._robot is None:
            self._robot = self._survey()
            self.timestep = self._robot.substeps * self._robot.model.opt.timestep
            for copy in self._handles:
                self._locate_joints(copy)
        joints = self._robot.joints()
        joints["position"], joints["velocity"], joints["control"] = np.arange(3 * self._size).reshape(3, -1)
        return joints

    def drive_joints(self, tracks: bool, each_substep: bool) -> np.ndarray:
        joints, robot = self.joints(), self._survey()
        if obstacle := (tracks and robot.obstacle_to_tracking) or (each_substep and robot.obstacle_to_substeps):
            raise InputError(obstacle)
        self._as_action = action_maker(self.upstream.action_space, robot.wiring.neutral)
        self._interceptors = [Interceptor(env) for env in self.envs]
        self._slack = 10 * TOLERANCE * np.abs(robot.wiring.scale) * np.ptp(robot.wiring.bounds, axis=0)
        return joints

    def robot(self) -> Robot:
        return self._survey()

    def set_servos(self, gains: np.ndarray) -> bool:
        if not isinstance(self.upstream, Servos):
            return False
        for env, own in zip(self.envs, gains.swapaxes(0, 1), strict=True):
            env.gains[:] = own  # type: ignore[attr-defined]
        # A command is clipped only once MuJoCo has added the rest of the law.
        self._as_action = np.copy
        return True

    def succeeded(self) -> np.ndarray | None:
        return None if np.isnan(self._success).all() else self._success > 0

    def pass_actions(self) -> None:
        space = self.action_space
        if self._handles and isinstance(space, spaces.Box) and space.shape == ((model := self._handles[0].model).nu,):
            for motor in np.flatnonzero((space.low == space.high) & ~model.actuator_ctrllimited.astype(bool)):
                raise without_range(model, motor)

    def torques(self) -> Torques | None:
        space, measured = self.action_space, np.arange(3 * self._size, self.state.shape[1])
        if not isinstance(space, spaces.Box):
            return None
        if not self._handles:
            # The actions of Gymnasium's own tasks are forces. Those of others could be anything.
            is_known = type(self.upstream.unwrapped).__module__.startswith("gymnasium.envs.")
            return Torques(measured - self._size, space.low.ravel(), space.high.ravel()) if is_known else None
        try:
            torques = super().torques()
        except InputError:
            model = self._handles[0].model
            if not 0 < model.nactuator == model.nu == model.nout:
                return None
            self._measure = lambda copy: self._handles[copy].data.actuator_force
            return Torques(measured[: model.nu], *force_limits(model))
        assert torques is not None
        if isinstance(self.upstream, Servos):
            self._measure = lambda copy: self._handles[copy].data.actuator_force
            return torques._replace(columns=measured)
        if self._interceptors or not (neutral := self._survey().wiring.neutral).any():
            return torques
        self._measure = lambda copy: self.control[copy] - neutral
        return torques._replace(columns=measured)

    def rig(self, copies: int) -> Simulator:
        return Rig(self._survey(), self.action_space, copies)

    def read_upstream(self) -> None:
        self._follow(0)
        self._mirror(0)

    def _step_copy(self, copy: int, each_substep: Callable[[], None] | None) -> None:
        earned = 0.0
        for repeat in range(self._repeats):
            if repeat and each_substep:
                each_substep()
            action = self._as_action(self.control[copy])
            try:
                outcome = self._step_under(each_substep, copy, action) if each_substep else self.envs[copy].step(action)
            except self._physics_errors:
                self._failed[copy] = True
                return self._note_end(copy, True)
            observation, reward, terminated, truncated, self.info = outcome
            self.observation[copy], self.reward[copy] = self._flatten(observation), earned + reward
            earned = self.reward[copy]
            self._mirror(copy)
            if self._measure:
                torques = self._measure(copy)
                self.state[copy, 3 * self._size :][: len(torques)] = torques
            if terminated or truncated:
                self._success[copy] = self.info.get("is_success", np.nan)
                return self._note_end(copy, terminated)

    def _step_under(self, law: Callable[[], None], copy: int, action: np.ndarray) -> tuple:
        assert self._robot is not None
        data, wiring, control = self._handles[copy].data, self._robot.wiring, self.control[copy]
        substeps, has_motors = self._robot.substeps, self._robot.own_gains is None

        def before(substep: int) -> None:
            if substep:
                self._mirror(copy)
                law()
                # Rounded as the first substep's action was.
                if isinstance(env := self.envs[copy], Servos):
                    env.command(control)
                else:
                    data.ctrl[wiring.motor] = wiring.scale * control.astype(action.dtype)
            elif has_motors and (np.abs(data.ctrl[wiring.motor] - wiring.scale * control) > self._slack).any():
                # No trial meets every state, and the later substeps would bypass what the environment does here.
                raise InputError(
                    "rate: physics cannot drive this task: here its step did not turn the action into ctrl as in "
                    "the trial, as with a torque that depends on speed or time. Use rate: policy"
                )
            self._take_glimpse(copy, substep, substeps)

        return self._interceptors[copy].step(action, data, before)

    def _follow(self, copy: int) -> None:
        """dm_control's composer, for one, compiles a new model at each reset."""
        handle, known = find_mujoco(self.envs[copy]), self._handles.get(copy)
        if handle and (known is None or handle.data is not known.data):
            self._handles[copy] = handle
            if self._robot:
                self._locate_joints(copy)

    def _locate_joints(self, copy: int) -> None:
        assert self._robot is not None
        model, data = self._handles[copy].model, self._handles[copy].data
        if model.nactuator != self._size:
            raise InputError(f"a reset changed the number of motors from {self._size} to {model.nactuator}")
        ids = model.actuator_trnid[self._robot.wiring.motor, 0]
        positions, velocities = self.state[copy, : 2 * self._size].reshape(2, -1)
        self._mirrored[copy] = [
            (data.qpos, model.jnt_qposadr[ids].astype(np.intp), positions),
            (data.qvel, model.jnt_dofadr[ids].astype(np.intp), velocities),
        ]

    def _mirror(self, copy: int) -> None:
        for source, addresses, target in self._mirrored[copy]:
            target[:] = source[addresses]


def _built(task: Task, make: Callable[[], gymnasium.Env]) -> gymnasium.Env:
    env = make()
    try:
        return with_motors(env) if task.replaces_servos and not isinstance(env, Servos) else env
    except InputError as cause:
        raise InputError(f"no law can drive this task: {cause}. Use mode native") from None


def _robot_of(task: Task, measure: Callable[[gymnasium.Env], Robot]) -> Robot:
    """Measured once, on a spare copy. Raises an `InputError` with the cause if it has no torque-driven joints."""
    if not task.surveyed:
        with fixed_entropy(), closing(task.undrawn().upstream()) as spare:
            try:
                task.surveyed.append(measure(_built(task, lambda: spare)))
            except InputError as cause:
                task.surveyed.append(str(cause))
    if isinstance(found := task.surveyed[0], str):
        raise InputError(found)
    return found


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
