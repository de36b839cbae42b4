"""The public base of tasks for any robot."""

from typing import Any

import mujoco
import numpy as np


class RobotTask:
    """Many copies of a task at once: write `start`, `observation`, `reward` and, if episodes can end early, `end`.

    Every array has a row for each copy. Arrays that you set on `self` are the task's state, and a config's `kwargs`
    replace the numbers that the class defines.
    """

    #: An episode's length, and the actions in each second.
    seconds = 5.0
    policy_hz = 50.0
    #: Up to which the model's own timestep is coarsened, by at most 2.5 times, unless `robot.timestep` is set.
    coarsest_timestep = 0.0
    #: Whether it needs the robot's hand, so that only the joints that move it are compared; whether it needs a floor.
    has_hand = False
    has_floor = False

    copies: int
    model: mujoco.MjModel
    #: The time between two actions.
    dt: float
    #: Of the compared joints: their ids, their rest positions, and their largest torques.
    joint_ids: np.ndarray
    rest: np.ndarray
    torque_limit: np.ndarray
    #: The whole `qpos` in which each episode starts.
    rest_qpos: np.ndarray
    #: The height of what a floating robot stands on.
    ground: float
    _simulator: Any

    def build(self, spec: mujoco.MjSpec) -> None:
        """Add objects, sites or sensors to the scene, before it is compiled."""

    def prepare(self) -> None:
        """Create the task's own arrays, once."""

    def start(self, copies: np.ndarray, rng: np.random.Generator) -> None:
        """Change these copies, which are at rest, into their starts. Draw all of an episode's chance here."""

    def observation(self) -> list[np.ndarray]:
        """Parts that are [copy] or [copy, n]."""
        raise NotImplementedError

    def reward(self) -> np.ndarray:
        """Is called once after each step, before the other three."""
        raise NotImplementedError

    def end(self) -> np.ndarray:
        return np.zeros(self.copies, bool)

    def success(self) -> np.ndarray | None:
        """Whether an episode that stops now has succeeded."""
        return None

    @property
    def position(self) -> np.ndarray:
        """Of the compared joints, as the next two. It is a copy: to move a joint, write to `qpos` or `joint`."""
        return self._simulator.state[:, self._simulator.records["position"]]

    @property
    def velocity(self) -> np.ndarray:
        return self._simulator.state[:, self._simulator.records["velocity"]]

    @property
    def torque(self) -> np.ndarray:
        """In the last step of the physics."""
        return self._simulator.applied()

    @property
    def qpos(self) -> np.ndarray:
        return self._simulator.batch.qpos

    @property
    def hand(self) -> Any:
        return self.site(self._simulator.hand_site())

    def joint(self, name: str | int) -> Any:
        """As in `MjData`: `qpos` and `qvel` can be written. `body`, `site` and `sensor` are for reading."""
        return self._simulator.view("joint", name)

    def body(self, name: str | int) -> Any:
        return self._simulator.view("body", name)

    def site(self, name: str | int) -> Any:
        return self._simulator.view("site", name)

    def sensor(self, name: str | int) -> Any:
        return self._simulator.view("sensor", name)

    def field(self, name: str) -> np.ndarray:
        """A whole array of `MjData`, such as `xpos`."""
        return getattr(self._simulator.fields, name)
