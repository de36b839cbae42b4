"""Which point of a robot is its hand."""

import mujoco
import numpy as np

from actionscape.errors import InputError, unknown
from actionscape.tasks.anatomy import beyond, lineage, posed

#: A branch with more joints than this is a limb, and not a finger.
FINGER_JOINTS = 2


def find_hand(model: mujoco.MjModel, name: str | None, joints: np.ndarray, rest: np.ndarray) -> tuple[int, np.ndarray]:
    """A body, and a point in its frame. `joints` are all that could be driven."""
    sites, bodies = (
        [kind(i).name for i in range(count)] for kind, count in ((model.site, model.nsite), (model.body, model.nbody))
    )
    if name in sites:
        return int(model.site(name).bodyid[0]), model.site(name).pos
    if name in bodies:
        return model.body(name).id, np.zeros(3)
    if name:
        raise InputError(f"robot.hand: {unknown('site or body', name, filter(None, sites + bodies))}")
    wrist, data = _wrist(model, joints), posed(model, rest)
    carried = beyond(model, wrist)
    if len(own := np.flatnonzero(model.body_weldid[model.site_bodyid] == model.body_weldid[wrist])):
        site = own[np.linalg.norm(data.site_xpos[own] - data.xpos[wrist], axis=1).argmax()]
        return int(model.site_bodyid[site]), model.site_pos[site]
    centre = np.average(data.xipos[carried], axis=0, weights=model.body_mass[carried])
    return wrist, (centre - data.xpos[wrist]) @ data.xmat[wrist].reshape(3, 3)


def _wrist(model: mujoco.MjModel, joints: np.ndarray) -> int:
    """The last jointed body before the robot ends, or branches into fingers."""
    chains = [lineage(model, body) for body in model.jnt_bodyid[joints]]
    ends = [chain for chain in chains if not any(chain[0] in other[1:] for other in chains)]
    shared = [body for body in ends[0] if body in model.jnt_bodyid[joints] and all(body in chain for chain in ends)]
    beyond_them = (np.isin(model.jnt_bodyid[joints], list(set(chain) - set(shared))).sum() for chain in ends)
    if not shared or max(beyond_them) > FINGER_JOINTS:
        names = [model.site(site).name for site in range(model.nsite) if model.body_weldid[model.site_bodyid[site]]]
        choices = ", ".join(filter(None, names)) or ", ".join(model.body(chain[0]).name for chain in ends)
        raise InputError(f"it has several limbs, so set robot.hand to a site or a body, such as one of {choices}")
    return shared[0]
