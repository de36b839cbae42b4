"""The base of all control laws. A law is a class, and a controller is that law at work on the copies of a task."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cached_property, partial
from typing import Any, ClassVar

from actionscape.control.gains import checked_gains
from actionscape.errors import InputError
from actionscape.runtime.deferred import deferred
from actionscape.tasks.definition import TaskDefinition

with deferred():
    import numpy as np
    from gymnasium import spaces

    from actionscape.control import linear
    from actionscape.control.dynamics import Dynamics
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
    #: How many numbers each gain has, if not one for each joint.
    gain_size: ClassVar[int | None] = None
    #: Whether an action is a step of the hand along three axes.
    moves_hand: ClassVar[bool] = False
    #: The mode under which its gains are tuned and assessed, if its own targets are not the joints'.
    tuned_as: ClassVar[type[Controller] | None] = None

    def __init__(self, simulator: Simulator, gains: Mapping[str, Any]) -> None:
        self.simulator = simulator
        self.action_space: spaces.Space = simulator.action_space
        self.action = np.zeros(simulator.control.shape, np.float32)
        #: What the policy sees.
        self.observation, self.observation_space = simulator.observation, simulator.observation_space
        simulator.on_start = self.reset

    @classmethod
    def check(cls, task: TaskDefinition) -> None:
        """Raises an `InputError` if the catalogue alone shows that it has no meaning on this task."""

    def prepare(self) -> None:
        """Once the control settings have adjusted it."""

    def finish(self) -> None:
        """After `prepare`."""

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
    #: `observed()`: what of its state the policy must see, as [copy, n].
    observed: ClassVar[Callable[..., np.ndarray] | None] = None

    def __init__(self, simulator: Simulator, gains: Mapping[str, Any]) -> None:
        super().__init__(simulator, gains)
        linear_gains = {TORQUE: (), VELOCITY: ("kd",)}.get(self.target_kind, ("kp", "kd"))
        if self._is_linear() and self.gain_names != linear_gains:
            raise InputError(f"the linear law takes the gains {linear_gains}, so mode {self.name} needs its own torque")
        self.joints = joints = self._driven_joints(each_substep=False)
        self.action_space = spaces.Box(-1.0, 1.0, (self.action_size(),), np.float32)
        self.action = np.zeros((simulator.copies, self.action_size()), np.float32)
        #: For each joint, the target of action 0, and how far an action of 1 moves it.
        self.action_range = np.column_stack(np.broadcast_arrays(*self.span(joints))).astype(float)
        self.target = np.zeros((simulator.copies, len(joints)))
        #: [name, copy, joint]: the tuner gives each copy its own.
        self.gains = np.empty((len(self.gain_names), simulator.copies, self.gain_size or len(joints)))
        table = checked_gains(gains, self.gain_names, self.gains.shape[2], self.name)
        for row, values in zip(self.gains, table, strict=True):
            row[...] = values
        self._each_substep: Callable[[], None] | None = None
        self._is_servoed = False
        #: From `action` to the first torque. A control setting may wrap it.
        self.steer: Callable[[], None] = self._aim_and_drive
        if self._is_linear() and type(self).aim is JointController.aim:
            arrays = (self.action, self.action_range, self.target, self.gains, simulator.state, joints)
            self.steer = partial(linear.aim_and_drive, self.target_kind, *arrays)

    @classmethod
    def check(cls, task: TaskDefinition) -> None:
        if task.joints == 0:
            raise InputError(f"{task.upstream} has a Discrete action space and no joints to control; use mode native")

    @staticmethod
    def span(joints: np.ndarray) -> tuple[Any, np.ndarray]:
        """The two columns of `action_range` by default."""
        raise NotImplementedError

    def action_size(self) -> int:
        return len(self.joints)

    def finish(self) -> None:
        if (self.action_range[:, 1] >= records.NO_BOUND / 2).any():
            raise InputError("a motor has no ctrlrange, so an action of 1 means no torque in particular; give a limit")
        if self.observed:
            space = self.observation_space
            unbounded = np.full(self.observed().shape[1], np.inf, np.float32)
            self.observation_space = spaces.Box(np.r_[space.low, -unbounded], np.r_[space.high, unbounded])
            self.observation = np.zeros((self.simulator.copies, *self.observation_space.shape), np.float32)
            self.after_start(lambda copies: self._observe())

    def after_start(self, function: Callable[[np.ndarray], None]) -> None:
        """As `reset`, for a control setting with state."""
        before = self.simulator.on_start

        def both(copies: np.ndarray) -> None:
            before(copies)
            function(copies)

        self.simulator.on_start = both

    @property
    def position(self) -> np.ndarray:
        return self.simulator.state[:, self.joints["position"]]

    @property
    def velocity(self) -> np.ndarray:
        return self.simulator.state[:, self.joints["velocity"]]

    @cached_property
    def dynamics(self) -> Dynamics:
        """The hand, its Jacobian, the inertia and the bias forces."""
        return Dynamics(self.simulator, self.name)

    def aim(self) -> None:
        """Fill `target` from `action`, once an action."""
        linear.aim(self.target_kind, self.action, self.action_range, self.simulator.state, self.joints, self.target)

    def drive(self) -> None:
        """Write the torques that follow from `target`."""
        kind, target, write = self.target_kind, self.target, linear.command if self._is_servoed else linear.drive
        if self.torque:
            # Torque control of its output clips it and writes it.
            torque = self.torque(*self.read(), *self.gains) * self.joints["direction"]
            kind, target = TORQUE, np.ascontiguousarray(torque)
        write(kind, target, self.gains, self.simulator.state, self.joints)

    def drive_each_substep(self) -> None:
        """By MuJoCo itself where it can."""
        gains = np.zeros((2, *self.target.shape))
        if self._is_linear():
            gains[2 - len(self.gains) :] = self.gains
            self._is_servoed = self.simulator.set_servos(gains)
        if self._is_servoed:
            self.steer = self._aim_and_drive
        else:
            self._driven_joints(each_substep=True)
            self._each_substep = self.drive

    def step(self) -> bool:
        self.steer()
        running = self.simulator.step(self._each_substep)
        if self.observed:
            self._observe()
        return running

    def track(self) -> None:
        """A step towards `target` as it stands, without an action."""
        self.drive()
        self.simulator.step(self._each_substep)

    def steer_by(self, action: Any, steer: Callable[[], None]) -> None:
        """With another action than the policy's, which stays as it was written."""
        written, self.action[...] = self.action.copy(), action
        steer()
        self.action[...] = written

    def steer_alone(self, copies: np.ndarray, steer: Callable[[], None]) -> None:
        """Undoes it for all other copies. Arrays have their copies along the first axis."""
        arrays = [value for value in vars(self).values() if isinstance(value, np.ndarray) and value.flags.writeable]
        arrays = [array for array in (*arrays, self.simulator.state) if array.shape[:1] == (self.simulator.copies,)]
        before = [array.copy() for array in arrays]
        steer()
        for array, old in zip(arrays, before, strict=True):
            old[copies] = array[copies]
            array[...] = old

    def carry_on_driving(self) -> None:
        """At the start of a step in which the action comes later."""
        if self._each_substep:
            self._each_substep()

    def use_gains(self, gains: np.ndarray) -> None:
        self.gains[...] = gains
        if self._is_servoed:
            self.drive_each_substep()

    def read(self) -> np.ndarray:
        return linear.read_joints(self.target_kind, self.target, self.simulator.state, self.joints)

    def _is_linear(self) -> bool:
        return self.torque is None and type(self).drive is JointController.drive

    def _observe(self) -> None:
        assert self.observed is not None
        self.observation[:] = np.hstack([self.simulator.observation, self.observed()])

    def _aim_and_drive(self) -> None:
        self.aim()
        self.drive()

    def _driven_joints(self, each_substep: bool) -> np.ndarray:
        try:
            return self.simulator.drive_joints(self.target_kind != TORQUE, each_substep)
        except InputError as cause:
            # Without a range, the task's own actions are of no use either.
            advice = "" if "ctrlrange" in str(cause) else ". Use mode native"
            raise InputError(f"mode {self.name} cannot drive this task: {cause}{advice}") from None
