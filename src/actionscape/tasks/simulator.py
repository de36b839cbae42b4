"""The one interface behind which every task runs."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, NamedTuple

import gymnasium
import numpy as np
from gymnasium import spaces


class Torques(NamedTuple):
    """Columns of a simulator's state that hold torques once clipped, each in a unit of its own, and their limits."""

    columns: np.ndarray
    low: np.ndarray
    high: np.ndarray


class Simulator(ABC):
    """Copies of one task, stepped together.

    The arrays are live, with a row for each copy: write controls into `state`, call `step`, and read the
    rest. A copy whose episode is over waits for the next `reset`.
    """

    #: The most copies worth stepping together. More would spill out of the CPU's cache.
    best_copies: int
    #: Whether every episode lasts exactly `horizon` steps.
    fixed_length: bool
    #: The attributes that, with `upstream`, hold all that a copy of the simulator needs to carry on.
    carried: tuple[str, ...] = ("state", "observation", "reward", "length", "terminated", "elapsed", "info")

    #: The first copy's environment, as its authors ship it.
    upstream: gymnasium.Env
    horizon: int
    #: Seconds between two actions of the policy. Known at the latest once `joints` has been called.
    timestep: float
    #: Positions, velocities and controls, at the columns that `joints` names.
    state: np.ndarray
    #: The upstream environment's action: a view of some columns of `state`.
    control: np.ndarray
    #: If set, and a law runs at each step of the physics, gets `state` as it was at one of them, at each in turn.
    glimpse: np.ndarray | None = None

    def __init__(self, copies: int, observation_space: spaces.Box, action_space: spaces.Space) -> None:
        self.copies = copies
        self.observation_space = observation_space
        self.action_space = action_space
        self.observation = np.zeros((copies, *observation_space.shape), np.float32)
        self.reward = np.zeros(copies)
        #: Steps taken in each copy's episode, once it is over.
        self.length = np.zeros(copies, np.int64)
        #: Whether an episode that is over ended by the task's own rule, and not by its time limit.
        self.terminated = np.zeros(copies, bool)
        #: Steps since the last reset.
        self.elapsed = 0
        #: What the upstream environment last reported besides, where there is one.
        self.info: dict[str, Any] = {}

    @abstractmethod
    def reset(
        self, seed: int | None, episodes: int = 1, repeats: int = 1, options: dict[str, Any] | None = None
    ) -> None:
        """Start `episodes * repeats` copies, of which copy `i` gets start `i % episodes`; the others idle.

        The first start is the upstream `reset(seed=seed, options=options)`. Without a seed, the last stream continues.
        """

    @abstractmethod
    def step(self, each_substep: Callable[[], None] | None = None) -> bool:
        """Advance the running copies, and tell whether any still runs.

        `each_substep` is called between two steps of the physics, and may change the controls.
        """

    @abstractmethod
    def diverged(self) -> np.ndarray:
        """For each copy, whether its physics has failed since the reset."""

    @abstractmethod
    def joints(self) -> np.ndarray:
        """`JOINT` records. Raises an `InputError` with the cause if the task has no torque-driven joints."""

    @abstractmethod
    def rig(self, copies: int) -> "Simulator":
        """The same joints on a test bench for gain tuning: base held in the air, nothing to touch."""

    def drive_joints(self, tracks: bool, each_substep: bool) -> np.ndarray:
        """`joints`, for a law that will write their controls. Raises an `InputError` if such a law cannot."""
        return self.joints()

    def pass_actions(self) -> None:  # noqa: B027
        """The task's own actions will be written to `control`. Raises an `InputError` if they would do nothing."""

    def torques(self) -> Torques | None:
        """Where the torques of each step are found from now on, if they can be known."""
        joints = self.joints()
        return Torques(joints["control"], joints["min_control"], joints["max_control"])

    def write_upstream(self) -> None:  # noqa: B027
        """Make `upstream` show the first copy's state, if it does not simulate that itself."""

    @abstractmethod
    def read_upstream(self) -> None:
        """Take over what a user has changed in `upstream`."""

    def render(self) -> Any:
        return self.upstream.render()

    def carry_on(self, carried: dict[str, Any]) -> None:
        """From the `carried` attributes of another simulator. Arrays are filled in place, since they have views."""
        for name, value in carried.items():
            if isinstance(own := getattr(self, name), np.ndarray) and isinstance(value, np.ndarray):
                own[...] = value
            else:
                setattr(self, name, value)

    def _take_glimpse(self, copies: int | slice, substep: int, substeps: int) -> None:
        if self.glimpse is not None and substep == self.elapsed % substeps:
            self.glimpse[copies] = self.state[copies]

    def place(self, positions: np.ndarray) -> None:
        """Put the joints of every copy at rest at these positions."""
        joints = self.joints()
        self.state[:, joints["position"]] = positions
        self.state[:, joints["velocity"]] = 0


def vector_space(space: spaces.Space) -> spaces.Box:
    """The space of an observation once it is flattened to float32."""
    flat = spaces.flatten_space(space)
    assert isinstance(flat, spaces.Box)
    with np.errstate(over="ignore"):
        return spaces.Box(flat.low.astype(np.float32), flat.high.astype(np.float32))
