"""Each law and control setting against a plain MuJoCo loop, mink or a closed form."""

import gymnasium
import mink
import mujoco
import numpy as np
import pytest
from setups import ARM, QUADRUPED, planned
from toy_robots import SUBSTEPS, xml

from actionscape import make_env
from actionscape.control.laws.position import Position
from actionscape.control.tuning import assess_gains
from actionscape.errors import InputError

REST, LIMITS = np.array([0, 0.5, 1.7, 0.7]), np.array([15, 15, 15, 4])
SOFT = {"kp": 8, "kd": 0.1}
ACTIONS = np.random.default_rng(0).uniform(-1, 1, (20, 4)).astype(np.float32)


def arm(mode, gains=None, **options):
    env = make_env("reach", mode, gains, **{"robot": ARM, "gravity_compensation": False, **options})
    env.reset(seed=0)
    return env


def plain_arm(env):
    """Without actuators, in the environment's state."""
    model = mujoco.MjModel.from_xml_path(str(ARM))
    model.opt.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    model.opt.disableflags |= mujoco.mjtDisableBit.mjDSBL_ACTUATION.value
    data = mujoco.MjData(model)
    data.qpos, data.qvel = env.data.qpos, env.data.qvel
    mujoco.mj_forward(model, data)
    return model, data


def shipped_arm(env, targets):
    """Its own servos, with a target for each step of the physics."""
    model, data = plain_arm(env)
    model.opt.disableflags = 0
    for data.ctrl in targets:
        mujoco.mj_step(model, data)
    return data.qpos


def moved(env, actions=ACTIONS):
    for action in actions:
        env.step(action)
    return env.data.qpos.copy()


def test_limit_for_each_joint_centre_and_clip():
    limit, centre = np.array([0.1, 0.2, 0.05, 0.3]), [0.2, 0.4, 1.5, 0]
    env = arm("position", "model", limit=limit, centre=centre, clip=2)
    expected = shipped_arm(env, (centre + limit * (3 * ACTIONS).clip(-2, 2)).repeat(5, axis=0))
    np.testing.assert_allclose(moved(env, 3 * ACTIONS), expected, atol=1e-6)


@pytest.mark.parametrize("substeps", [2, 5, 13])
def test_a_delay_holds_action_0_until_the_first_action_arrives(substeps):
    env = arm("position", "model", delay=0.004 * substeps)
    for _ in range(2):
        env.reset(seed=0)
        actions = np.vstack([np.zeros((substeps, 4)), ACTIONS.repeat(5, axis=0)])[:100]
        expected = shipped_arm(env, REST + 0.5 * actions)
        np.testing.assert_allclose(moved(env), expected, atol=1e-6)


def test_a_restart_under_a_delay_leaves_the_other_copies_alone():
    def second_copy(restarts):
        controller = arm("delta_position", SOFT, delay=0.008, rate="policy").setup.controller(2)
        controller.simulator.reset(0, 2)
        for action in ACTIONS:
            controller.action[:] = action
            controller.step()
            controller.simulator.restart([0]) if restarts else None
        return controller.position[1]

    np.testing.assert_allclose(second_copy(True), second_copy(False), atol=1e-12)


def test_smoothing_has_its_time_constant():
    env = arm("position", "model", smoothing=0.1)
    moved(env, np.ones((5, 4)))
    np.testing.assert_allclose(env.controller.target[0], REST + 0.5 * (1 - np.exp(-1)), atol=1e-6)


def test_another_policy_rate_keeps_the_motion_the_duration_and_the_return():
    def episode(hz):
        env = arm("position", "model", policy_hz=hz)
        _, rewards, _, truncated, _ = zip(*map(env.step, np.full((2 * hz, 4), 0.2)), strict=True)
        assert truncated[-1]
        return env.data.qpos.copy(), sum(rewards)

    (pose, earned), (other_pose, other) = episode(50), episode(125)
    np.testing.assert_allclose(pose, other_pose, atol=1e-9)
    assert earned == pytest.approx(other, rel=0.02)
    with pytest.raises(InputError, match=r"use 62\.5 or 50"):
        arm("torque", policy_hz=60)


@pytest.mark.parametrize(
    ("task", "upstream", "hz"), [("pendulum", "Pendulum-v1", 10), ("Swimmer-v5", "Swimmer-v5", 12.5)]
)
def test_on_other_tasks_a_slower_policy_repeats_its_action(task, upstream, hz):
    ours, theirs = make_env(task, policy_hz=hz), gymnasium.make(upstream)
    ours.reset(seed=0), theirs.reset(seed=0)
    for _ in range(ours.simulator.horizon):
        got = ours.step(np.full(ours.action_space.shape, 0.5))
        both = [theirs.step(0.5 * theirs.action_space.high) for _ in range(2)]
        assert (got[1], got[3]) == (pytest.approx(both[0][1] + both[1][1], abs=1e-4), both[1][3])
    assert got[3]


