"""Measuring what joint control must know of an environment, which leaves to its `step` how an action becomes `ctrl`."""

import copy
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import gymnasium
import mujoco
import numpy as np
from gymnasium import spaces

from actionscape.errors import InputError
from actionscape.tasks.actuators import check_motors, force_limits, named, without_range
from actionscape.tasks.handle import MujocoHandle, find_mujoco
from actionscape.tasks.joints import NO_BOUND
from actionscape.tasks.robot import Robot, Wiring
from actionscape.tasks.servos import Servos
from actionscape.tasks.substeps import Interceptor

STARTS = 16
#: The nudge that shows which motor an action drives, as a share of half its range.
NUDGE = 1 / 16
#: Shares of the actions' range within which the measured line is then checked.
AMPLITUDES = (1, 1, 1, 1, 0.5, 0.5, 0.1, 0.02)
#: The largest departure from that line, as a share of the range of `ctrl`.
TOLERANCE = 1e-4


class Response(NamedTuple):
    #: [step of the physics, motor]
    ctrl: np.ndarray
    substeps: int
    #: Whether each of them was intercepted.
    seen: bool
    ended: bool


def survey(env: gymnasium.Env) -> Robot:
    """Resets and steps the environment, which should be a spare one. Raises an `InputError` if it is no robot."""
    space = env.action_space
    if not isinstance(space, spaces.Box):
        raise InputError(f"its action space is {space}, not a vector of torques")
    handle = _started(env, 0)
    if isinstance(env, Servos):
        return _with_servos(env)
    model = copy.copy(handle.model)
    check_motors(model)
    if space.shape != (model.nactuator,):
        raise InputError(f"its action space {space} is not one torque for each of {model.nactuator} motors")
    rest = _rest_pose(env, model)

    bounds = _action_bounds(space, model)
    actions = _probes(bounds).astype(space.dtype)
    # Twice, from other starts and after other actions.
    responses = _respond(env, actions, 0) + _respond(env, actions[::-1], 1)[::-1]
    wiring = _fit(model, actions.astype(float), _steady_ctrl(model, responses), bounds)

    return _robot(model, wiring, rest, responses)


def _with_servos(env: Servos) -> Robot:
    model = env.model_with_motors()
    responses = _respond(env, np.zeros((len(AMPLITUDES), model.nactuator)), 0)
    robot = _robot(model, Wiring.direct(env.action_space), _rest_pose(env, model), responses)
    return replace(robot, own_gains=env.own_gains)


def _robot(model: mujoco.MjModel, wiring: Wiring, rest: np.ndarray, responses: list[Response]) -> Robot:
    # An action repeat may stop early where an episode ends.
    counts = {one.substeps for one in responses if not one.ended} or {max(one.substeps for one in responses)}
    if not max(counts):
        raise InputError("its step does not advance the MuJoCo model that it holds")
    to_tracking = to_substeps = None
    if len(counts) > 1:
        to_tracking = f"an action lasts from {min(counts)} to {max(counts)} steps of the physics"
    joints, motors = np.unique(model.actuator_trnid[:, 0], return_counts=True)
    for joint in joints[motors > 1]:
        to_tracking = (
            f"several motors drive its joint {model.joint(joint).name or int(joint)!r}, each to its own target"
        )
    if not all(one.seen for one in responses):
        to_substeps = "it steps the physics where rate: physics cannot follow; call mujoco.mj_step by that name"
    return Robot(model, max(counts), wiring, rest, to_tracking, to_substeps)


def _started(env: gymnasium.Env, seed: int) -> MujocoHandle:
    env.reset(seed=seed)
    if not (handle := find_mujoco(env)):
        raise InputError("it has no MuJoCo model in which to find joints")
    return handle


def _rest_pose(env: gymnasium.Env, model: mujoco.MjModel) -> np.ndarray:
    """The named pose around which episodes start. A joint that starts elsewhere rests at its median start."""
    driven, starts = model.jnt_qposadr[model.actuator_trnid[:, 0]], []
    for seed in range(STARTS):
        handle = _started(env, seed)
        now = handle.model
        is_same = now.nactuator == model.nactuator
        if not (is_same and (isinstance(env, Servos) or np.allclose(_ctrl_limits(now), _ctrl_limits(model)))):
            raise InputError("its motors or their limits change from one episode to the next")
        starts.append(handle.data.qpos[now.jnt_qposadr[now.actuator_trnid[:, 0]]])
    ids = model.actuator_trnid[:, 0]
    wraps = (model.jnt_type[ids] == mujoco.mjtJoint.mjJNT_HINGE.value) & ~model.jnt_limited[ids].astype(bool)
    mean_angle = np.angle(np.exp(1j * np.array(starts)).mean(axis=0))

    def unwrapped(positions: np.ndarray) -> np.ndarray:
        """At the turn nearest to where episodes start."""
        return positions - wraps * 2 * np.pi * np.round((positions - mean_angle) / (2 * np.pi))

    low, typical, high = np.quantile(unwrapped(np.array(starts)), [0, 0.5, 1], axis=0)
    stated = [getattr(env.unwrapped, "init_qpos", ()), *model.key_qpos, model.qpos0]
    poses = [np.array(pose, float) for pose in stated if np.shape(pose) == (model.nq,)]
    rest = min(poses, key=lambda pose: float(np.linalg.norm(unwrapped(pose[driven]) - typical)))
    # A few starts fall short of the ends of their range.
    is_among_starts = np.abs(unwrapped(rest[driven]) - (low + high) / 2) <= 0.65 * (high - low)
    rest[driven] = np.where(is_among_starts, rest[driven], typical)
    return rest


