"""Two wheels on their own axles, with any actuators and any way from an action to `ctrl`."""

import random
import tempfile
from pathlib import Path

import gymnasium
import mujoco
import numpy as np
from gymnasium import spaces
from gymnasium.envs.mujoco import MujocoEnv
from mujoco import mj_step

INERTIA, TIMESTEP, SUBSTEPS = 0.05, 0.004, 5
MOTORS = '<motor joint="a" ctrlrange="-2 2"/><motor joint="b" ctrlrange="-3 3"/>'
XML = """<mujoco><compiler angle="radian"/><option timestep="0.004" gravity="0 0 0" {option}/>{top}<worldbody>
<body {body}><joint name="a" range="-1 2" {joint}/><inertial pos="0 0 0" mass="1" diaginertia=".05 .05 .05"/></body>
<body><joint name="b" range="-2 0.5"/><inertial pos="0 0 0" mass="1" diaginertia=".05 .05 .05"/></body>
</worldbody><actuator>{actuators}</actuator></mujoco>"""


def xml(actuators=MOTORS, top="", option="", joint="", body=""):
    return XML.format(actuators=actuators, top=top, option=option, joint=joint, body=body)


def halves(env):
    for _ in range(SUBSTEPS):
        mujoco.mj_step1(env.model, env.data)
        mujoco.mj_step2(env.model, env.data)


STEPPERS = {
    "do_simulation": lambda env: env.do_simulation(env.data.ctrl.copy(), SUBSTEPS),
    "one by one": lambda env: [env.do_simulation(ctrl, 1) for ctrl in np.tile(env.data.ctrl, (SUBSTEPS, 1))],
    "mj_step": lambda env: mujoco.mj_step(env.model, env.data, nstep=SUBSTEPS),
    "imported": lambda env: mj_step(env.model, env.data, SUBSTEPS),
    "halves": halves,
    "hidden": lambda env, step=mj_step: step(env.model, env.data, SUBSTEPS),
    "irregular": lambda env: mujoco.mj_step(env.model, env.data, int(env.np_random.integers(3, 7))),
    "fading": lambda env: [env.do_simulation(env.data.ctrl * 0.9, 1) for _ in range(SUBSTEPS)],
}
CHANCE = {
    "np_random": lambda env: env.np_random.random(),
    "default_rng": lambda env: np.random.default_rng().random(),
    "RandomState": lambda env: np.random.RandomState().rand(),
    "global numpy": lambda env: np.random.rand(),
    "global random": lambda env: random.random(),
    "system": lambda env: random.SystemRandom().random(),
}


class Wheels(MujocoEnv):
    def __init__(
        self, to_ctrl=None, bounds=None, stepper="do_simulation", frame_skip=5, start=None, chance=None, **parts
    ):
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder) / "wheels.xml").write_text(xml(**parts))
            super().__init__(str(path), frame_skip, spaces.Box(-np.inf, np.inf, (4,), np.float64))
        if bounds:
            self.action_space = spaces.Box(*bounds, self.action_space.shape, np.float32)
        if chance:
            self.model.dof_armature[:] = CHANCE[chance](self) / 10
        self.to_ctrl, self.stepper, self.start = to_ctrl, stepper, start
        self.rng, self.angles, self.bonus = np.random.default_rng(), self.data.qpos[:], 0.0

    def reset_model(self):
        if self.start:
            self.data.qpos = self.start(self)
        return self.state_vector()

    def step(self, action):
        self.data.ctrl = self.to_ctrl(action, self) if self.to_ctrl else action
        STEPPERS[self.stepper](self)
        return self.state_vector(), self.angles[0] + self.bonus, False, False, {}


class Twice(gymnasium.Wrapper):
    def step(self, action):
        self.env.step(action)
        return self.env.step(action)


def composed():
    """The same wheels in dm_control's composer, which compiles them anew at each reset."""
    from dm_control import composer, mjcf
    from dm_control.composer.observation import observable
    from shimmy import DmControlCompatibilityV0

    entity = composer.ModelWrapperEntity(mjcf.from_xml_string(xml()))
    joints = entity.mjcf_model.find_all("joint")
    seen = {name: observable.MJCFFeature(name, joints) for name in ("qpos", "qvel")}
    for one in seen.values():
        one.enabled = True
    task = type("Task", (composer.NullTask,), {"task_observables": seen})(entity)
    task.set_timesteps(SUBSTEPS * TIMESTEP, TIMESTEP)
    return DmControlCompatibilityV0(composer.Environment(task, 2.0, strip_singleton_obs_buffer_dim=True))


gymnasium.register("Wheels-v0", Wheels, max_episode_steps=50)
gymnasium.register("WheelsTwice-v0", lambda: Twice(Wheels()), max_episode_steps=50)
gymnasium.register(
    "WheelsRescaled-v0",
    lambda: gymnasium.wrappers.RescaleAction(Wheels(), np.float32(0), np.float32(1)),
    max_episode_steps=50,
)
gymnasium.register("WheelsComposed-v0", composed)