def test_delta_target_adds_up_stops_at_the_limits_and_is_observed():
    env = arm("delta_target", "model", limit=0.2)
    target, targets = env.data.qpos.copy(), []
    for action in (actions := np.vstack([ACTIONS, np.ones((12, 4))])):
        targets.append(target := (target + 0.2 * action).clip(*env.model.jnt_range.T))
    expected = shipped_arm(env, np.repeat(targets, 5, axis=0))
    np.testing.assert_allclose(moved(env, actions), expected, atol=1e-5)
    assert target[2] == 2.6
    np.testing.assert_allclose(env.step(np.zeros(4))[0][-4:], target - env.data.qpos, atol=1e-6)


def test_velocity_control_in_mujoco_settles_at_its_target():
    env = arm("velocity", {"kd": 5}, limit=1, gravity_compensation=True)
    moved(env, np.full((20, 4), 0.5))
    np.testing.assert_allclose(env.data.qvel, 0.5 * 5 / 5.05, atol=0.01)


def test_gravity_compensation_holds_the_arm_within_its_torque_limits():
    def sag(**options):
        env = arm("torque", **options)
        start = env.data.qpos.copy()
        return abs(moved(env, np.zeros((20, 4))) - start).max()

    assert sag(gravity_compensation=True) < 1e-9 < 0.3 < sag()
    assert sag(gravity_compensation=True, robot={"file": ARM, "torque_limit": 1}) > 0.3
    with pytest.raises(InputError, match="needs a fixed base"):
        make_env("walk", robot=QUADRUPED, gravity_compensation=True)


def test_hand_ik_takes_minks_step():
    env = arm("hand_ik")
    model, data = plain_arm(env)
    configuration, action = mink.Configuration(model, data.qpos), np.array([0.6, -0.8, 0.3])
    task = mink.FrameTask("tip", "site", position_cost=1, orientation_cost=0)
    start = configuration.get_transform_frame_to_world("tip", "site")
    # So small that mink's error in SE(3) is the plain difference.
    task.set_target(mink.SE3.from_translation(1e-4 * 0.05 * action) @ start)
    step = mink.solve_ik(configuration, [task], 1, "daqp", damping=0.05**2, limits=[]) / 1e-4
    env.step(action)
    np.testing.assert_allclose(env.controller.target[0] - data.qpos, step, atol=1e-4)


@pytest.mark.parametrize("compensated", [False, True])
def test_hand_impedance_is_operational_space_control(compensated, monkeypatch):
    monkeypatch.setattr("actionscape.control.laws.hand_impedance.REGULARISER", 0)
    env = arm("hand_impedance", {"kp": 150, "kd": 20}, gravity_compensation=compensated)
    model, data = plain_arm(env)
    jacobian, inertia = np.zeros((3, 4)), np.zeros((4, 4))
    for action in ACTIONS[:, :3]:
        goal = data.site("tip").xpos + 0.05 * action
        for _ in range(5):
            mujoco.mj_jacSite(model, data, jacobian, None, 0)
            mujoco.mj_fullM(model, data, inertia)
            at_hand = np.linalg.inv(jacobian @ np.linalg.inv(inertia) @ jacobian.T)
            null = np.eye(4) - jacobian.T @ at_hand @ jacobian @ np.linalg.inv(inertia)
            force = at_hand @ (150 * (goal - data.site("tip").xpos) - 20 * jacobian @ data.qvel)
            posture = inertia @ (10 * (REST - data.qpos) - 2 * 10**0.5 * data.qvel)
            data.qfrc_applied = (jacobian.T @ force + null @ posture + data.qfrc_bias).clip(-LIMITS, LIMITS)
            mujoco.mj_step(model, data)
            mujoco.mj_forward(model, data)
    np.testing.assert_allclose(moved(env, ACTIONS[:, :3]), data.qpos, atol=1e-6)


def test_an_own_law_sees_the_inertia_and_the_bias_forces():
    class ComputedTorque(Position):
        def torque(self, target, position, velocity, kp, kd):
            return np.matvec(self.dynamics.inertia, kp * (target - position) - kd * velocity) + self.dynamics.bias

    env = arm(ComputedTorque, {"kp": 100, "kd": 20}, limit=0.1)
    assert env.action_space.high[0] == arm("position").action_space.high[0]
    response = assess_gains(env.simulator, env.setup)["step_response"]["joints"]
    # The lighter joints feel their damping, which is no bias force.
    np.testing.assert_allclose(np.array(response)[:2, 10], 1 - 3 * np.exp(-2), atol=0.01)
    error = REST + 0.1 - env.data.qpos
    # Critically damped at 10 rad/s, after 0.2 s.
    np.testing.assert_allclose(REST + 0.1 - moved(env, np.ones((10, 4))), error * 3 * np.exp(-2), atol=0.012)


