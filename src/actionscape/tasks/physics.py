"""Batched simulators on `mujoco.batch`: the base of the MuJoCo tasks, and the rig for gain tuning."""

import copy
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import gymnasium
import mujoco
import numpy as np
from gymnasium import spaces
from mujoco.batch import Batch

from actionscape.errors import InputError
from actionscape.tasks.batched import BatchedSimulator
from actionscape.tasks.gravity import compensate_gravity
from actionscape.tasks.handle import FAILURES, MujocoHandle, find_mujoco
from actionscape.tasks.robot import Robot, Wiring
from actionscape.tasks.simulator import Simulator, vector_space, whole_multiple

_STATE = mujoco.mjtState.mjSTATE_INTEGRATION
_NO_STAGE = mujoco.mjtStage.mjSTAGE_NONE.value


class MujocoBatch(BatchedSimulator):
    best_copies = 32

    def __init__(
        self,
        robot: Robot,
        model: mujoco.MjModel,
        copies: int,
        observation_space: spaces.Box,
        action_space: spaces.Space,
        observes_after_step: bool = False,
    ) -> None:
        super().__init__(copies, observation_space, action_space)
        self._robot = robot
        self.timestep = robot.substeps * model.opt.timestep
        self._stage = mujoco.mjtStage.mjSTAGE_VEL.value if observes_after_step else _NO_STAGE
        # A persistent batch need not repeat that stage, but reserves 14 MB a copy, and a rig has thousands.
        self.batch = Batch(model, copies, nthread=1, persistent=observes_after_step)
        self.state = self.batch.state
        self.control = self.batch.bind("ctrl")
        self.qpos_at, self.qvel_at, self._ctrl_at = map(
            self._column_of, (mujoco.mjtState.mjSTATE_QPOS, mujoco.mjtState.mjSTATE_QVEL, mujoco.mjtState.mjSTATE_CTRL)
        )
        #: Where MuJoCo may compute the law, a control is not yet the torque.
        self._torques = None if robot.own_gains is None else self.batch.bind("qfrc_actuator")
        self._dofs = model.jnt_dofadr[robot.joint_ids]

    def _column_of(self, component: mujoco.mjtState) -> int:
        # State components are stored in the order of their bits.
        return mujoco.mj_stateSize(self.batch.model, _STATE.value & (component.value - 1))

    def robot(self) -> Robot:
        return self._robot

    def applied(self) -> np.ndarray:
        return super().applied() if self._torques is None else self._torques[:, self._dofs]

    def set_servos(self, gains: np.ndarray) -> bool:
        if self._torques is None:
            return False
        if isinstance(self, Rig):
            self.batch.expand("actuator_biasprm")[:, self._robot.wiring.motor, 1:3] = -np.moveaxis(gains, 0, -1)
        else:
            self._model().actuator_biasprm[self._robot.wiring.motor, 1:3] = -gains[:, 0].T
            self.batch.set_models(self._model())
        return True

    def set_rate(self, hz: float) -> None:
        if self._torques is None:
            return super().set_rate(hz)
        self._robot = replace(self._robot, substeps=whole_multiple(hz, self.batch.model.opt.timestep))
        self.timestep = self._robot.substeps * self.batch.model.opt.timestep

    def compensate_gravity(self) -> None:
        if self._torques is None:
            return super().compensate_gravity()
        # A rig has a copy of a model that is compensated already.
        if not isinstance(self, Rig):
            compensate_gravity(self._model(), self._robot)
            self.batch.set_models(self._model())

    def hand_site(self) -> int:
        if self._robot.hand is None:
            raise InputError("this task has no hand; set robot.hand")
        return self._robot.hand

    def refresh(self) -> None:
        """Bring derived fields up to date, now and after each step. One that was just asked for is zero until then."""
        self._stage = mujoco.mjtStage.mjSTAGE_VEL.value
        self.batch.forward(stage=self._stage)

    def _put_at_rest(self, copies: np.ndarray | int) -> None:
        self.batch.qpos[copies], (self.batch.ctrl[copies], self.batch.act[copies]) = self._robot.rest, self._robot.idle

    def _model(self) -> mujoco.MjModel:
        return self._robot.model

    def diverged(self) -> np.ndarray:
        return self.batch.warning[:, FAILURES, 1].any(axis=1)

    def joints(self) -> np.ndarray:
        return self._robot.joints(self.qpos_at, self.qvel_at, self._ctrl_at)

    def rig(self, copies: int) -> Simulator:
        return Rig(self._robot, self.action_space, copies)

    def _note_running(self) -> None:
        super()._note_running()
        self._stepped = None if len(self._running) == self.copies else self._running

    def _load(self, copies: np.ndarray, starts: np.ndarray) -> None:
        self.batch.reset(copies, stage=_NO_STAGE)
        self.state[copies] = starts[:, : self.batch.nstate]
        self.batch.forward(copies)
        self._observe()

    def _advance(self, each_substep: Callable[[], None] | None) -> None:
        if each_substep is None:
            self.batch.step(self._stepped, self._robot.substeps, self._stage)
        else:
            for substep in range(self._robot.substeps):
                if substep:
                    each_substep()
                self._take_glimpse(slice(None), substep, self._robot.substeps)
                self.batch.step(self._stepped, 1, self._stage)
        self._observe()

    def _jump(self, positions: np.ndarray) -> None:
        self.place(positions)
        self.batch.forward(self._stepped, mujoco.mjtStage.mjSTAGE_VEL.value)
        self._observe()

    @abstractmethod
    def _observe(self) -> None:
        """Fill in observations and rewards."""


