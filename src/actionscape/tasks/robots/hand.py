"""Which point of a robot is its hand."""

import re

import mujoco
import numpy as np

from actionscape.errors import InputError, unknown
from actionscape.tasks.anatomy import actuators_of, beyond, couplings, lineage, posed

#: A branch with more joints than this is a limb, and not a finger.
FINGER_JOINTS = 2
_FINGER = re.compile("finger|jaw|grip|claw|thumb|knuckle", re.IGNORECASE)
_TOOL = re.compile("tcp|tool|tip|hand|grip|grasp|pinch|attach|flange|effector|^ee|_ee", re.IGNORECASE)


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
    coupled = [joint for *pair, _ in couplings(model) if np.isin(pair, joints).any() for joint in pair]
    moving = np.union1d(joints, coupled).astype(int)
    arm = [joint for joint in moving if not _is_finger(model, joint)]
    wrist, data = _wrist(model, np.array(arm) if arm else moving), posed(model, rest)
    carried = beyond(model, wrist)
    if len(own := np.flatnonzero(model.body_weldid[model.site_bodyid] == model.body_weldid[wrist])):
        site = own[np.linalg.norm(data.site_xpos[own] - data.xpos[wrist], axis=1).argmax()]
        return int(model.site_bodyid[site]), model.site_pos[site]
    centre = np.average(data.xipos[carried], axis=0, weights=model.body_mass[carried])
    return wrist, (centre - data.xpos[wrist]) @ data.xmat[wrist].reshape(3, 3)


def joints_that_move(model: mujoco.MjModel, body: int, joints: np.ndarray) -> np.ndarray:
    """Those of `joints` between the world and the body, or coupled to one there that is not itself driven."""
    chain = np.flatnonzero(np.isin(model.jnt_bodyid, lineage(model, body)))
    undriven = np.setdiff1d(chain, joints)
    coupled = [joint for *pair, _ in couplings(model) if np.isin(pair, undriven).any() for joint in pair]
    return joints[np.isin(joints, [*chain, *coupled])]


def _is_finger(model: mujoco.MjModel, joint: int) -> bool:
    """At the end of its limb, and named so; or mirroring another branch; or a bare link beside a tool's site."""
    body, above = model.jnt_bodyid[joint], model.body_weldid[model.body_parentid[model.jnt_bodyid[joint]]]
    carried = beyond(model, body)
    names = [model.joint(joint).name, *(model.actuator(one).name for one in actuators_of(model, joint))]
    others = [model.jnt_bodyid[other] for *pair, _ in couplings(model) if joint in pair for other in pair]
    is_mirrored = any(not carried[other] and other not in lineage(model, body) for other in others)
    has_tool = any(
        _TOOL.search(model.site(site).name) for site in np.flatnonzero(model.body_weldid[model.site_bodyid] == above)
    )
    is_bare = not carried[model.site_bodyid].any() and carried[model.jnt_bodyid].sum() == 1
    return carried[model.jnt_bodyid].sum() <= FINGER_JOINTS and (
        any(map(_FINGER.search, names)) or is_mirrored or (has_tool and is_bare)
    )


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