@pytest.mark.parametrize(("task", "robot"), [("reach", ARM), ("walk", QUADRUPED)])
def test_default_gains_are_damped_and_alike_for_like_joints(task, robot):
    env = make_env(task, "position", robot=robot)
    response = np.array(assess_gains(env.simulator, env.setup)["step_response"]["joints"])
    assert response.max() < 1.1 and response[:, -1].min() > 0.85
    assert task == "reach" or all(gains == gains[:3] * 4 for gains in env.setup.gains.values())


def test_a_section_of_gains_needs_no_source_and_takes_no_numbers_beside_one():
    usual, stiffer = (arm("position", gains).setup.gains for gains in (None, {"frequency": 4}))
    np.testing.assert_allclose(stiffer["kp"], 4 * np.array(usual["kp"]), rtol=0.01)
    with pytest.raises(InputError, match="takes kp and kd, not source and kd"):
        arm("position", {"source": "model", "kd": 1})


def test_gains_from_the_inertia_follow_the_closed_form_also_through_a_gear():
    gains = make_env(
        "InvertedPendulum-v5", "position", {"source": "inertia", "frequency": 3, "damping_ratio": 0.5}
    ).setup.gains
    mass, omega = gymnasium.make("InvertedPendulum-v5").unwrapped.model.body_mass.sum(), 6 * np.pi
    assert gains == {
        "kp": [pytest.approx(mass * omega**2 / 100, rel=5e-3)],
        "kd": [pytest.approx(mass * omega / 100, rel=5e-3)],
    }


SERVOS = '<position joint="a" kp="5" kv=".4" ctrlrange="-1 2" forcerange="-2 2"/>'
SERVOS += '<position joint="b" kp="3" kv=".2" ctrlrange="-2 .5" forcerange="-3 3"/>'


def test_an_environments_servos_give_way_to_each_mode():
    def ours(mode, gains, action, **options):
        env = make_env("Wheels-v0", mode, gains, **{"actuators": SERVOS} | options)
        for _ in range(2):
            env.reset(seed=0)
            last = [env.step(np.float32(action))[0] for _ in range(8)][-1]
        return last

    def plain(actuators, ctrl):
        model = mujoco.MjModel.from_xml_string(xml(actuators=actuators))
        model.opt.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
        data = mujoco.MjData(model)
        data.ctrl = ctrl
        mujoco.mj_step(model, data, 8 * SUBSTEPS)
        return np.r_[data.qpos, data.qvel]

    np.testing.assert_allclose(ours("position", "model", [1, -0.25], limit=1), plain(SERVOS, [1, -0.25]), atol=1e-5)
    geared = SERVOS.replace('joint="a"', 'joint="a" gear="-2" armature=".1" damping=".1"')
    np.testing.assert_allclose(
        ours("position", "model", [0.1, 0], limit=1, actuators=geared), plain(geared, [-0.2, 0]), atol=1e-5
    )
    motors = '<motor joint="a"/><motor joint="b"/>'
    np.testing.assert_allclose(ours("torque", {}, [0.5, -0.25]), plain(motors, [1, -0.75]), atol=1e-5)


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("task: reacher, modes: hand_ik", "needs a task with the key robot"),
        ("task: walk, modes: torque", "walk needs a robot"),
        ("task: reacher, robot: a.xml, modes: torque", "has its own robot"),
        ("task: Hopper-v5, robot: a.xml, modes: torque", "robot is for walk, reach"),
        (f"task: walk, robot: '{QUADRUPED}', modes: hand_ik", "set robot.hand"),
        (
            f"task: walk, robot: '{QUADRUPED}', modes: position, gains: {{source: model}}",
            "not every joint has a position servo",
        ),
        (f"task: reach, robot: '{ARM}', modes: hand_impedance, gains: {{source: tuned}}", "cannot be tuned"),
        ("task: Hopper-v5, modes: late", "whole number of actions"),
        ("task: pendulum, modes: position, gains: {source: inertia}", "no MuJoCo model"),
    ],
)
def test_what_has_no_meaning_is_refused_before_any_job(entry, cause):
    with pytest.raises(InputError, match=cause):
        planned(f"compare: [{{{entry}}}]\nvariants: {{late: {{mode: torque, delay: 0.01}}}}").check()
