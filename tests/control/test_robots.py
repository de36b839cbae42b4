"""Joint control of environments that do not simply write their action to `ctrl`, against plain MuJoCo."""

from dataclasses import replace

import mujoco
import numpy as np
import pytest
import stable_baselines3
from setups import settings_for, setup_of
from toy_robots import CHANCE, INERTIA, SUBSTEPS, TIMESTEP, xml

from actionscape import gradient_quality, make_env
from actionscape.analysis.behaviour import torque_use
from actionscape.api.analyses import _prepare
from actionscape.catalog import task_named
from actionscape.config.fields import validated
from actionscape.config.settings import Control
from actionscape.control.env import ControlledEnv
from actionscape.control.format1 import format_1_difference
from actionscape.control.own_law import find_law
from actionscape.control.setup import Setup
from actionscape.control.tuning import Bench, assess_gains
from actionscape.errors import InputError
from actionscape.learning.sampling import Sampler

GAINS = {"kp": 3.0, "kd": 0.4}
LIMITS = np.array([2, 3])
SERVOS = '<position joint="a" kp="50" ctrlrange="-1 2" {0}/><position joint="b" kp="50" ctrlrange="-2 .5" {0}/>'
PID = {
    "top": '<extension><plugin plugin="mujoco.pid"><instance name="p"><config key="kp" value="5"/></instance>'
    "</plugin></extension>",
    "actuators": '<plugin joint="a" plugin="mujoco.pid" instance="p" ctrlrange="-1 1"/>',
}


def motors(first):
    return {"actuators": f'<motor joint="a" {first}/><motor joint="b" ctrlrange="-3 3"/>'}


def episode(env, action, steps=8):
    env.reset(seed=0)
    return np.array([env.step(np.float32(action))[0] for _ in range(steps)])


def plain_pd(target, kp, kd, each_substep, substeps=SUBSTEPS, limits=(-LIMITS, LIMITS), steps=8):
    model = mujoco.MjModel.from_xml_string(xml())
    data, seen = mujoco.MjData(model), []
    for _ in range(steps):
        for substep in range(substeps):
            if each_substep or not substep:
                data.ctrl = np.clip(kp * (target - data.qpos) - kd * data.qvel, *limits)
            mujoco.mj_step(model, data)
        seen.append(np.r_[data.qpos, data.qvel])
    return np.array(seen)


def stored(task="Wheels-v0", mode="torque", gains=None, control=None, format_version=2, **kwargs):
    gains = GAINS if gains is None and mode == "position" else gains or {}
    setup = Setup.of(settings_for(task, **{"mode": mode, "control": control, **kwargs}), gains)
    return replace(setup, task=replace(setup.task, format_1=format_version == 1))


#: Each is the same robot: its task, its arguments, and the torque for a unit of each entry of its action.
ALIKE = {
    "plain": ("Wheels-v0", {}, 1),
    "scaled": ("Wheels-v0", {"bounds": (-1, 1), "to_ctrl": lambda a, env: a * LIMITS}, LIMITS),
    "reversed": ("Wheels-v0", {"bounds": (-1, 1), "to_ctrl": lambda a, env: -a * LIMITS}, LIMITS),
    "offset": ("Wheels-v0", {"bounds": (4, 8), "to_ctrl": lambda a, env: (a - 6) * LIMITS / 2}, LIMITS / 2),
    "wider than ctrlrange": ("Wheels-v0", {"bounds": (-10, 10)}, 1),
    "RescaleAction": ("WheelsRescaled-v0", {}, 2 * LIMITS),
    "negative gear": ("Wheels-v0", motors('gear="-4" ctrlrange="-.5 .5"'), np.array([4, 1])),
    "forcerange": ("Wheels-v0", motors('ctrlrange="-9 9" forcerange="-2 2"'), 1),
    "forcerange alone": ("Wheels-v0", motors('forcerange="-2 2"'), 1),
    "actuatorfrcrange": (
        "Wheels-v0",
        motors('gear="2" ctrlrange="-9 9"') | {"joint": 'actuatorfrcrange="-2 2"'},
        np.array([2, 1]),
    ),
    "clipped": ("Wheels-v0", motors('ctrlrange="-9 9"') | {"to_ctrl": lambda a, env: a.clip(-LIMITS, LIMITS)}, 1),
    "false frame_skip": ("Wheels-v0", {"frame_skip": 1}, 1),
    "composer": ("WheelsComposed-v0", {}, 1),
    **{name: ("Wheels-v0", {"stepper": name}, 1) for name in ("one by one", "mj_step", "imported", "halves")},
}