def _ctrl_limits(model: mujoco.MjModel) -> np.ndarray:
    return np.sort(force_limits(model) / model.actuator_gainprm[:, 0], axis=0)


def _action_bounds(space: spaces.Box, model: mujoco.MjModel) -> np.ndarray:
    bounds, limits = Wiring.direct(space).bounds, _ctrl_limits(model)
    # A force limit can stand in for a missing ctrlrange.
    is_empty = bounds[0] == bounds[1]
    for motor in np.flatnonzero(is_empty & np.isinf(limits).any(axis=0)):
        raise without_range(model, motor)
    return np.where(is_empty | (np.abs(bounds) >= NO_BOUND) & np.isfinite(limits), limits, bounds)


def _probes(bounds: np.ndarray) -> np.ndarray:
    """The middle, the lowest and the highest action, a nudge of each entry, and then random ones."""
    low, high = np.where(np.abs(bounds) >= NO_BOUND, np.sign(bounds), bounds)
    middle, half = (high + low) / 2, (high - low) / 2
    chance = np.random.default_rng(0).uniform(-1, 1, (len(AMPLITUDES), len(low))) * np.c_[list(AMPLITUDES)]
    return np.vstack([middle, low, high, middle + NUDGE * np.diag(half), middle + half * chance])


def _respond(env: gymnasium.Env, actions: np.ndarray, seed: int) -> list[Response]:
    interceptor, responses = Interceptor(env), list[Response]()
    for action in actions:
        if not responses or responses[-1].ended:
            handle = _started(env, seed)
        responses.append(_take_step(interceptor, handle, action))
    return responses


def _take_step(interceptor: Interceptor, handle: MujocoHandle, action: np.ndarray) -> Response:
    data, start, ctrl, ended = handle.data, handle.data.time, [], True
    with suppress(*handle.errors()):
        _, _, terminated, truncated, _ = interceptor.step(action.copy(), data, lambda _: ctrl.append(data.ctrl.copy()))
        ended = bool(terminated or truncated)
    if handle.failed():
        # MuJoCo has restarted its clock and its controls.
        return Response(np.array(ctrl[:1] or [data.ctrl]), len(ctrl), True, True)
    substeps = max(len(ctrl), round((data.time - start) / handle.model.opt.timestep))
    return Response(np.array(ctrl or [data.ctrl]), substeps, substeps == len(ctrl), ended)


def _steady_ctrl(model: mujoco.MjModel, responses: list[Response]) -> np.ndarray:
    """[action, motor]"""
    first, again = np.split(np.array([one.ctrl[0] for one in responses]), 2)
    slack = TOLERANCE * np.ptp(first, axis=0)
    within_step = np.max([np.ptp(one.ctrl, axis=0) for one in responses], axis=0)
    for motor in np.flatnonzero(within_step > slack):
        raise InputError(
            f"it changes the ctrl of {named(model, motor)} within a step, as a controller of its own would"
        )
    for motor in np.flatnonzero(~(np.abs(first - again) <= slack).all(axis=0)):
        raise InputError(
            f"the ctrl of {named(model, motor)} depends on more than the action: on earlier ones, the state or chance"
        )
    return first


def _fit(model: mujoco.MjModel, actions: np.ndarray, ctrl: np.ndarray, bounds: np.ndarray) -> Wiring:
    """The line from each action to its motor's `ctrl`, which the environment may clip."""
    size, slack = actions.shape[1], TOLERANCE * np.ptp(ctrl, axis=0)
    nudged = ctrl[3 : 3 + size] - ctrl[0]
    drives = np.abs(nudged) > slack
    for motor in np.flatnonzero(drives.sum(axis=0) != 1):
        count = drives[:, motor].sum() or "none"
        raise InputError(f"the ctrl of {named(model, motor)} follows {count} of its actions, not exactly one")
    for entry in np.flatnonzero(drives.sum(axis=1) != 1):
        raise InputError(f"entry {entry} of its action drives {drives[entry].sum()} motors, not exactly one")
    motor = drives.argmax(axis=1)
    ctrl, slack = ctrl[:, motor], slack[motor]

    # Through all the probes that were not clipped, since a nudge alone magnifies rounding.
    scale = np.diag(nudged[:, motor]) / np.diag(actions[3 : 3 + size] - actions[0])
    moved, followed = actions - actions[0], ctrl - ctrl[0]
    on_line = np.abs(followed - scale * moved) <= slack
    scale = (on_line * followed * moved).sum(axis=0) / (on_line * moved * moved).sum(axis=0)
    neutral = actions[0] - ctrl[0] / scale
    neutral[np.abs(neutral) < 1e-6 * np.ptp(actions, axis=0)] = 0
    ends = np.sort(ctrl[1:3], axis=0)
    for entry in np.flatnonzero((np.abs((scale * (actions - neutral)).clip(*ends) - ctrl) > slack).any(axis=0)):
        raise InputError(f"the ctrl of {named(model, motor[entry])} is not a linear function of its action")

    clipped = np.where(on_line[1:3], [[-np.inf], [np.inf]], ctrl[1:3] / scale)
    stated = bounds - neutral
    useful = stated.clip(*clipped).clip(*np.sort(_ctrl_limits(model)[:, motor] / scale, axis=0))
    for entry in np.flatnonzero(useful[0] >= useful[1]):
        raise InputError(f"all its actions lie beyond the limits of {named(model, motor[entry])}")
    # A bound that differs from the model's only by rounding to float32 stays as it is.
    return Wiring(motor, scale, neutral, np.where(np.isclose(useful, stated, 1e-6, 0), stated, useful))
