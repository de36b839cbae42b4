"""A `RobotTask` as a simulator."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import mujoco
import numpy as np
from gymnasium import spaces

from actionscape.errors import InputError
from actionscape.tasks.physics import MujocoBatch, ShownInUpstream
from actionscape.tasks.registry import Task
from actionscape.tasks.robots.scene import Scene
from actionscape.tasks.simulator import Simulator, Torques, take_over

_VELOCITY_STAGE = mujoco.mjtStage.mjSTAGE_VEL.value


class RobotSimulator(ShownInUpstream):
    best_copies = 32
    fixed_length = False
    carried = (*MujocoBatch.carried, "_shown", "_memory", "_rng")
    upstream: Scene

    def __init__(self, scene: Scene, copies: int) -> None:
        self.upstream, robot = scene, replace(scene.robot, model=scene.model)
        actions = spaces.Box(*robot.wiring.bounds.astype(np.float32))
        super().__init__(robot, scene.model, copies, spaces.Box(0, 0, (0,)), actions, observes_after_step=True)
        self.records, self._views = self.joints(), dict[tuple, _View]()
        self.fields = _View(self.batch, self.refresh)
        self.control = self.state[:, self.records["control"][0] :][:, : len(self.records)]
        self._measured = self.batch.userdata[:, -len(self.records) :]
        self._rng, self._hooks = np.random.default_rng(), dict[int, Callable[[], None]]()
        self.set_servos(np.zeros((2, 1, len(self.records))))

        self.task = task = scene.new_task()
        task.copies, task.model, task.dt, task._simulator = copies, scene.model, self.timestep, self
        task.joint_ids, task.rest, task.rest_qpos = robot.joint_ids, self.records["rest"], robot.rest
        task.ground = robot.ground
        task.torque_limit = np.abs(robot.wiring.bounds).max(axis=0)
        self.horizon = round(task.seconds / self.timestep)
        self._begin(np.arange(copies, dtype=np.int32), task.prepare)
        self._begin(np.arange(copies, dtype=np.int32), lambda: task.start(np.arange(copies), np.random.default_rng(0)))
        self.observation = self._observation().astype(np.float32)
        self.observation_space = spaces.Box(-np.inf, np.inf, self.observation.shape[1:], np.float32)
        for name, found in (("reward", task.reward()), ("end", task.end()), ("success", task.success())):
            if found is not None and np.shape(found) != (copies,):
                raise InputError(f"its {name} must have one value for each copy, not the shape {np.shape(found)}")
        self._shown = self._upstream_state()

    @classmethod
    def of(cls, task: Task, copies: int, make: Callable[[], Any]) -> Simulator:
        return cls(make(), copies)

    def set_rate(self, hz: float) -> None:
        super().set_rate(hz)
        self.task.dt = self.upstream.dt = self.timestep
        self.horizon = max(1, round(self.task.seconds * hz))

    def call_at(self, seconds: float, function: Callable[[], None]) -> None:
        timestep = self.batch.model.opt.timestep
        if abs(seconds / timestep - round(seconds / timestep)) > 1e-3:
            raise InputError(f"delay must be a whole number of steps of the physics, each of {timestep:g} s")
        self._hooks[round(seconds / timestep)] = function

    def torques(self) -> Torques:
        columns = self._column_of(mujoco.mjtState.mjSTATE_USERDATA) + self.batch.model.nuserdata - len(self.records)
        return Torques(columns + np.arange(len(self.records)), *self._robot.wiring.bounds)

    def farthest_steps(self) -> np.ndarray:
        is_slide = self.batch.model.jnt_type[self._robot.joint_ids] == mujoco.mjtJoint.mjJNT_SLIDE.value
        return np.where(is_slide, self.records["half_range"] / 2, np.inf)

    def succeeded(self) -> np.ndarray | None:
        return self.task.success()

    def view(self, kind: str, name: str | int) -> Any:
        if (kind, name) not in self._views:
            self._views[kind, name] = _View(getattr(self.batch, kind)(name), self.refresh)
        return self._views[kind, name]

    def render(self) -> Any:
        raise InputError("tasks for any robot hold no visual shapes, and are not drawn")

    def carry_on(self, carried: dict[str, Any]) -> None:
        super().carry_on(carried)
        self.refresh()

    @property
    def _memory(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self.task).items() if isinstance(value, np.ndarray | int | float)}

    @_memory.setter
    def _memory(self, memory: dict[str, Any]) -> None:
        take_over(self.task, memory)

    def _start(self, copies: np.ndarray, seed: int | None, episodes: int, options: dict[str, Any] | None) -> None:
        self._rng = self._rng if seed is None else np.random.default_rng(seed)
        shared = self._rng.integers(2**63)

        def start() -> None:
            for group in copies.reshape(-1, episodes):
                self.task.start(group, np.random.default_rng(shared))

        self._begin(copies, start)
        self.observation[copies] = self._observation()[copies]

    def _begin(self, copies: np.ndarray, change: Callable[[], None]) -> None:
        self.batch.reset(copies, stage=mujoco.mjtStage.mjSTAGE_NONE.value)
        self._put_at_rest(copies)
        self.batch.forward(copies, _VELOCITY_STAGE)
        change()
        # No torque until the first action, whatever the servos' gains.
        _, by_position, by_velocity = self._model().actuator_biasprm[self._robot.wiring.motor, :3].T
        self.control[copies] = -(by_position * self.task.position + by_velocity * self.task.velocity)[copies]
        self.batch.forward(copies)

    def _advance(self, each_substep: Callable[[], None] | None) -> None:
        substeps, done = self._robot.substeps, 0
        # The physics stops only where a law, a hook or a measurement needs it to.
        seen = substeps if self.glimpse is None else self.elapsed % substeps + 1
        for stop in range(1, substeps + 1) if each_substep else sorted({*self._hooks, seen, substeps}):
            self.batch.step(self._stepped, stop - done, _VELOCITY_STAGE)
            done = stop
            if stop == seen and self.glimpse is not None:
                self._measured[:] = self.applied()
                self.glimpse[:] = self.state
            if stop in self._hooks:
                self._hooks[stop]()
            elif each_substep and stop < substeps:
                each_substep()
        self._observe()

    def _observe(self) -> None:
        # A return means the same at any rate of the policy.
        self.reward[:] = self.task.reward() * (self.timestep * self.task.policy_hz)
        self.observation[:] = self._observation()

    def _observation(self) -> np.ndarray:
        parts = self.task.observation()
        try:
            return np.column_stack([parts] if isinstance(parts, np.ndarray) else parts).reshape(self.copies, -1)
        except ValueError:
            raise InputError(
                f"each part of its observation needs a row for each copy, not the shapes {list(map(np.shape, parts))}"
            ) from None

    def _ends(self) -> np.ndarray:
        return np.asarray(self.task.end(), bool)

    def _draw_start(self, seed: int | None, options: dict[str, Any] | None) -> np.ndarray:
        raise NotImplementedError("the task starts its copies itself")


class _View:
    """One named object's live arrays."""

    def __init__(self, named: Any, refresh: Callable[[], None]) -> None:
        vars(self).update(_named=named, _refresh=refresh)

    def __getattr__(self, name: str) -> Any:
        vars(self)[name] = found = getattr(self._named, name)
        self._refresh()
        return found

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError(f"that would change every copy; write {name}[copies] = ...")
