"""What a robot stands on."""

import copy

import mujoco
import numpy as np

from actionscape.errors import InputError
from actionscape.tasks.anatomy import is_solid, posed

_PLANE, _HEIGHT_FIELD = mujoco.mjtGeom.mjGEOM_PLANE.value, mujoco.mjtGeom.mjGEOM_HFIELD.value


def add_floor(spec: mujoco.MjSpec) -> None:
    # It touches whatever has a bit in either mask.
    masks = {"contype": 2**31 - 1, "conaffinity": 2**31 - 1}
    spec.worldbody.add_geom(name="actionscape/floor", type=_PLANE, size=[0, 0, 1], **masks)


def has_ground(model: mujoco.MjModel, rest: np.ndarray, base: int | None) -> bool:
    """Under a floating robot; anywhere around a fixed one."""
    if base is not None:
        return _beneath(model, rest, base) is not None
    is_level = np.isin(model.geom_type, [_PLANE, _HEIGHT_FIELD]) & (posed(model, rest).geom_xmat[:, 8] > 0.9)
    return bool((is_level & is_solid(model)).any())


def set_down(model: mujoco.MjModel, rest: np.ndarray, base: int) -> float:
    """Lower or raise the pose until it touches the ground, and tell that ground's height."""
    own = np.flatnonzero(is_solid(model) & (model.body_rootid[model.geom_bodyid] == model.jnt_bodyid[base]))
    if not (len(own) and (found := _beneath(model, rest, base))):
        raise InputError("none of its shapes collides, so it cannot stand on a floor")
    (shape, height), at, data = found, model.jnt_qposadr[base], posed(model, rest)
    # On a height field the pose's own height stands.
    if model.geom_type[shape] != _HEIGHT_FIELD:
        rest[at + 2] = (
            height
            + (np.linalg.norm(data.geom_xpos[own] - rest[at : at + 3], axis=1) + model.geom_rbound[own]).max()
            + 0.01
        )
        data = posed(model, rest)
        rest[at + 2] -= min(mujoco.mj_geomDistance(model, data, shape, one, 1e3, None) for one in own)
    return height


def _beneath(model: mujoco.MjModel, rest: np.ndarray, base: int) -> tuple[int, float] | None:
    """The fixed shape under the base, or else the one that the base is sunk into, and the height of its top."""
    data, at, down = posed(model, rest), model.jnt_qposadr[base], np.array([0.0, 0, -1])
    # Rays pick shapes by group, and miss those that are transparent.
    shown = copy.copy(model)
    shown.geom_group[:], shown.geom_matid[:], shown.geom_rgba[:] = (
        is_solid(model) & (model.body_weldid[model.geom_bodyid] == 0),
        -1,
        1,
    )
    shape = np.zeros(1, np.int32)
    for above in (0, 1e3):
        start = rest[at : at + 3] - above * down
        distance = mujoco.mj_ray(shown, data, start, down, np.eye(1, 6, 1, np.uint8)[0], True, -1, shape)
        if distance >= 0:
            return int(shape[0]), round(float(start[2] - distance), 9)
    return None