@pytest.mark.parametrize("rate", ["policy", "physics"])
@pytest.mark.parametrize("name", ALIKE)
@pytest.mark.slow
def test_position_control_is_a_plain_pd_loop_in_the_environment_and_on_the_rig(name, rate):
    task, kwargs, unit = ALIKE[name]
    env = make_env(
        task, "position", {key: gain / np.asarray(unit) for key, gain in GAINS.items()}, rate=rate, limit=1.5, **kwargs
    )
    # The first wheel starts saturated, and the second does not.
    expected = plain_pd(np.array([1.5, -0.375]), *GAINS.values(), rate == "physics")
    for _ in range(2):
        np.testing.assert_allclose(episode(env, [1, -0.25]), expected, atol=2e-5)
    plain = make_env("Wheels-v0", "position", GAINS, rate=rate, limit=1.5)
    ours, theirs = (assess_gains(one.simulator, one.setup) for one in (env, plain))
    assert (ours["error"], ours["saturation"]) == pytest.approx((theirs["error"], theirs["saturation"]), rel=1e-3)


@pytest.mark.parametrize("name", ALIKE)
def test_torque_mode_spans_the_true_limits(name):
    task, kwargs, _ = ALIKE[name]
    speeds = episode(make_env(task, **kwargs), [0.5, -1], 1)[0, 2:]
    np.testing.assert_allclose(np.abs(speeds), [0.5, 1] * LIMITS / INERTIA * SUBSTEPS * TIMESTEP, rtol=1e-5)


@pytest.mark.parametrize("rate", ["policy", "physics"])
def test_joints_follow_the_order_of_the_actions(rate):
    env = make_env("Wheels-v0", "position", GAINS, rate=rate, limit=1, bounds=(-5, 5), to_ctrl=lambda a, env: a[::-1])
    expected = plain_pd(np.array([1, -0.25]), *GAINS.values(), rate == "physics")
    np.testing.assert_allclose(episode(env, [-0.25, 1]), expected, atol=1e-5)
    rig = env.setup.attach(env.simulator.rig(1))
    rig.simulator.reset(0)
    rig.action[:] = -0.25, 1
    rig.step()
    np.testing.assert_allclose(rig.simulator.batch.qvel[0], expected[0, 2:], atol=1e-5)


@pytest.mark.parametrize("rate", ["policy", "physics"])
def test_an_action_repeat_counts_as_further_substeps(rate):
    env = make_env("WheelsTwice-v0", "position", GAINS, rate=rate, limit=1)
    expected = plain_pd(np.array([1, -0.25]), *GAINS.values(), rate == "physics", 2 * SUBSTEPS)
    np.testing.assert_allclose(episode(env, [1, -0.25]), expected, atol=1e-5)
    assert env.simulator.rig(1).timestep == pytest.approx(2 * SUBSTEPS * TIMESTEP)


def test_an_asymmetric_joint_limit_holds_through_a_negative_gear():
    env = make_env("Wheels-v0", **motors('gear="-2" ctrlrange="-9 9"'), joint='actuatorfrcrange="-1 3"')
    torques = [episode(env, [action, 0], 1)[0, 2] * INERTIA / (SUBSTEPS * TIMESTEP) for action in (-1, -0.5, 1)]
    np.testing.assert_allclose(torques, [3, 2, -1], rtol=1e-5)


def test_the_rig_has_the_actuators_delay():
    env = make_env("Wheels-v0", "position", GAINS, **motors('ctrlrange="-2 2" delay="0.012" nsample="4"'))
    rig = env.setup.attach(env.simulator.rig(1))
    rig.simulator.reset(0)
    rig.action[:] = 1, -1
    rig.step()
    speeds = episode(env, [1, -1], 1)[0, 2:]
    np.testing.assert_allclose(speeds, [2 * 2, -3 * 5] / np.array(INERTIA) * TIMESTEP, rtol=1e-5)
    np.testing.assert_allclose(rig.simulator.batch.qvel[0], speeds, rtol=1e-5)


TWO_ON_ONE = {"actuators": '<motor joint="a" ctrlrange="-1 1"/>' * 2}


