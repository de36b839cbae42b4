"""The base of all control laws. A law is a class, and a controller is that law at work on the copies of a task."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, ClassVar

from actionscape.catalog import task_named
from actionscape.control.gains import checked_gains
from actionscape.errors import InputError
from actionscape.runtime.deferred import deferred

with deferred():
    import numpy as np
    from gymnasium import spaces

    from actionscape.control import linear
    from actionscape.tasks import joints as records
    from actionscape.tasks.simulator import Simulator

#: What a joint's target is. The kernels read these numbers.
TORQUE, VELOCITY, POSITION, DELTA_POSITION = range(4)


class Controller:
    """Write to `action`, then call `step`. Its arrays and numbers are its state, and go into any copy of it."""

    #: Of its mode.
    name: ClassVar[str]
    gain_names: ClassVar[tuple[str, ...]] = ()
    #: None if it does not drive joints.
    target_kind: ClassVar[int | None] = None

    def __init__(self, simulator: Simulator, gains: Mapping[str, Any]) -> None:
        self.simulator = simulator
        self.action_space: spaces.Space = simulator.action_space
        self.action = np.zeros(simulator.control.shape, np.float32)
        simulator.on_start = self.reset

    @classmethod
    def check(cls, task: str) -> None:
        """Raises an `InputError` if the catalogue alone shows that it has no meaning on this task."""

    def prepare(self) -> None:
        """Once the control settings have adjusted it."""

    def reset(self, copies: np.ndarray) -> None:
        """These copies have just started an episode."""

    def step(self) -> bool:
        """Apply the actions, and tell whether any copy still runs."""
        raise NotImplementedError


class JointController(Controller):
    """Reads actions in [-1, 1] as targets for the joints. Arrays are [copy, joint].

    Unless a law has its own `aim` and `torque`, an action is a target, and the torque is linear in the error.
    """

    target_kind: ClassVar[int]
    #: `torque(target, position, velocity, *gains)`
    torque: ClassVar[Callable[..., np.ndarray] | None] = None

    def __init__(self, simulator: Simulator, gains: Mapping[str, Any]) -> None:
        super().__init__(simulator, gains)
        linear_gains = {TORQUE: (), VELOCITY: ("kd",)}.get(self.target_kind, ("kp", "kd"))
        if self.torque is None and type(self).drive is JointController.drive and self.gain_names != linear_gains:
            raise InputError(f"the linear law takes the gains {linear_gains}, so mode {self.name} needs its own torque")
        self.joints = joints = self._driven_joints(each_substep=False)
        self.action_space = spaces.Box(-1.0, 1.0, (self.action_size(),), np.float32)
        self.action = np.zeros((simulator.copies, self.action_size()), np.float32)
        #: For each joint, the target of action 0, and how far an action of 1 moves it.
        self.action_range = np.column_stack(np.broadcast_arrays(*self.span(joints))).astype(float)
        self.target = np.zeros((simulator.copies, len(joints)))
        #: [name, copy, joint]: the tuner gives each copy its own.
        self.gains = np.empty((len(self.gain_names), *self.target.shape))
        for row, values in zip(self.gains, checked_gains(gains, self.gain_names, len(joints), self.name), strict=True):
            row[...] = values
        self._each_substep: Callable[[], None] | None = None
        if self.torque is None and type(self).aim is JointController.aim:
            arrays = (self.action, self.action_range, self.target, self.gains, simulator.state, joints)
            self._steer = partial(linear.aim_and_drive, self.target_kind, *arrays)  # type: ignore[method-assign]

    @classmethod
    def check(cls, task: str) -> None:
        if task_named(task).joints == 0:
            raise InputError(f"{task} has a Discrete action space and no joints to control; use mode native")

    @staticmethod
    def span(joints: np.ndarray) -> tuple[Any, np.ndarray]:
        """The two columns of `action_range` by default."""
        raise NotImplementedError

    def action_size(self) -> int:
        return len(self.joints)

    def prepare(self) -> None:
        if (self.action_range[:, 1] >= records.NO_BOUND / 2).any():
            raise InputError("a motor has no ctrlrange, so an action of 1 means no torque in particular; give a limit")

    @property
    def position(self) -> np.ndarray:
        return self.simulator.state[:, self.joints["position"]]

    def aim(self) -> None:
        """Fill `target` from `action`, once an action."""
        linear.aim(self.target_kind, self.action, self.action_range, self.simulator.state, self.joints, self.target)

    def drive(self) -> None:
        """Write the torques that follow from `target`."""
        kind, target = self.target_kind, self.target
        if self.torque:
            # Torque control of its output clips it and writes it.
            kind, target = (
                TORQUE,
                np.ascontiguousarray(self.torque(*self.read(), *self.gains) * self.joints["direction"]),
            )
        linear.drive(kind, target, self.gains, self.simulator.state, self.joints)

    def drive_each_substep(self) -> None:
        self._driven_joints(each_substep=True)
        self._each_substep = self.drive

    def step(self) -> bool:
        self._steer()
        return self.simulator.step(self._each_substep)

    def track(self) -> None:
        """A step towards `target` as it stands, without an action."""
        self.drive()
        self.simulator.step(self._each_substep)

    def read(self) -> np.ndarray:
        return linear.read_joints(self.target_kind, self.target, self.simulator.state, self.joints)

    def _steer(self) -> None:
        self.aim()
        self.drive()

    def _driven_joints(self, each_substep: bool) -> np.ndarray:
        try:
            return self.simulator.drive_joints(self.target_kind != TORQUE, each_substep)
        except InputError as cause:
            # Without a range, the task's own actions are of no use either.
            advice = "" if "ctrlrange" in str(cause) else ". Use mode native"
            raise InputError(f"mode {self.name} cannot drive this task: {cause}{advice}") from None
