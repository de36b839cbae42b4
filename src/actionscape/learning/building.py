"""From a job's training settings to an SB3 model."""

from typing import Any

import stable_baselines3
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv, VecEnv, VecNormalize

from actionscape.config.training import Training
from actionscape.control.env import ControlledEnv
from actionscape.control.setup import Setup
from actionscape.learning.vec_env import BatchedEnv
from actionscape.tasks.batched import BatchedSimulator


def build_model(setup: Setup, training: Training, seed: int) -> stable_baselines3.PPO:
    learner, env, arguments = ingredients(setup, training, seed)
    return learner("MlpPolicy", env, **arguments)


def ingredients(setup: Setup, training: Training, seed: int) -> tuple[Any, VecEnv, dict[str, Any]]:
    """The learner's class, its environment and its other arguments."""
    first, copies = ControlledEnv(setup), training.envs
    env: VecEnv
    if copies > 1 and isinstance(first.simulator, BatchedSimulator):
        env = BatchedEnv(setup, copies)
    else:
        env = DummyVecEnv([lambda: Monitor(first), *[lambda: Monitor(ControlledEnv(setup))] * (copies - 1)])
    learner, arguments = training.learner.build(training, first.simulator.horizon)
    if training.normalize:
        env = VecNormalize(env, gamma=arguments["gamma"], **dict(training.normalize))
    return learner, env, arguments | {"seed": seed, "device": "cpu"}
