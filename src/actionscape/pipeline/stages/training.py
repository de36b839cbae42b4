"""Training one agent."""

from array import array
from typing import Any

import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.monitor import Monitor

from actionscape.control.env import Setup
from actionscape.errors import DivergedError
from actionscape.learning.building import build_model
from actionscape.learning.fused import sb3_bridge
from actionscape.learning.fused.rollouts import EpisodeCallback
from actionscape.runtime.progress import progress_bar
from actionscape.store import gains as gains_store
from actionscape.store.files import Made


class Recorder(EpisodeCallback):
    """Keeps each episode, and a checkpoint at the first update past each of some even distances."""

    model: PPO

    def __init__(self, training: dict[str, Any]) -> None:
        super().__init__()
        self.counts_episodes = "episodes" in training
        self.length = training["episodes" if self.counts_episodes else "steps"]
        self.wanted = training["checkpoints"]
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
            self.checkpoints.append(sb3_bridge.snapshot(self.model, self.model.get_vec_normalize_env()))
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


def train_agent(job: dict[str, Any], gains_path: str) -> Made:
    settings = job["settings"]
    training, gains = settings["training"], gains_store.read_gains(gains_path)
    # Results must not depend on the cores that a job is given.
    torch.set_num_threads(1)
    model = build_model(Setup.from_settings(settings, gains), training, settings["seed"])
    model.set_logger(Logger(None, []))
    print(f"Training {job['name']} with {type(model).__module__}.{type(model).__name__}.", flush=True)
    recorder = Recorder(training)
    try:
        model.learn(training.get("steps", 2**62), recorder, log_interval=2**62)
        if not _is_finite(model):
            raise DivergedError("an update made the weights NaN or infinite")
    except (DivergedError, ValueError) as cause:
        # Stock SB3 meets a NaN as a ValueError from torch.
        if isinstance(cause, ValueError) and "nan" not in str(cause):
            raise
        raise DivergedError(f"{job['name']}, step {model.num_timesteps}: {str(cause).splitlines()[0]}") from cause
    details = {"agent": sb3_bridge.describe(model, model.get_vec_normalize_env()), "gains": gains}
    return Made(recorder.arrays(), details)


def _is_finite(model: PPO) -> bool:
    return all(parameter.isfinite().all() for parameter in model.policy.parameters())