@pytest.mark.parametrize(
    ("kwargs", "control", "cause"),
    [
        ({"to_ctrl": lambda a, env: np.tanh(a)}, {}, "not a linear function"),
        ({"to_ctrl": lambda a, env: a + a**3 / 100}, {}, "not a linear function"),
        ({"to_ctrl": lambda a, env: (a + env.data.ctrl) / 2}, {}, "more than the action"),
        ({"to_ctrl": lambda a, env: a - env.data.qpos}, {}, "more than the action"),
        ({"to_ctrl": lambda a, env: a + env.np_random.normal(0, 0.01, 2)}, {}, "more than the action"),
        ({"to_ctrl": lambda a, env: [a[0] + a[1], a[0] - a[1]]}, {}, "follows 2 of its actions"),
        ({"to_ctrl": lambda a, env: [a[0], 0]}, {}, "actuator 1 follows none"),
        ({"stepper": "fading"}, {}, "within a step"),
        ({"stepper": "hidden"}, {"rate": "physics"}, "rate: physics cannot follow"),
        ({"stepper": "irregular"}, {"mode": "position"}, "from 3 to 6 steps"),
        ({"start": lambda env: env.model.actuator_ctrlrange.__imul__(0.9)[0] * 0}, {}, "limits change"),
        (motors(""), {}, "actuator 0 has no ctrlrange"),
        (motors(""), {"mode": "native"}, "actuator 0 has no ctrlrange"),
        (motors('gear="0" ctrlrange="-1 1"'), {}, "gear or gain of 0"),
        (motors('group="2" ctrlrange="-1 1"') | {"option": 'actuatorgroupdisable="2"'}, {}, "disabled"),
        (PID, {}, "plugin"),
        (TWO_ON_ONE, {"mode": "position"}, "several motors drive its joint 'a'"),
        (TWO_ON_ONE | {"joint": 'actuatorfrcrange="-1 1"'}, {}, "shares its joint's actuatorfrcrange"),
        ({"joint": 'actuatorfrcrange="-1 1" actuatorgravcomp="true"', "body": 'gravcomp="1"'}, {}, "shares"),
        ({"chance": "system"}, {"mode": "native"}, "another model"),
        ({"task": "lqr-lqr_2_1"}, {}, "no ctrlrange.*give a limit"),
        ({}, {"mode": "position", "centre": [0, 1]}, "outside the range of joint 1, -2 to 0.5"),
        ({}, {"mode": "position", "centre": [0, 0, 0]}, "3 numbers"),
        ({}, {"mode": "position", "centre": "center"}, "should be rest, middle"),
        ({}, {"mode": "velocity", "centre": [0]}, "does not have"),
        ({}, {"mode": "native", "centre": [0]}, "takes no centre"),
    ],
)
def test_what_cannot_be_right_is_refused_before_any_job(kwargs, control, cause):
    with pytest.raises(InputError, match=cause):
        checked = validated(Control, {"mode": "torque"} | control)
        stored(control=dict(checked.resolved(find_law(checked.mode), task_named("Wheels-v0"))), **kwargs).trial()


@pytest.mark.parametrize(("kwargs", "torque"), [(TWO_ON_ONE, 2), ({"stepper": "hidden"}, 2)])
def test_torque_mode_is_not_refused_for_what_only_hinders_a_law(kwargs, torque):
    speed = episode(make_env("Wheels-v0", **kwargs), [1, 1], 1)[0, 2]
    assert speed == pytest.approx(torque / INERTIA * SUBSTEPS * TIMESTEP)


def behaviour_of(env, action):
    model = stable_baselines3.PPO("MlpPolicy", env, policy_kwargs={"net_arch": [], "log_std_init": -12}, seed=0)
    model.policy.action_net.weight.data[:] = 0
    model.policy.action_net.bias.data[:] = model.policy.action_net.bias.new_tensor(action)
    quality = gradient_quality(model, samples=1000, minibatches=2, lines=1, line_samples=100, progress=False)
    return quality["behaviour/effort"][0], quality["behaviour/saturation"][0]


@pytest.fixture
def small_buffer(monkeypatch):
    monkeypatch.setattr("actionscape.analysis.gradients.BATCH_SIZES", (16,))


@pytest.mark.usefixtures("small_buffer")
@pytest.mark.parametrize(
    ("name", "mode", "action"),
    [("forcerange", "torque", [1, 0.5]), ("forcerange", "native", [4, 1.5]), ("offset", "native", [8, 7])],
)
def test_effort_and_saturation_are_shares_of_the_true_limits(name, mode, action):
    found = behaviour_of(make_env("Wheels-v0", mode, **ALIKE[name][1]), np.add(action, [0.01, 0]))
    assert found == pytest.approx(((1 + 0.25) / 2, 0.5), abs=1e-3)


