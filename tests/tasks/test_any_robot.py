"""Any MJCF as it is shipped, against plain MuJoCo."""

import re
import shutil
from pathlib import Path

import gymnasium
import mujoco
import numpy as np
import pytest
from setups import ARM, QUADRUPED

from actionscape import make_env
from actionscape.errors import InputError

GRIPPER = """
<body name="left" pos="0 0.05 0.1">
  <joint name="left" type="slide" axis="0 1 0" range="0 0.04"/><geom type="sphere" size=".01"/></body>
<body name="right" pos="0 -0.05 0.1">
  <joint name="right" type="slide" axis="0 -1 0" range="0 0.04"/><geom type="sphere" size=".01"/></body>
"""


def edited(source, *edits):
    text = source.read_text()
    for pattern, new in zip(edits[::2], edits[1::2], strict=True):
        text, count = re.subn(pattern, new, text, flags=re.DOTALL)
        assert count
    Path("robot.xml").write_text(text)
    return "robot.xml"


def follows_the_shipped_model(env, file, steps=30, rest=(0, 0.5, 1.7, 0.7)):
    model = mujoco.MjModel.from_xml_path(str(file))
    model.opt.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    data, rng = mujoco.MjData(model), np.random.default_rng(0)
    env.reset(seed=0)
    data.qpos = env.data.qpos
    for action in rng.uniform(-1, 1, (steps, 4)).astype(np.float32):
        env.step(action)
        data.ctrl[:4] = (rest + 0.5 * action.astype(float)) * model.actuator_gear[:4, 0]
        mujoco.mj_step(model, data, 5)
    np.testing.assert_allclose(env.data.qpos, data.qpos, atol=1e-6)


@pytest.mark.parametrize("edits", [(), ("<position kp", '<position gear="2" kp'), ('kv="4"', 'dampratio="1"')])
def test_the_models_own_gains_give_the_shipped_robot(edits):
    file = edited(ARM, *edits, ' kv="1"', "")
    follows_the_shipped_model(make_env("reach", "position", "model", robot=file, gravity_compensation=False), file)


def test_a_servos_damping_may_be_written_as_its_joints():
    file = edited(ARM, ' kv="."', "", 'damping="0.05"', 'damping="2"', 'forcerange="[^"]*"', "")
    env = make_env("reach", "position", "model", robot={"file": file, "torque_limit": 999}, gravity_compensation=False)
    assert env.setup.gains == {"kp": [60, 60, 60, 20], "kd": [2] * 4}
    follows_the_shipped_model(env, file)


@pytest.mark.parametrize(
    ("edits", "limit"),
    [
        ((), 15),
        (('<position joint="turn"/>', '<motor joint="turn" gear="-4" ctrlrange="-2 2" forcerange="-9 9"/>'), 8),
        (
            (
                '<position joint="turn"/>',
                '<general joint="turn" biastype="none" gainprm="1" dyntype="filter" ctrlrange="-7 7"/>',
            ),
            7,
        ),
        (('<position joint="turn"/>', '<position joint="turn"/><velocity joint="turn" forcerange="-1 1"/>'), 16),
        (("<position joint", '<position group="1" joint', "<option", '<option actuatorgroupdisable="0"'), 15),
        (('name="turn"', 'name="turn" actuatorfrcrange="-3 3"'), 3),
    ],
)
def test_the_torque_limit_is_the_tightest_that_the_model_states(edits, limit):
    env = make_env("reach", robot=edited(ARM, *edits), gravity_compensation=False)
    env.reset(seed=0)
    env.step([1, 0, 0, 0])
    assert env.task.torque[0] == pytest.approx([limit, 0, 0, 0])


def test_without_actuators_or_limits_every_joint_can_hold_its_load_twice_over():
    file = edited(ARM, "<actuator>.*</actuator>", "")
    model = mujoco.MjModel.from_xml_path(file)
    data = mujoco.MjData(model)
    data.qpos = 0, 1.5, 0.2, 0
    mujoco.mj_forward(model, data)
    limits = make_env("reach", robot=file).task.torque_limit
    assert (limits > 1.8 * abs(data.qfrc_bias)).all() and limits.max() < 30


