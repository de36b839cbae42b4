"""Training one agent, and recording its episodes and checkpoints."""

import inspect
from array import array
from typing import Any

import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.monitor import Monitor

from actionscape.config.training import Training
from actionscape.control.setup import Setup
from actionscape.errors import DivergedError
from actionscape.learning.building import build_model
from actionscape.learning.fused import sb3_bridge
from actionscape.learning.fused.rollouts import EpisodeCallback
from actionscape.runtime.progress import progress_bar


class Recorder(EpisodeCallback):
    """Keeps each episode, and a checkpoint at the first update past each of some even distances."""

    model: PPO

    def __init__(self, training: Training) -> None:
        super().__init__()
        self.counts_episodes, self.length = bool(training.episodes), training.length
        self.wanted, self._snapshot = training.checkpoints, training.learner.snapshot
        self.checkpoints: list[dict[str, Any]] = []
        self.episodes: dict[str, array] = {
            "step": array("q"),
            "return": array("d"),
            "length": array("i"),
            "gradient_steps": array("q"),
        }
        self.bar = progress_bar(self.length, "training", "episode" if self.counts_episodes else "step")
        self._passed = -1
        self._gradient_steps = 0

    def _on_rollout_start(self) -> None:
        done = min(len(self.episodes["step"]) if self.counts_episodes else self.model.num_timesteps, self.length)
        self.bar.update(done - self.bar.n)
        self._gradient_steps = sb3_bridge.gradient_steps(self.model)
        if (passed := done * self.wanted // self.length) > self._passed:
            self._passed = passed
            self.checkpoints.append(self._snapshot(self.model))
        # A monitor would keep every episode a second time, and as Python objects.
        for env in getattr(self.training_env, "envs", ()):
            if isinstance(env, Monitor):
                env.episode_returns, env.episode_lengths, env.episode_times = [], [], []

    def _on_step(self) -> bool:
        # SB3's loop counts steps, so a budget of episodes ends here, after the last one's update.
        if self._passed == self.wanted:
            return False
        for info in self.locals["infos"]:
            if episode := info.get("episode"):
                values = (self.model.num_timesteps, episode["r"], episode["l"], self._gradient_steps)
                for column, value in zip(self.episodes.values(), values, strict=True):
                    column.append(value)
        return True

    def _on_training_end(self) -> None:
        self._on_rollout_start()
        self.bar.close()

    def arrays(self) -> dict[str, np.ndarray]:
        checkpoints = {name: np.array([kept[name] for kept in self.checkpoints]) for name in self.checkpoints[0]}
        return {
            **{f"episodes/{name}": np.asarray(column) for name, column in self.episodes.items()},
            **{f"checkpoints/{name}": values for name, values in checkpoints.items()},
        }


def train(setup: Setup, training: Training, seed: int, name: str) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    """The arrays of a run, and what its learner says of the agent."""
    # Results must not depend on the cores that a job is given.
    torch.set_num_threads(1)
    # Its decorator only imports torch's compiler, which would be a third of a job's start-up.
    torch.optim.Optimizer.add_param_group = inspect.unwrap(torch.optim.Optimizer.add_param_group)  # type: ignore[method-assign]
    model = build_model(setup, training, seed)
    model.set_logger(Logger(None, []))
    print(f"Training {name} with {type(model).__module__}.{type(model).__name__}.", flush=True)
    recorder = Recorder(training)
    try:
        model.learn(2**62 if training.episodes else training.steps, recorder, log_interval=2**62)
        if not _is_finite(model):
            raise DivergedError("an update made the weights NaN or infinite")
    except (DivergedError, ValueError) as cause:
        # Stock SB3 meets a NaN as a ValueError from torch.
        if isinstance(cause, ValueError) and "nan" not in str(cause):
            raise
        raise DivergedError(f"step {model.num_timesteps}: {str(cause).splitlines()[0]}") from cause
    return recorder.arrays(), training.learner.describe(model)


def _is_finite(model: PPO) -> bool:
    return all(parameter.isfinite().all() for parameter in model.policy.parameters())
