"""A walker's feet, and which of them step together."""

import mujoco
import numpy as np

from actionscape.tasks.anatomy import beyond, is_solid


def find_feet(model: mujoco.MjModel, data: mujoco.MjData, base: int, below: float) -> tuple[np.ndarray, np.ndarray]:
    """At rest: the last jointed bodies that reach lower than `below`, and each one's lowest point in its own frame."""
    jointed = [body for body in np.unique(model.jnt_bodyid) if body != base and model.body_rootid[body] == base]
    bodies, points = [], []
    for body in (body for body in jointed if beyond(model, body)[jointed].sum() == 1):
        shapes = np.flatnonzero(is_solid(model) & beyond(model, body)[model.geom_bodyid])
        # The middles of the faces of each shape's bounding box.
        offsets = model.geom_aabb[shapes, None, :3] + np.r_[np.eye(3), -np.eye(3)] * model.geom_aabb[shapes, None, 3:]
        faces = (data.geom_xpos[shapes, None] + offsets @ data.geom_xmat[shapes].reshape(-1, 3, 3).mT).reshape(-1, 3)
        if len(faces) and (lowest := faces[faces[:, 2].argmin()])[2] < below:
            bodies.append(body)
            points.append((lowest - data.xpos[body]) @ data.xmat[body].reshape(3, 3))
    return np.array(bodies, int), np.reshape(points, (-1, 3))


def alternating(positions: np.ndarray) -> np.ndarray:
    """1 or -1 for each foot, unlike its neighbours along and across: a walk on two, a trot on four, tripods on six."""
    is_left = positions[:, 1] > positions[:, 1].sum() / max(len(positions), 1)
    in_front = (is_left == is_left[:, None]) & (positions[:, 0] > positions[:, None, 0])
    return 1 - 2 * ((in_front.sum(axis=1) + is_left) % 2)