@pytest.mark.usefixtures("small_buffer")
def test_a_servos_effort_is_that_of_its_torque_or_unknown():
    actuators, target = SERVOS.format('forcerange="-4 4"'), [0.5, -0.1]
    model = mujoco.MjModel.from_xml_string(xml(actuators))
    data, shares = mujoco.MjData(model), []
    data.ctrl = target
    for _ in range(50):
        mujoco.mj_step(model, data, SUBSTEPS)
        shares.append(np.abs(data.qfrc_actuator) / 4)
    found = behaviour_of(make_env("Wheels-v0", "native", actuators=actuators), target)
    assert found == pytest.approx((np.mean(np.square(shares)), np.mean(np.equal(shares, 1))), abs=0.011)
    of_format_1 = ControlledEnv(stored(mode="native", format_version=1, actuators=actuators))
    assert behaviour_of(of_format_1, target) == pytest.approx(found)
    assert np.isnan(behaviour_of(make_env("Wheels-v0", "native", actuators=SERVOS.format("")), target)).all()


@pytest.mark.usefixtures("small_buffer")
@pytest.mark.parametrize("task", ["Wheels-v0", "finger-spin"])
def test_effort_at_the_rate_of_the_physics_is_that_of_all_its_steps(task):
    torques = []

    def ringing(target_torque, position, velocity):
        torques.append(len(torques) % substeps == 0)
        return np.full_like(position, 9.0 * torques[-1])

    # Full torque at each action's first step of the physics, and none at the others.
    substeps = SUBSTEPS if task == "Wheels-v0" else 2
    env = make_env(task, ringing, {}, rate="physics")
    sampler = Sampler(env.setup, copies=1)
    agent = _prepare(stable_baselines3.PPO("MlpPolicy", env), None, None)[1]
    columns, low, high = sampler.simulator.torques()
    episodes = sampler.collect(agent, 1, np.random.default_rng(0), columns)
    assert torque_use(episodes.states, low, high, episodes.lengths)["effort"] == pytest.approx(1 / substeps)


def test_the_physics_rate_never_bypasses_what_the_trial_did_not_meet():
    def failing(action, env):
        return action * (env.data.time < 0.9)

    env = make_env("Wheels-v0", "position", GAINS, rate="physics", to_ctrl=failing)
    with pytest.raises(InputError, match="did not turn the action into ctrl as in the trial"):
        episode(env, [1, 1], 50)


def test_the_rest_pose_lies_among_the_starts():
    def centres(start, **parts):
        return make_env("Wheels-v0", "position", GAINS, start=start, **parts).controller.action_range[:, 0]

    np.testing.assert_allclose(centres(lambda env: env.np_random.uniform(-1, -0.2, 2)), -0.6, atol=0.2)
    across_the_seam = centres(lambda env: [env.np_random.choice([-3.1, 3.1]), 0], joint='limited="false"')
    assert np.cos(across_the_seam[0]) < -0.99


KEY = '<keyframe><key qpos="1.2 -0.7"/></keyframe>'


@pytest.mark.parametrize(
    ("kwargs", "rest"),
    [
        ({"start": lambda env: env.np_random.uniform(-0.1, 0.1, 2), "top": KEY}, [0, 0]),
        ({"start": lambda env: env.model.key_qpos[0] + env.np_random.uniform(-0.1, 0.1, 2), "top": KEY}, [1.2, -0.7]),
        ({"start": lambda env: env.np_random.uniform([-1, -2], [2, 0.5])}, [0, 0]),
        ({"start": lambda env: [0.8, -1.5]}, [0.8, -1.5]),
        ({"start": lambda env: [0, 0.6]}, [0, 0.5]),
        ({"centre": [1, -1]}, [1, -1]),
        ({"centre": 0.25}, [0.25, 0.25]),
        ({"centre": "middle"}, [0.5, -0.75]),
    ],
)
def test_action_0_holds_the_centre_and_the_whole_range_is_in_reach(kwargs, rest):
    env = make_env("Wheels-v0", "position", {"kp": 8, "kd": 1.2}, **kwargs)
    np.testing.assert_allclose(episode(env, [0, 0], 50)[-1, :2], rest, atol=1e-3)
    for action, limits in ((-1, [-1, -2]), (1, [2, 0.5])):
        np.testing.assert_allclose(episode(env, [action] * 2, 50)[-1, :2], limits, atol=0.04)


def test_hopper_stands_at_action_0():
    def steps_until_it_falls(*mode, **centre):
        env = make_env("Hopper-v5", *mode, **centre)
        env.reset(seed=0)
        return next(step for step in range(1001) if any(env.step(np.zeros(3))[2:4]))

    position = "position", {"kp": 5, "kd": 0.1}
    assert steps_until_it_falls(*position, centre="middle") < 20 < 100 < steps_until_it_falls("torque")
    assert steps_until_it_falls(*position) > 100