@pytest.mark.parametrize(
    "actuators",
    [
        '<position joint="left" kp="200" kv="5"/><position joint="right" kp="200" kv="5"/>',
        '<motor joint="left" ctrlrange="-20 20"/><motor joint="right" ctrlrange="-20 20"/>',
        '<intvelocity joint="left" kp="200" kv="5" actrange="0 .04"/><position joint="right" timeconst=".1"/>',
    ],
)
def test_a_gripper_is_held_and_not_compared(actuators):
    file = edited(ARM, "<site", f"{GRIPPER}<site", "</actuator>", f"{actuators}</actuator>", '0.7"', '0.7 .02 .03"')
    env = make_env("reach", "position", robot=file)
    assert env.action_space.shape == (4,)
    env.reset(seed=0)
    for step in range(60):
        env.step(np.full(4, step < 10))
    assert env.data.qpos[4:] == pytest.approx([0.02, 0.03], abs=1e-3)


@pytest.mark.parametrize("coupling", ["", '<equality><joint joint1="right" joint2="left"/></equality>'])
def test_one_driven_finger_is_not_part_of_the_arm(coupling):
    actuator = f'<position joint="left"/></actuator>{coupling}'
    env = make_env("reach", robot=edited(ARM, "<site", f"{GRIPPER}<site", "</actuator>", actuator, '0.7"', '0.7 0 0"'))
    env.reset(seed=0)
    assert env.action_space.shape == (4,)
    np.testing.assert_allclose(env.task.hand.xpos[0], env.data.site("tip").xpos)


def test_targets_respect_coupled_joints():
    # The last link stays level.
    coupling = '</actuator><equality><joint joint1="wrist" joint2="elbow" polycoef="2.4 -1 0 0 0"/></equality>'
    file = edited(ARM, '<position joint="wrist"[^>]*>', "", "</actuator>", coupling)
    task = make_env("reach", robot={"file": file, "joints": ["elbow"]}).setup.controller(20).simulator
    task.reset(0, 20)
    elbow = [0.3 * np.sin(0.5), 0, 0.15 + 0.3 * np.cos(0.5)]
    wrists = task.task.target - 0.1 * np.array([np.sin(2.9), 0, np.cos(2.9)])
    np.testing.assert_allclose(np.linalg.norm(wrists - elbow, axis=1), 0.25)


def test_a_motor_beside_the_arm_counts_if_a_coupling_lets_it_move_the_hand():
    rotor = '<body><joint name="rotor" axis="0 1 0"/><geom type="sphere" contype="0" conaffinity="0"/></body>'
    coupling = '</actuator><equality><joint joint1="wrist" joint2="rotor"/></equality>'
    edits = ('<body name="palm"', f'{rotor}<body name="palm"', 'joint="wrist"', 'joint="rotor"', '0.7"', '0.7 0.7"')
    robot = {"file": edited(ARM, *edits, "</actuator>", coupling), "hand": "tip"}
    with pytest.raises(InputError, match="an equality couples"):
        make_env("reach", "hand_ik", robot=robot)
    env = make_env("reach", "position", robot=robot)
    env.reset(seed=0)
    for _ in range(50):
        env.step(np.array([0, 0, 0, 1.0]))
    assert env.data.joint("wrist").qpos[0] > 1


def test_a_models_own_gravity_compensation_stays_within_the_limit():
    file = edited(ARM, "<body ", '<body gravcomp="1" ', "<joint arm", '<joint actuatorgravcomp="true" arm')
    env = make_env("reach", robot={"file": file, "torque_limit": 1}, gravity_compensation=False)
    env.reset(seed=0)
    env.step(np.zeros(4))
    assert abs(env.task.torque).max() == 1


@pytest.mark.parametrize(
    ("scene", "ground"),
    [
        (
            '<geom type="plane" size="9 9 1" conaffinity="1"/>'
            '<geom type="plane" size="9 9 1" pos="5 0 3" zaxis="-1 0 0"/>',
            0,
        ),
        ('<geom type="box" size="9 9 .1" pos="0 0 .1" conaffinity="1" rgba="0 0 0 0"/>', 0.2),
        ('<geom type="plane" size="0 0 1" pos="0 0 -2" conaffinity="1"/>', -2),
    ],
)
def test_a_walker_is_set_down_on_what_is_beneath_it(scene, ground):
    task = make_env("walk", robot=edited(QUADRUPED, "<worldbody>", f"<worldbody>{scene}")).task
    assert (task.ground, task.rest_qpos[2]) == pytest.approx((ground, ground + 0.36 * np.cos(0.75) + 0.015), abs=1e-4)


