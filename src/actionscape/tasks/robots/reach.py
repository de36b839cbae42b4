"""Bring the hand to a random target that it can reach."""

import mujoco
import numpy as np

from actionscape.errors import InputError
from actionscape.tasks.anatomy import beyond, free_base, nearby_pose, posed
from actionscape.tasks.robots.task import RobotTask

TRIES = 100


class Reach(RobotTask):
    seconds = 2.0
    has_hand = True
    #: A target is where the hand lies in a pose within this many rad of rest.
    spread = 0.7
    #: The distance that counts as success, in m, for an arm at least 0.8 m long.
    tolerance = 0.05

    def prepare(self) -> None:
        if free_base(self.model, self.joint_ids) is not None:
            raise InputError("reach needs a robot with a fixed base; for one with a free joint, use walk")
        self._refuse_closed_chains()
        self._data = data = posed(self.model, self.rest_qpos)
        self._origin, self._touching = self.hand.xpos[0].copy(), self._contacts()
        chain = np.vstack([data.xanchor[np.sort(self.joint_ids)], self._origin])
        slides = np.ptp(self.model.jnt_range, axis=1) * (self.model.jnt_type == mujoco.mjtJoint.mjJNT_SLIDE.value)
        self._size = float(
            min(np.linalg.norm(np.diff(chain, axis=0), axis=1).sum() + slides[self.joint_ids].sum(), 0.8) / 0.8
        )
        self.target, self._last_velocity = np.zeros((self.copies, 3)), self.velocity
        targets = np.array([self._draw_target(np.random.default_rng(seed)) for seed in range(20)])
        if np.median(np.linalg.norm(targets - self._origin, axis=1)) <= self.tolerance * self._size:
            raise InputError("its joints hardly move its hand; set robot.hand, or a larger kwargs.spread")

    def start(self, copies: np.ndarray, rng: np.random.Generator) -> None:
        for copy in copies:
            self.qpos[copy] = nearby_pose(self.model, self.joint_ids, self.rest_qpos, 0.05, rng)
            self.target[copy] = self._draw_target(rng)
        self._last_velocity[copies] = 0

    def observation(self) -> list[np.ndarray]:
        error = self.target - self.hand.xpos
        return [
            self.position - self.rest,
            self.velocity,
            self.target - self._origin,
            error,
            np.tanh(10 * error / self._size),
        ]

    def reward(self) -> np.ndarray:
        distance, velocity = self._distance() / self._size, self.velocity
        acceleration, self._last_velocity = (velocity - self._last_velocity) / self.dt, velocity
        nearness = 1 - (np.tanh(distance / 0.5) + np.tanh(distance / 0.1)) / 2
        return nearness * np.exp(-0.02 * (velocity**2).mean(axis=1) - 2e-5 * (acceleration**2).mean(axis=1))

    def success(self) -> np.ndarray:
        return self._distance() < self.tolerance * self._size

    def _refuse_closed_chains(self) -> None:
        """Targets come from poses of the open chain, which such a robot could not take."""
        model, kinds = self.model, (mujoco.mjtEq.mjEQ_CONNECT.value, mujoco.mjtEq.mjEQ_WELD.value)
        for number in np.flatnonzero(np.isin(model.eq_type, kinds) & model.eq_active0.astype(bool)):
            ends = [model.eq_obj1id[number], model.eq_obj2id[number]]
            bodies = model.site_bodyid[ends] if model.eq_objtype[number] == mujoco.mjtObj.mjOBJ_SITE.value else ends
            if any(beyond(model, body)[bodies].sum() == 1 for body in model.jnt_bodyid[self.joint_ids]):
                raise InputError("its arm is a closed chain, for which reach cannot draw targets; write a RobotTask")

    def _distance(self) -> np.ndarray:
        return np.linalg.norm(self.target - self.hand.xpos, axis=1)

    def _draw_target(self, rng: np.random.Generator) -> np.ndarray:
        """From a pose in which the robot touches nothing that it does not touch at rest."""
        for _ in range(TRIES):
            self._data.qpos[:] = nearby_pose(self.model, self.joint_ids, self.rest_qpos, self.spread, rng)
            mujoco.mj_kinematics(self.model, self._data)
            mujoco.mj_collision(self.model, self._data)
            if self._contacts() <= self._touching:
                return self._data.site_xpos[self.hand.id].copy()
        raise InputError(f"it collides in each of {TRIES} poses around its rest pose; set robot.pose")

    def _contacts(self) -> set[tuple[int, ...]]:
        return set(map(tuple, np.sort(self.model.geom_bodyid[self._data.contact.geom]).tolist()))
