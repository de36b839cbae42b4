"""Follow a random velocity command without falling."""

import numpy as np

from actionscape.errors import InputError
from actionscape.tasks.anatomy import free_base, nearby_pose, posed
from actionscape.tasks.robots.feet import alternating, find_feet
from actionscape.tasks.robots.task import RobotTask

#: What a fall costs, at any rate of the policy.
FALL = 10.0


class Walk(RobotTask):
    seconds = 10.0
    coarsest_timestep = 0.005
    has_floor = True
    #: The fastest command forwards or back, in m/s, for a robot whose base is at least 0.28 m high; half that sideways.
    speed = 1.0
    #: The fastest turn, in rad/s.
    turn = 1.0
    #: The share of the reward that goes to stepping in time, and the weight of the smoothness terms.
    gait = 0.3
    smoothness = 1.0

    def prepare(self) -> None:
        if (joint := free_base(self.model, self.joint_ids)) is None:
            raise InputError("walk needs a robot with a free joint at its base; for a fixed base, use reach")
        self._base, self._trunk = self.joint(joint), self.body(int(self.model.jnt_bodyid[joint]))
        data = posed(self.model, self.rest_qpos)
        #: Turns the base's frame into the one that is upright at rest, with x forwards.
        self._upright = data.xmat[self.model.jnt_bodyid[joint]].reshape(3, 3).T.copy()
        self._height = float(data.joint(joint).qpos[2] - self.ground)
        if min(self.speed, self.turn) < 0:
            raise InputError("kwargs.speed and kwargs.turn cannot be negative")
        # What is never commanded must stay near 0, on the default's scale.
        speed = (self.speed or Walk.speed) * min(1, np.sqrt(self._height / 0.28))
        self.scale = np.array([speed, speed, self.turn or Walk.turn])
        self._largest = np.sign([self.speed, self.speed, self.turn]) * [1, 0.5, 1]
        self._feet, self._soles = find_feet(self.model, data, self._trunk.id, self.ground + 0.25 * self._height)
        self._sides = alternating(data.xpos[self._feet])
        self._soles_at_rest = self._sole_heights()[0]
        #: In rad/s, that of a pendulum as long as the robot is high, times pi.
        self._cadence = np.pi * np.sqrt(9.81 / self._height)
        self.command, self._travelled = np.zeros((2, self.copies, 3))
        self._steps, self._last_velocity = np.zeros(self.copies), self.velocity

    def start(self, copies: np.ndarray, rng: np.random.Generator) -> None:
        self.command[copies] = rng.uniform(-1, 1, (len(copies), 3)) * self._largest
        self.qpos[copies] = [nearby_pose(self.model, self.joint_ids, self.rest_qpos, 0.05, rng) for _ in copies]
        self._base.qpos[copies, 2] += 0.03 * self._height
        self._travelled[copies] = self._steps[copies] = self._last_velocity[copies] = 0

    def observation(self) -> list[np.ndarray]:
        linear, angular, up, height = self._motion()
        # Scaled so that what the policy must answer to stands out.
        phase, state = self._phase(), [linear, angular / 4, up[:, :2], height - 1]
        return [
            3 * self.command,
            2 * np.sin(phase),
            2 * np.cos(phase),
            *state,
            self.position - self.rest,
            self.velocity / 20,
        ]

    def reward(self) -> np.ndarray:
        (linear, angular, up, height), velocity = self._motion(), self.velocity
        moving = np.column_stack([linear[:, :2], angular[:, 2]]) / self.scale
        acceleration, self._last_velocity = (velocity - self._last_velocity) / self.dt, velocity
        self._travelled += moving
        self._steps += 1
        error = (moving - self.command) ** 2
        following = (2 * np.exp(-4 * error[:, :2].sum(axis=1)) + np.exp(-4 * error[:, 2])) / 3
        roughness = (
            0.5 * (linear[:, 2] / self.scale[0]) ** 2
            + 0.02 * (angular[:, :2] ** 2).sum(axis=1)
            + 2 * (up[:, :2] ** 2).sum(axis=1)
            + 2 * (height - 1) ** 2
            + 0.5 * ((self.position - self.rest) ** 2).mean(axis=1)
            + 0.5 * ((self.torque / self.torque_limit) ** 2).mean(axis=1)
            + 5e-6 * (acceleration**2).mean(axis=1)
        )
        # Each foot should rise in its half of the cycle, by a fifth of the base's height.
        lift = np.maximum(np.sin(self._phase())[:, None] * self._sides, 0)
        missed = ((self._sole_heights() - self._soles_at_rest) / (0.2 * self._height) - lift) ** 2
        stepping = np.exp(-3 * missed.sum(axis=1) / max(len(self._feet), 1))
        merit = (1 - self.gait) * following + self.gait * stepping
        return merit * np.exp(-self.smoothness * roughness) - FALL * self.end() / (self.dt * self.policy_hz)

    def end(self) -> np.ndarray:
        up, height = self._motion()[2:]
        return (up[:, 2] < 0.5) | (height < 0.4)

    def success(self) -> np.ndarray:
        error = self._travelled / np.maximum(self._steps, 1)[:, None] - self.command
        return ~self.end() & (np.linalg.norm(error[:, :2], axis=1) < 0.2) & (np.abs(error[:, 2]) < 0.2)

    def _phase(self) -> np.ndarray:
        return self._cadence * self.dt * self._steps

    def _sole_heights(self) -> np.ndarray:
        """[copy, foot]"""
        positions, frames = self.field("xpos")[:, self._feet], self.field("xmat")[:, self._feet]
        return positions[..., 2] + (frames[..., 6:] * self._soles).sum(axis=-1)

    def _motion(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """The base's two velocities and the world's up, in its upright frame; its height over that at rest."""
        frame, qvel = self._trunk.xmat.reshape(-1, 3, 3) @ self._upright, self._base.qvel
        height = (self._base.qpos[:, 2] - self.ground) / self._height
        return (qvel[:, None, :3] @ frame)[:, 0], qvel[:, 3:] @ self._upright, frame[:, 2], height