def test_built_in_tasks_and_stored_settings_default_to_the_middle():
    # The knee's range is -150 to 0 degrees.
    for env in (make_env("walker-walk", "position", GAINS), ControlledEnv(stored("Hopper-v5", "position"))):
        assert env.controller.action_range[1] == pytest.approx(np.radians([-75, 75]))
    assert make_env("walker-walk", "position", GAINS, centre="rest").controller.action_range[1, 0] == 0


def test_ideal_control_off_centre_stops_at_the_joints_limit():
    env = make_env("joint-reacher", "ideal_position", centre=[0, 2])
    assert [episode(env, [0, action], 1)[0, 1] for action in (-1, 0, 1)] == pytest.approx([-3, 2, 3])


def test_tuning_aims_where_actions_can_and_joints_may():
    simulator = make_env("Wheels-v0").simulator
    targets = Bench(simulator, setup_of("Wheels-v0", "position", limit=1, centre="rest"), 1, 200, "test").targets
    np.testing.assert_allclose([targets.min(axis=0), targets.max(axis=0)], [[-0.9, -0.925], [0.9, 0.425]], atol=0.05)


@pytest.mark.parametrize("chance", [name for name in CHANCE if name != "system"])
def test_a_model_randomised_when_built_is_one_robot(chance):
    def armatures(*setups):
        return {env.unwrapped.model.dof_armature[0] for setup in setups for env in setup.task.simulator(2).envs}

    before = np.random.get_state()[1:3]
    assert len(armatures(stored(chance=chance), stored(chance=chance))) == 1
    np.testing.assert_equal(np.random.get_state()[1:3], before)
    # As with `gymnasium.make`, each call gives another robot. But its analyses see that one.
    first, second = (make_env("Wheels-v0", chance=chance) for _ in range(2))
    assert armatures(first.setup) == {first.model.dof_armature[0]} != {second.model.dof_armature[0]}


def test_copies_of_one_robot_do_not_share_an_unseeded_generator():
    def starts(seed):
        simulator = stored(mode="native", start=lambda env: env.rng.uniform(-1, 0, 2)).task.simulator(3)
        simulator.reset(seed, 3)
        return simulator.observation[:, 0].tolist()

    assert starts(0) == starts(0)
    assert len({*starts(0), *starts(10)}) == 6


PHYSICS = {"mode": "position", "control": {"rate": "physics"}}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"task": "reacher", **PHYSICS}, None),
        ({"task": "Hopper-v5", **PHYSICS}, None),
        ({"task": "Humanoid-v5"}, None),
        ({"task": "finger-turn_easy", **PHYSICS}, None),
        ({"task": "CartPole-v1", "mode": "native"}, None),
        ({"mode": "native", **ALIKE["forcerange"][1]}, None),
        (ALIKE["scaled"][1], None),
        ({"mode": "position", **ALIKE["scaled"][1]}, "ctrl unchanged"),
        ({"mode": "position", "frame_skip": 1}, "substeps"),
        (ALIKE["forcerange"][1], "limits"),
        ({"stepper": "mj_step", **PHYSICS}, "rate: physics"),
        ({"task": "WheelsComposed-v0", "mode": "position"}, "stale"),
        ({"task": "lqr-lqr_2_1", "mode": "native"}, "randomised"),
        (PID, "plugin"),
    ],
)
def test_results_of_format_1_differ_only_where_it_was_wrong(arguments, cause):
    found = format_1_difference(stored(**arguments))
    assert cause in found if cause else found is None


def test_the_effort_in_results_of_format_1_was_wrong_on_servos():
    servos = stored(mode="native", actuators=SERVOS.format('forcerange="-4 4"'))
    assert format_1_difference(servos) is None
    assert "effort" in format_1_difference(servos, with_behaviour=True)
    for task in ("Hopper-v5", "Pendulum-v1"):
        assert format_1_difference(stored(task, "native"), with_behaviour=True) is None


def test_an_agent_of_format_1_keeps_the_rate_that_it_really_had():
    env = ControlledEnv(stored(**PHYSICS, stepper="mj_step", format_version=1))
    expected = plain_pd(np.array([0.5, -0.75]), *GAINS.values(), each_substep=False)
    np.testing.assert_allclose(episode(env, [0, 0]), expected, atol=1e-5)
