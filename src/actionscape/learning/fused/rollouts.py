"""SB3's rollout collection, with the policy computed by the kernels."""

from typing import Any

import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.buffers import RolloutBuffer
from stable_baselines3.common.callbacks import BaseCallback, ConvertCallback
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv, VecEnv

from actionscape.control.env import ControlledEnv
from actionscape.learning.fused.actors import KernelActor, TorchActor, as_actions
from actionscape.learning.fused.advantages import estimate_advantages
from actionscape.learning.fused.heads import draw_noise
from actionscape.learning.fused.network import Network
from actionscape.learning.fused.obstacles import Edits, policy_obstacle, sizes_of
from actionscape.learning.sampling import play


class EpisodeCallback(BaseCallback):
    """A callback that reads only `dones` and `infos`, and only where an episode ends.

    It promises that the steps in between may be taken without it, and that it leaves the model as it is.
    """


class Rollout:
    """Fills a rollout buffer once."""

    def __init__(self, learner: PPO, env: VecEnv, callback: BaseCallback, buffer: RolloutBuffer, steps: int) -> None:
        self.learner, self.env, self.callback, self.buffer, self.steps = learner, env, callback, buffer, steps
        self.bootstraps = getattr(learner, "bootstraps", True)
        outline = Network(*sizes_of(learner))
        self.observations = np.empty((steps, env.num_envs, outline.observations), np.float32)
        self.actions = np.empty((steps, env.num_envs, outline.action_size), np.float32)
        self.rewards = np.empty((steps, env.num_envs))
        self.ends = np.zeros((steps, env.num_envs), bool)
        self.first_starts = learner._last_episode_starts
        # From NumPy's global stream, which is the one that SB3 seeds.
        self.noise = draw_noise(outline, np.random.default_rng(np.random.randint(2**31)), steps, env.num_envs)

        is_absent = type(callback) is ConvertCallback and callback.callback is None
        self.is_watched = not (is_absent or isinstance(callback, EpisodeCallback))
        self.actor: Any
        self._choose_actor()
        # The short cut records only what the network saw, which must then be the raw observations.
        self.monitor = None if self.is_watched or self.actor.scaling is not None else _monitored_batch(env)

    def _choose_actor(self) -> None:
        """Only a callback can have edited the policy since the learner found no obstacle."""
        if self.is_watched and policy_obstacle(self.learner):
            self.actor, self.edits = TorchActor(self.learner, self.actions), None
        else:
            self.actor = KernelActor(self.learner, self.observations, self.actions, self.noise)
            self.edits = Edits(self.learner) if self.is_watched else None

    def collect(self, until_episode_ends: bool = False) -> bool:
        """False if the callback ended training."""
        step = 0
        while step < self.steps:
            if self.monitor:
                step = self._skip_ahead(self.monitor, step)
            if not self._step(step):
                return False
            step += 1
            if until_episode_ends and self.ends[step - 1, 0]:
                break
        self._finish(step)
        return True

    def _skip_ahead(self, monitor: Monitor, first: int) -> int:
        """Take the steps that cannot end an episode or the rollout directly, past SB3's wrappers."""
        env: Any = monitor.env
        simulator = env.simulator
        stop = min(first + simulator.horizon - simulator.elapsed, self.steps) - 1
        act_at = self.actor.act_on(env.controller.observation, env.controller.action)
        play(env.controller, act_at, self.rewards, range(first, stop))
        monitor.rewards += self.rewards[first:stop, 0].tolist()
        monitor.total_steps += stop - first
        self.learner.num_timesteps += stop - first
        self.learner._last_obs = env.controller.observation
        return stop

    def _step(self, step: int) -> bool:
        learner = self.learner
        clipped_actions = self.actor.act(step, learner._last_obs)
        new_obs, rewards, dones, infos = self.env.step(clipped_actions)
        learner.num_timesteps += self.env.num_envs

        self.step_locals: dict[str, Any] = {"new_obs": new_obs, "rewards": rewards, "dones": dones, "infos": infos}
        if self.is_watched:
            self.step_locals |= self._further_locals(step, clipped_actions)
        self.callback.update_locals(self.step_locals)
        if not self.callback.on_step():
            return False
        if self.edits:
            self._choose_actor()
        elif self.is_watched:
            self.actor.refresh()

        self.rewards[step] = rewards
        learner._update_info_buffer(infos, dones)
        if True in dones.tolist():
            self.ends[step] = dones
            self._bootstrap(step, dones, infos)
        if self.is_watched:
            self._add(step)
        learner._last_obs, learner._last_episode_starts = new_obs, dones  # type: ignore[assignment]
        return True

    def _further_locals(self, step: int, clipped_actions: np.ndarray) -> dict[str, Any]:
        """The rest of what SB3's own loop shows a callback."""
        values, log_probabilities = self.actor.judge(slice(step, step + 1))
        return {
            "self": self.learner,
            "env": self.env,
            "callback": self.callback,
            "rollout_buffer": self.buffer,
            "n_rollout_steps": self.steps,
            "n_steps": step,
            "obs_tensor": torch.from_numpy(self.learner._last_obs),
            "actions": as_actions(self.learner, self.actions[step]),
            "clipped_actions": clipped_actions,
            "values": torch.from_numpy(values[:, None]),
            "log_probs": torch.from_numpy(log_probabilities),
        }

    def _bootstrap(self, step: int, dones: np.ndarray, infos: list[dict[str, Any]]) -> None:
        cut_short = [
            copy
            for copy in np.flatnonzero(dones)
            if infos[copy].get("TimeLimit.truncated") and infos[copy].get("terminal_observation") is not None
        ]
        if cut_short and self.bootstraps:
            last = np.array([infos[copy]["terminal_observation"] for copy in cut_short])
            self.rewards[step, cut_short] += self.learner.gamma * self.actor.values_of(last)

    def _add(self, step: int) -> None:
        """As the buffer's `add`, from the arrays that the callback saw and may have changed."""
        buffer, shown = self.buffer, self.step_locals
        buffer.observations[step], buffer.episode_starts[step] = (
            self.learner._last_obs,
            self.learner._last_episode_starts,
        )
        buffer.actions[step], buffer.rewards[step] = shown["actions"].reshape(buffer.n_envs, -1), self.rewards[step]
        buffer.values[step], buffer.log_probs[step] = shown["values"].numpy()[:, 0], shown["log_probs"].numpy()
        buffer.pos, buffer.full = step + 1, step + 1 == buffer.buffer_size

    def _add_all(self, stop: int) -> None:
        buffer = self.buffer
        values, log_probabilities = self.actor.judge(slice(stop))
        for target, source in (
            (buffer.observations, self.observations[:stop]),
            (buffer.actions, self.actions[:stop]),
            (buffer.rewards, self.rewards[:stop]),
            (buffer.values, values),
            (buffer.log_probs, log_probabilities),
        ):
            target[:stop] = source.reshape(-1, *target.shape[1:])
        buffer.episode_starts[0], buffer.episode_starts[1:stop] = self.first_starts, self.ends[: stop - 1]
        buffer.pos, buffer.full = stop, stop == buffer.buffer_size

    def _finish(self, steps: int) -> None:
        buffer = self.buffer
        if not self.is_watched:
            self._add_all(steps)
        last_values = self.actor.values_of(self.step_locals["new_obs"])
        discounts = float(buffer.gamma), float(buffer.gae_lambda)
        buffer.advantages[:steps] = estimate_advantages(
            buffer.rewards[:steps], buffer.values[:steps], self.ends[:steps], last_values, *discounts
        )
        buffer.returns = buffer.advantages + buffer.values
        self.callback.update_locals({"n_steps": steps, "values": torch.from_numpy(last_values[:, None])})


def _monitored_batch(env: VecEnv) -> Monitor | None:
    """The monitor, if nothing else stands between SB3 and one copy of a task with episodes of a fixed length."""
    if type(env) is DummyVecEnv and env.num_envs == 1 and type(monitor := env.envs[0]) is Monitor:
        inner = monitor.env
        if type(inner) is ControlledEnv and inner.simulator.fixed_length:
            return monitor
    return None
