import gymnasium
import mujoco
import numpy as np
import psutil
import pytest
import toy_envs  # noqa: F401
from hypothesis import given
from hypothesis import strategies as st
from setups import setup_of

from actionscape import make_env
from actionscape.control.tuning import Bench, assess_gains, scaled_gains, tune_gains
from actionscape.errors import InputError
from actionscape.papers.conditions import PAPER_MODES
from actionscape.papers.published import GAINS
from actionscape.tasks.registry import Task


def pairs(low, high):
    return st.tuples(*[st.floats(low, high, width=32)] * 2).map(np.array)


@pytest.fixture(scope="module")
def reacher():
    return Task("reacher").simulator(1)


def torque_for(simulator, control, action, q, qd):
    controller = control.attach(simulator)
    simulator.reset(0)
    simulator.batch.qpos[0, :2], simulator.batch.qvel[0, :2], controller.action[0] = q, qd, action
    controller.step()
    return simulator.control[0]


@given(action=pairs(-1, 1), qd=pairs(-15, 15), kd=pairs(0, 0.25))
def test_velocity_control_is_equation_1(reacher, action, qd, kd):
    torque = torque_for(reacher, setup_of("reacher", "velocity", {"kd": kd}), action, 0, qd)
    np.testing.assert_allclose(torque, np.clip(kd * (10 * action - qd), -1, 1), atol=1e-9)


@given(action=pairs(-1, 1), shoulder=st.floats(-20, 20), elbow=st.floats(-3, 3), qd=pairs(-5, 5), kp=pairs(0, 1))
def test_position_control_is_equation_2_and_wraps_only_the_unlimited_joint(reacher, action, shoulder, elbow, qd, kp):
    torque = torque_for(reacher, setup_of("reacher", "position", {"kp": kp, "kd": 0.05}), action, [shoulder, elbow], qd)
    # Half a turn away, either way round is right.
    ways_round = np.angle(np.exp(1j * (np.pi * action[0] - shoulder + np.array([-1e-9, 1e-9]))))
    expected = [np.clip(kp * [way, 3 * action[1] - elbow] - 0.05 * qd, -1, 1) for way in ways_round]
    assert any(np.allclose(torque, option, atol=1e-7) for option in expected)


def test_delta_position_steps_from_the_current_angle(reacher):
    control = setup_of("reacher", "delta_position", {"kp": 2, "kd": 0.1}, limit=0.25)
    np.testing.assert_allclose(torque_for(reacher, control, [1, -0.5], [7, 2], [1, 0]), [0.4, -0.25])


def test_an_own_law_sees_what_the_built_in_one_does():
    def own(target_position, position, velocity, kp, kd):
        return kp * (target_position - position) - kd * velocity

    envs = [make_env("reacher", mode, {"kp": [3, 2], "kd": 0.2}, rate="physics") for mode in (own, "position")]
    actions = np.random.default_rng(0).uniform(-1, 1, (10, 2)).repeat(5, axis=0)
    seen = [(env.reset(seed=0), [env.step(action)[0] for action in actions])[1] for env in envs]
    np.testing.assert_allclose(*seen, atol=1e-5)


def test_an_own_law_with_other_arguments_is_refused():
    with pytest.raises(InputError, match=r"must take \(target_position, position, velocity\)"):
        make_env("pendulum", lambda error, kp: kp * error)


def test_joints_are_found_behind_a_free_joint_and_in_actuator_order():
    env = make_env("AwkwardArm-v0", "position", {"kp": [0.1, 0.2], "kd": 0.1}, centre="middle")
    env.reset(seed=0)
    env.step(np.array([0.5, -0.5]))
    elbow = 0.1 * (-1 + 1.5 * 0.5 - -1.0) - 0.1 * -0.2
    shoulder = 0.2 * (2 * -0.5 - 0.3) - 0.1 * 0.5
    np.testing.assert_allclose(env.simulator.envs[0].unwrapped.data.ctrl, [elbow, shoulder], rtol=1e-6)