class ShownInUpstream(MujocoBatch):
    """Keeps its first copy in step with an environment that a user can reach."""

    _shown: np.ndarray

    @property
    def _handle(self) -> MujocoHandle:
        handle = find_mujoco(self.upstream)
        assert handle is not None
        return handle

    def write_upstream(self) -> None:
        handle = self._handle
        mujoco.mj_setState(handle.model, handle.data, self.state[0], _STATE)
        mujoco.mj_forward(handle.model, handle.data)
        self._shown = self._upstream_state()

    def read_upstream(self) -> None:
        self.batch.set_models(self._handle.model)
        # Unless it was edited, it may lag behind: training steps past the environment.
        if not np.array_equal(state := self._upstream_state(), self._shown):
            self.state[0] = state

    def _upstream_state(self) -> np.ndarray:
        handle, state = self._handle, np.empty(self.batch.nstate)
        mujoco.mj_getState(handle.model, handle.data, state, _STATE)
        return state

    def _model(self) -> mujoco.MjModel:
        return self._handle.model


class MujocoTask(ShownInUpstream):
    """A task that takes its model and its starts from the upstream environment.

    A subclass vectorises the observation and the reward, and nothing else.
    """

    #: Bits of `mjtDisableBit` for work whose result the task never sees.
    skipped = 0
    #: How many numbers of the task's own a start has, such as the position of a target.
    goal_size = 0
    carried = (*MujocoBatch.carried, "goal", "_shown")

    def __init__(self, upstream: gymnasium.Env, copies: int, horizon: int) -> None:
        self.upstream = upstream
        # A reset may also change the model, as finger-spin's does.
        upstream.unwrapped.reset()
        handle, actions = self._handle, upstream.action_space
        model = copy.copy(handle.model)
        model.opt.disableflags |= self.skipped
        robot = Robot(model, handle.substeps, Wiring.direct(actions), model.qpos0)
        # dm_control observes positions and velocities after the step; Gymnasium what the step left behind.
        super().__init__(robot, model, copies, self._observation_space(upstream), actions, handle.is_dm_control)
        self.horizon = horizon
        self.goal = np.zeros((copies, self.goal_size))
        self._inputs = self._observed()
        self._shown = self._upstream_state()

    def _observation_space(self, upstream: gymnasium.Env) -> spaces.Box:
        return vector_space(upstream.observation_space)

    def _draw_start(self, seed: int | None, options: dict[str, Any] | None) -> np.ndarray:
        self.upstream.unwrapped.reset(seed=seed, options=options)
        start = self._upstream_state()
        return np.concatenate([start, self._draw_goal()]) if self.goal_size else start

    def _draw_goal(self) -> np.ndarray:
        raise NotImplementedError

    def _load(self, copies: np.ndarray, starts: np.ndarray) -> None:
        self.goal[copies] = starts[:, self.batch.nstate :]
        super()._load(copies, starts)

    def _observe(self) -> None:
        self.observe(self.observation, self.reward, *self._inputs)

    #: A kernel that takes the observations and rewards to fill in, then what `_observed` returns.
    observe: Callable[..., None]

    @abstractmethod
    def _observed(self) -> tuple:
        """The live arrays and the constants that `observe` reads."""


class Rig(MujocoBatch):
    """A robot with its base held still, and no contacts. It has no observation and no reward."""

    horizon = 2**62

    def __init__(self, robot: Robot, action_space: spaces.Space, copies: int) -> None:
        model, motor, scale = copy.copy(robot.model), robot.wiring.motor, robot.wiring.scale
        # The motors do the scaling that the environment would.
        model.actuator_gainprm[motor, 0] *= scale
        model.actuator_ctrlrange[motor] = np.sort(model.actuator_ctrlrange[motor] / scale[:, None])
        model.opt.disableflags |= mujoco.mjtDisableBit.mjDSBL_CONTACT.value | mujoco.mjtDisableBit.mjDSBL_SENSOR.value
        # A huge rotor inertia holds a joint of any type still, and leaves every address as it is.
        model.dof_armature[_base_dofs(model, robot.joint_ids)] = 1e9
        super().__init__(robot, model, copies, spaces.Box(0, 0, (0,)), action_space)

    def place(self, positions: np.ndarray) -> None:
        super().place(positions)
        if self._stage != _NO_STAGE:
            self.refresh()

    def read_upstream(self) -> None:
        raise NotImplementedError("a rig has no environment")

    def _draw_start(self, seed: int | None, options: dict[str, Any] | None) -> np.ndarray:
        self.batch.reset([0], stage=_NO_STAGE)
        if self._torques is not None:
            self._put_at_rest(0)
        return self.state[0].copy()

    def _observe(self) -> None:
        pass


def _base_dofs(model: mujoco.MjModel, joints: np.ndarray) -> list[int]:
    """The degrees of freedom without a motor that lie between the world and a motor."""
    driven = set(model.jnt_dofadr[joints])
    above = set()
    for dof in driven:
        while (dof := model.dof_parentid[dof]) >= 0:
            above.add(dof)
    return sorted(above - driven)