def test_gymnasiums_own_model_files_load():
    file = Path(gymnasium.__file__).parent / "envs/mujoco/assets/reacher.xml"
    masses = make_env("reach", robot=file).model.body_mass
    np.testing.assert_allclose(masses, mujoco.MjModel.from_xml_path(str(file)).body_mass)


def test_the_hand_is_the_site_on_the_last_link_or_else_its_centre_of_mass_or_what_is_named():
    def hand_and_data(robot):
        env = make_env("reach", robot=robot)
        env.reset(seed=0)
        return env.task.hand.xpos[0], env.data

    for robot, expected in [
        (ARM, lambda data: data.site("tip").xpos),
        (edited(ARM, "<site[^>]*>", ""), lambda data: data.body("palm").xipos),
        ({"file": ARM, "hand": "lower"}, lambda data: data.body("lower").xpos),
    ]:
        hand, data = hand_and_data(robot)
        np.testing.assert_allclose(hand, expected(data), atol=1e-12)
    assert data.ctrl.shape == (4,) and make_env("reach", robot=robot).action_space.shape == (3,)


def test_visual_shapes_go_but_their_mass_stays():
    mesh = '<asset><mesh name="m" vertex="0 0 0 .2 0 0 0 .2 0 0 0 .2"/></asset><worldbody>'
    file = edited(ARM, "<worldbody>", mesh, "<site", '<geom type="mesh" mesh="m" contype="0" conaffinity="0"/><site')
    ours, shipped = make_env("reach", robot=file).model, mujoco.MjModel.from_xml_path(file)
    assert (ours.nmesh, shipped.nmesh) == (0, 1)
    np.testing.assert_allclose(ours.body_inertia, shipped.body_inertia)


def test_menagerie_names_go_through_its_makers_package(monkeypatch):
    Path("models/unitree_go2").mkdir(parents=True)
    shutil.copy(QUADRUPED, "models/unitree_go2/scene.xml")
    monkeypatch.setenv("MENAGERIE_ROOT", "models")
    assert make_env("walk", robot="menagerie:unitree_go2").action_space.shape == (12,)
    with pytest.raises(InputError, match="unitree_go2"):
        make_env("walk", robot="menagerie:unitree_goo2")


@pytest.mark.parametrize(
    ("task", "source", "edits", "keys", "cause"),
    [
        ("walk", ARM, (), {}, "use reach"),
        ("reach", QUADRUPED, (), {}, "set robot.hand"),
        ("reach", QUADRUPED, (), {"hand": "rear_left_shin"}, "use walk"),
        ("walk", QUADRUPED, ("<keyframe>.*</keyframe>", ""), {}, "set robot.pose.*front_left_knee: -1.5, .*rear_right"),
        ("reach", ARM, (), {"pose": "hom"}, "did you mean 'home'"),
        ("reach", ARM, (), {"pose": {"elbow": 90}}, "rests at 90"),
        ("reach", ARM, (), {"hand": "tipp"}, "did you mean 'tip'"),
        ("reach", ARM, (), {"hand": "turret"}, "hardly move"),
        ("reach", ARM, (), {"joints": ["turn", "elbo"]}, "did you mean 'elbow'"),
        ("reach", ARM, (), {"torque_limit": [1, 2]}, "has 2 numbers"),
        ("reach", ARM, (), {"timestep": 0.003}, "must divide"),
        ("reach", ARM, ("<geom fromto", "<geom frmto"), {}, "cannot read"),
        ("reach", ARM, (), {"file": "none.xml"}, "no file none.xml"),
    ],
)
def test_what_cannot_be_known_or_right_names_the_key(task, source, edits, keys, cause):
    with pytest.raises(InputError, match=cause):
        make_env(task, robot={"file": edited(source, *edits), **keys})
