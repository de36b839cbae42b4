"""The one interface behind which every task runs."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import gymnasium
import numpy as np
from gymnasium import spaces

from actionscape.errors import InputError

if TYPE_CHECKING:
    from actionscape.tasks.registry import Task
    from actionscape.tasks.robot import Robot

#: The longest episode of an environment that states no time limit.
LONGEST_EPISODE = 100_000


class Torques(NamedTuple):
    """Columns of a simulator's state that hold torques once clipped, each in a unit of its own, and their limits."""

    columns: np.ndarray
    low: np.ndarray
    high: np.ndarray


class Simulator(ABC):
    """Copies of one task, stepped together.

    The arrays are live, with a row for each copy: write controls into `state`, call `step`, and read the
    rest. A copy whose episode is `over` waits for a `restart`, or for the next `reset`.
    """

    #: The most copies worth stepping together. More would spill out of the CPU's cache.
    best_copies: int
    #: Whether every episode lasts exactly `horizon` steps.
    fixed_length: bool
    #: The attributes that, with `upstream`, hold all that a copy of the simulator needs to carry on.
    carried: tuple[str, ...] = (
        *("state", "observation", "reward", "length", "terminated", "over"),
        *("elapsed", "info", "_started"),
    )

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
    _repeats = 1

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
        self.over = np.ones(copies, bool)
        #: Steps since the last reset, and for each copy how many of them came before its episode.
        self.elapsed, self._started = 0, np.zeros(copies, np.int64)
        self._running = np.zeros(0, np.int32)
        #: Is told of the copies that have just started an episode.
        self.on_start: Callable[[np.ndarray], None] = lambda copies: None
        #: What the upstream environment last reported besides, where there is one.
        self.info: dict[str, Any] = {}

    @classmethod
    @abstractmethod
    def of(cls, task: "Task", copies: int, make: Callable[[], gymnasium.Env]) -> "Simulator":
        """`make` builds one upstream environment."""

    def reset(
        self, seed: int | None, episodes: int = 1, repeats: int = 1, options: dict[str, Any] | None = None
    ) -> None:
        """Start `episodes * repeats` copies, of which copy `i` gets start `i % episodes`; the others idle.

        The first start is the upstream `reset(seed=seed, options=options)`. Without a seed, the last stream continues.
        """
        copies = np.arange(episodes * repeats, dtype=np.int32)
        self.elapsed, self.over[:] = 0, True
        self._start(copies, seed, episodes, options)
        self._note_start(copies)

    def restart(self, copies: np.ndarray) -> None:
        """Start new episodes in these copies, while the others carry on."""
        copies = np.asarray(copies, np.int32)
        self._start(copies, None, len(copies), None)
        self._note_start(copies)

    @abstractmethod
    def _start(self, copies: np.ndarray, seed: int | None, episodes: int, options: dict[str, Any] | None) -> None:
        """Give these copies that many different starts, in turn, and fill in their observations."""

    def _note_start(self, copies: np.ndarray) -> None:
        self._started[copies], self.over[copies], self.terminated[copies] = self.elapsed, False, False
        self._note_running()
        self.on_start(copies)

    def _note_end(self, copies: np.ndarray | int, terminated: np.ndarray | bool) -> None:
        self.over[copies], self.terminated[copies] = True, terminated
        self.length[copies] = self.elapsed - self._started[copies]
        self._note_running()

    def _note_running(self) -> None:
        self._running = np.flatnonzero(~self.over).astype(np.int32)
        #: When the oldest running episode reaches the time limit.
        self._next_limit = int(self._started[self._running].min(initial=self.elapsed)) + self.horizon

    @abstractmethod
    def step(self, each_substep: Callable[[], None] | None = None) -> bool:
        """Advance the running copies, and tell whether any still runs.

        `each_substep` is called between two steps of the physics, and may change the controls.
        """

    @abstractmethod
    def diverged(self) -> np.ndarray:
        """For each copy, whether its physics has failed in its episode."""

    @abstractmethod
    def joints(self) -> np.ndarray:
        """`JOINT` records. Raises an `InputError` with the cause if the task has no torque-driven joints."""

    @abstractmethod
    def rig(self, copies: int) -> "Simulator":
        """The same joints on a test bench for gain tuning: base held in the air, nothing to touch."""

    def drive_joints(self, tracks: bool, each_substep: bool) -> np.ndarray:
        """`joints`, for a law that will write their controls. Raises an `InputError` if such a law cannot."""
        return self.joints()

    def robot(self) -> "Robot":
        """Raises an `InputError` if it has no MuJoCo model with joints to drive."""
        raise InputError("it has no MuJoCo model")

    def set_servos(self, gains: np.ndarray) -> bool:
        """Whether MuJoCo from now on adds `-kp * position - kd * velocity` to each control, and clips only the sum.

        `gains` is [kp and kd, copy, joint].
        """
        return False

    def set_rate(self, hz: float) -> None:
        """From now on, an action lasts for several of the task's own steps, whose rewards add up."""
        self._repeats = whole_multiple(hz, self.timestep)
        self.timestep, self.horizon = self.timestep * self._repeats, -(-self.horizon // self._repeats)

    def call_at(self, seconds: float, function: Callable[[], None]) -> None:
        """In each step, this long after its start."""
        raise InputError(f"on this task a delay must be a whole number of actions, each of {self.timestep:g} s")

    def compensate_gravity(self) -> None:
        raise InputError("gravity_compensation needs a task with the key robot")

    def farthest_steps(self) -> np.ndarray | float:
        """For each joint, the most that one `limit` for all of them may mean."""
        return np.inf

    def succeeded(self) -> np.ndarray | None:
        """For each copy whose episode has just ended, whether it was a success, if the task says so."""
        return None

    def applied(self) -> np.ndarray:
        """The controls [copy, joint] that last drove the joints."""
        return self.state[:, self.joints()["control"]]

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
        """From the `carried` attributes of another simulator."""
        take_over(self, carried)
        self._note_running()

    def _take_glimpse(self, copies: int | slice, substep: int, substeps: int) -> None:
        if self.glimpse is not None and substep == self.elapsed % substeps:
            self.glimpse[copies] = self.state[copies]

    def place(self, positions: np.ndarray) -> None:
        """Put the joints of every copy at rest at these positions."""
        joints = self.joints()
        self.state[:, joints["position"]] = positions
        self.state[:, joints["velocity"]] = 0


def whole_multiple(hz: float, timestep: float) -> int:
    """How many steps of this length an action lasts."""
    count = max(1, round(1 / (hz * timestep)))
    if abs(count * timestep * hz - 1) > 1e-3:
        near = " or ".join(
            f"{1 / (n * timestep):.5g}" for n in dict.fromkeys(max(1, int(1 / (hz * timestep)) + k) for k in (0, 1))
        )
        raise InputError(f"policy_hz: an action must last a whole number of steps of {timestep:g} s; use {near}")
    return count


def take_over(owner: object, attributes: dict[str, Any]) -> None:
    """Arrays are filled in place, since they have views."""
    for name, value in attributes.items():
        if isinstance(own := getattr(owner, name, None), np.ndarray) and own.shape == np.shape(value):
            own[...] = value
        else:
            setattr(owner, name, value.copy() if isinstance(value, np.ndarray) else value)


def vector_space(space: spaces.Space) -> spaces.Box:
    """The space of an observation once it is flattened to float32."""
    flat = spaces.flatten_space(space)
    assert isinstance(flat, spaces.Box)
    with np.errstate(over="ignore"):
        return spaces.Box(flat.low.astype(np.float32), flat.high.astype(np.float32))