def test_torque_mode_spans_an_asymmetric_control_range():
    env = make_env("AwkwardArm-v0", "torque")
    env.reset(seed=0)
    applied = [(env.step(np.full(2, a)), env.simulator.envs[0].unwrapped.data.ctrl[0])[1] for a in (-1, 0, 1, 5)]
    np.testing.assert_allclose(applied, [-1, -0.2, 0.6, 0.6], rtol=1e-6)


@pytest.mark.parametrize(
    ("task", "upstream", "substeps"),
    [
        ("finger-spin", "dm_control/finger-spin-v0", 2),
        ("finger-turn_easy", "dm_control/finger-turn_easy-v0", 2),
        ("Hopper-v5", "Hopper-v5", 4),
    ],
)
def test_physics_rate_evaluates_the_law_at_each_step_of_the_physics(task, upstream, substeps):
    env = make_env(task, "position", {"kp": 1, "kd": 0.05}, rate="physics", centre="middle")
    env.reset(seed=0)
    theirs = gymnasium.make(upstream).unwrapped
    theirs.reset(seed=0)
    model, data = (
        (theirs.model, theirs.data) if task == "Hopper-v5" else (theirs.physics.model.ptr, theirs.physics.data.ptr)
    )
    ids = model.actuator_trnid[:, 0]
    target = model.jnt_range[ids] @ [0.25, 0.75]
    for _ in range(5):
        env.step(np.full(len(ids), 0.5))
        for _ in range(substeps):
            data.ctrl = np.clip(target - data.qpos[ids] - 0.05 * data.qvel[ids], -1, 1)
            mujoco.mj_step(model, data)
    np.testing.assert_allclose(env.simulator.state[0, env.controller.joints["position"]], data.qpos[ids], atol=1e-6)


@pytest.mark.parametrize(
    ("task", "mode"), [(task, m) for task, modes in PAPER_MODES.items() for m in modes if m in GAINS[task]]
)
@pytest.mark.slow
def test_tuned_gains_track_unseen_targets_no_worse_than_published_ones(task, mode):
    simulator = Task(task).simulator(1)
    tuned, published = (
        assess_gains(simulator, setup_of(task, mode, gains))["error"]
        for gains in (tune_gains(simulator, setup_of(task, mode), generations=15), GAINS[task][mode])
    )
    assert tuned <= published


def test_the_rig_holds_a_floating_base_in_the_air():
    bench = Bench(Task("Ant-v5").simulator(1), setup_of("Ant-v5", "position"), candidates=1, trials=4, purpose="test")
    bench.run(np.full((1, 2, 8), [[1.0], [0.05]]))
    np.testing.assert_allclose(bench.rig.batch.qpos[:, :7], np.tile(bench.rig.batch.model.qpos0[:7], (4, 1)), atol=1e-5)


def test_an_unstable_candidate_scores_badly_and_spoils_no_other():
    bench = Bench(Task("reacher").simulator(1), setup_of("reacher", "position"), candidates=2, trials=4, purpose="test")
    errors = bench.run(np.array([[[3, 3], [0.2, 0.2]], [[np.nan, 3], [0.2, 0.2]]])).mean_error()
    assert (errors[0] < 1).all()
    assert (errors[1] >= 1e9).all()


def test_scaling_keeps_the_damping_ratio():
    assert scaled_gains({"kp": [2.0], "kd": [0.5]}, 4) == {"kp": [8.0], "kd": [1.0]}
    assert scaled_gains({"kd": [0.5]}, 4) == {"kd": [2.0]}


@pytest.mark.parametrize(
    ("gains", "cause"),
    [({"kp": [1, 2, 3], "kd": 1}, "3 numbers"), ({"kp": 1}, "takes kp and kd"), ({"kp": -1, "kd": 1}, "not negative")],
)
def test_unusable_gains_are_refused(gains, cause):
    with pytest.raises(InputError, match=cause):
        make_env("reacher", "position", gains)


def test_a_rig_of_thousands_of_copies_takes_little_memory():
    simulator, process = Task("reacher-easy").simulator(1), psutil.Process()
    before = process.memory_info().vms
    rig = simulator.rig(200)
    assert rig.copies == 200
    assert process.memory_info().vms - before < 200e6
