"""A control mode on top of a simulator."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from gymnasium import spaces

from actionscape.control import laws
from actionscape.errors import InputError
from actionscape.tasks.batched import BatchedSimulator
from actionscape.tasks.joints import NO_BOUND
from actionscape.tasks.simulator import Simulator


@dataclass(frozen=True)
class Control:
    """A mode with all that decides what its actions do."""

    mode: str | Callable[..., np.ndarray]
    #: By name: one number for all joints, or one for each.
    gains: Mapping[str, Any] = field(default_factory=dict)
    #: The target at action 1, measured from that at action 0, in place of the mode's default.
    limit: float | None = None
    #: How often the law is evaluated: at each action of the `policy`, or at each step of the `physics`.
    rate: str = "policy"
    #: Where action 0 puts a position target.
    centre: laws.Centre = "middle"

    def attach(self, simulator: Simulator) -> "Controller":
        is_native = self.mode == "native"
        if not isinstance(self.centre, str):
            if is_native or laws.find_law(self.mode).target != laws.POSITION:
                raise InputError(f"centre gives positions, but the actions of mode {self.mode} are no positions")
        elif self.centre not in ("middle", "rest"):
            raise InputError(f"centre must be 'middle', 'rest' or numbers, not {self.centre!r}")
        if is_native:
            simulator.pass_actions()
            return Controller(simulator)
        return JointController(simulator, self)


class Controller:
    """Passes the task's own actions through. Write to `action`, then call `step`."""

    def __init__(self, simulator: Simulator) -> None:
        self.simulator = simulator
        self.action_space = simulator.action_space
        self.action = np.zeros(simulator.control.shape, np.float32)

    def step(self) -> bool:
        """Apply the actions, and tell whether any copy still runs."""
        self.simulator.control[...] = self.action
        return self.simulator.step()


class JointController(Controller):
    """Reads actions in [-1, 1] as targets for the joints."""

    def __init__(self, simulator: Simulator, control: Control) -> None:
        super().__init__(simulator)
        if control.rate not in ("policy", "physics"):
            raise InputError(f"rate must be 'policy' or 'physics', not {control.rate!r}")
        self.law = laws.find_law(control.mode)
        try:
            self.joints = simulator.drive_joints(self.law.target != laws.TORQUE, control.rate == "physics")
        except InputError as cause:
            # Without a range, the task's own actions are of no use either.
            advice = "" if "ctrlrange" in str(cause) else ". Use mode native"
            raise InputError(f"mode {control.mode} cannot drive this task: {cause}{advice}") from None
        if self.law.target == laws.TORQUE and not control.limit and (self.joints["max_control"] >= NO_BOUND).any():
            raise InputError("a motor has no ctrlrange, so an action of 1 means no torque in particular; give a limit")
        self.action_space = spaces.Box(-1.0, 1.0, (len(self.joints),), np.float32)
        self.action_range = self.law.action_range(self.joints, control.limit, control.centre)
        self.target = np.zeros(self.action.shape)
        #: [name, copy, joint]: the tuner gives each copy its own.
        self.gains = np.empty((len(self.law.gain_names), *self.action.shape))
        self.gains[...] = gain_table(control.gains, self.law.gain_names, len(self.joints))[:, None]

        kind, state, joints = self.law.target, simulator.state, self.joints
        self._aim = partial(laws.aim, kind, self.action, self.action_range, state, joints, self.target)
        self._steer: Callable[[], None] = partial(
            laws.aim_and_drive, kind, self.action, self.action_range, self.target, self.gains, state, joints
        )
        self._drive: Callable[[], None] = partial(laws.drive, kind, self.target, self.gains, state, joints)
        if self.law.function:
            self._steer, self._drive = self._steer_by_own_law, self._drive_by_own_law
        self._each_substep = self._drive if control.rate == "physics" else None
        self._is_ideal = control.mode == "ideal_position"
        # Off centre, targets pass the nearer limit, and no physics holds the joint back.
        self._stops = None if np.array_equal(self.action_range[:, 0], joints["centre"]) else laws.joint_limits(joints)

    def step(self) -> bool:
        if self._is_ideal:
            assert isinstance(self.simulator, BatchedSimulator)
            self._aim()
            if self._stops:
                self.target.clip(*self._stops, out=self.target)
            return self.simulator.jump(self.target)
        self._steer()
        return self.simulator.step(self._each_substep)

    def track(self) -> None:
        """A step towards `target` as it stands, without an action."""
        self._drive()
        self.simulator.step(self._each_substep)

    def read(self) -> np.ndarray:
        return laws.read_joints(self.law.target, self.target, self.simulator.state, self.joints)

    def _steer_by_own_law(self) -> None:
        self._aim()
        self._drive_by_own_law()

    def _drive_by_own_law(self) -> None:
        assert self.law.function is not None
        output = self.law.function(*self.read(), *self.gains) * self.joints["direction"]
        # Torque control of the output clips it and writes it.
        laws.drive(laws.TORQUE, np.ascontiguousarray(output), self.gains, self.simulator.state, self.joints)


def gain_table(gains: Mapping[str, Any], names: tuple[str, ...], joints: int) -> np.ndarray:
    """Gains as [name, joint]."""
    if set(gains) != set(names):
        raise InputError(f"this mode takes the gains {list(names)}, not {list(gains)}")
    table = np.empty((len(names), joints))
    for row, name in zip(table, names, strict=True):
        values = laws.for_each_joint(name, gains[name], joints)
        if not (np.isfinite(values) & (values >= 0)).all():
            raise InputError(f"{name} must be finite and not negative")
        row[:] = values
    return table
