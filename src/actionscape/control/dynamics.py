"""What a law may know of a robot beyond its joints' positions and velocities."""

from typing import Any

import numpy as np

from actionscape.errors import InputError
from actionscape.tasks.anatomy import couplings, lineage
from actionscape.tasks.physics import MujocoBatch


class Dynamics:
    """Each has a row for each copy, is over the compared joints, and is of the present step of the physics."""

    def __init__(self, simulator: Any, mode: str) -> None:
        if not isinstance(simulator, MujocoBatch) or simulator.robot().own_gains is None:
            raise InputError(f"mode {mode} needs a task with the key robot")
        self._simulator, robot, batch = simulator, simulator.robot(), simulator.batch
        model = robot.model
        if any(np.isin(pair, robot.joint_ids).any() for *pair, _ in couplings(model)):
            raise InputError(f"mode {mode} needs joints that move freely, but an equality couples a compared one")
        self._dofs = dofs = model.jnt_dofadr[robot.joint_ids]
        self._cdof, self._centres, self._sites, self._inertia, self._bias, self._compensated = map(
            batch.bind, ("cdof", "subtree_com", "site_xpos", "M", "qfrc_bias", "qfrc_gravcomp")
        )
        # Where each entry of the dense matrix lies in MuJoCo's sparse lower triangle.
        entries = np.full((model.nv, model.nv), -1)
        rows = np.repeat(np.arange(model.nv), model.M_rownnz)
        entries[rows, model.M_colind] = entries[model.M_colind, rows] = np.arange(len(rows))
        self._entries = entries[np.ix_(dofs, dofs)]
        if robot.hand is not None:
            body = model.site_bodyid[robot.hand]
            self._root, self._moves_hand = (
                model.body_rootid[body],
                np.isin(model.dof_bodyid[dofs], lineage(model, body)),
            )
        simulator.refresh()

    @property
    def hand(self) -> np.ndarray:
        """[copy, 3], in the world's frame."""
        return self._sites[:, self._simulator.hand_site()]

    @property
    def jacobian(self) -> np.ndarray:
        """Of the hand's position, as [copy, 3, joint]."""
        lever, motion = self.hand - self._centres[:, self._root], self._cdof[:, self._dofs]
        x, y, z = lever.T[..., None]
        wx, wy, wz, vx, vy, vz = np.moveaxis(motion, -1, 0) * self._moves_hand
        return np.stack([vx + wy * z - wz * y, vy + wz * x - wx * z, vz + wx * y - wy * x], axis=1)

    @property
    def inertia(self) -> np.ndarray:
        """[copy, joint, joint]"""
        return self._inertia[:, self._entries] * (self._entries >= 0)

    @property
    def bias(self) -> np.ndarray:
        """The torques of gravity and of the motion itself, less what gravity compensation supplies."""
        return (self._bias - self._compensated)[:, self._dofs]
