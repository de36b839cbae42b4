"""Push a puck across the floor to a goal."""

import mujoco
import numpy as np

from actionscape import RobotTask


class Push(RobotTask):
    seconds = 3.0
    has_hand = has_floor = True

    def build(self, spec: mujoco.MjSpec) -> None:
        puck = spec.worldbody.add_body(name="puck", pos=[0.4, 0, 0.04])
        puck.add_freejoint(name="puck")
        puck.add_geom(type=mujoco.mjtGeom.mjGEOM_CYLINDER, size=[0.06, 0.04, 0], mass=0.2)

    def prepare(self) -> None:
        self.goal = np.zeros((self.copies, 2))

    def start(self, copies: np.ndarray, rng: np.random.Generator) -> None:
        self.joint("puck").qpos[copies, :2] += rng.uniform(-0.02, 0.02, (len(copies), 2))
        self.goal[copies] = rng.uniform([0.35, 0.2], [0.45, 0.25], (len(copies), 2))

    def observation(self) -> list[np.ndarray]:
        puck = self.body("puck").xpos
        return [self.position, self.velocity, puck - self.hand.xpos, self.goal - puck[:, :2]]

    def reward(self) -> np.ndarray:
        to_puck = np.linalg.norm(self.body("puck").xpos - self.hand.xpos, axis=1)
        return 1 - 0.8 * np.tanh(5 * self.gap()) - 0.2 * np.tanh(5 * to_puck)

    def end(self) -> np.ndarray:
        return self.gap() > 0.5

    def success(self) -> np.ndarray:
        return self.gap() < 0.05

    def gap(self) -> np.ndarray:
        return np.linalg.norm(self.goal - self.body("puck").xpos[:, :2], axis=1)
