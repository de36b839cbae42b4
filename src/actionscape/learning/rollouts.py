"""SB3's rollout collection, with the policy computed by the kernels."""

from functools import partial
from typing import Any

import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.buffers import RolloutBuffer
from stable_baselines3.common.callbacks import BaseCallback, ConvertCallback
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv, VecEnv

from actionscape.control.env import ControlledEnv, action_bounds
from actionscape.learning.advantages import estimate_advantages
from actionscape.learning.loss import bind
from actionscape.learning.network import transpose_weights
from actionscape.learning.policy import act, draw_noise, no_scaling, predict_log_probabilities, predict_values
from actionscape.learning.sampling import play
from actionscape.learning.sb3_bridge import network_of, share_vector


class EpisodeCallback(BaseCallback):
    """A callback that reads only `dones` and `infos`, and only where an episode ends.

    It promises that the steps in between may be taken without it.
    """


class Rollout:
    """Fills a rollout buffer once."""

    def __init__(self, learner: PPO, env: VecEnv, callback: BaseCallback, buffer: RolloutBuffer, steps: int) -> None:
        self.learner, self.env, self.callback, self.buffer, self.steps = learner, env, callback, buffer, steps
        self.bootstraps = getattr(learner, "bootstraps", True)
        network = network_of(learner)
        self.model = model = bind(network, share_vector(list(learner.policy.parameters())))
        self.observations = np.empty((steps, env.num_envs, network.observations), np.float32)
        self.actions = np.empty((steps, env.num_envs, network.action_size), np.float32)
        self.rewards = np.empty((steps, env.num_envs))
        self.ends = np.zeros((steps, env.num_envs), bool)
        self.seen, self.applied = self.observations[0].copy(), self.actions[0].copy()
        self.first_starts = learner._last_episode_starts

        # From NumPy's global stream, which is the one that SB3 seeds.
        noise = draw_noise(network, np.random.default_rng(np.random.randint(2**31)), steps, env.num_envs)
        policy = (model.actor, model.discrete, model.transposed[None], model.work)
        limits = (no_scaling(network.observations), action_bounds(learner.action_space))
        # Nothing here may refer back to `self`, or the arrays would wait for the garbage collector.
        records = (self.observations, self.actions, noise)
        self.act_on = lambda observation, applied: partial(act, *policy, *limits, observation, applied, *records)
        self.act_at = self.act_on(self.seen, self.applied)
        self.values_of = partial(predict_values, model.critic, model.transposed, model.work)
        self.log_probabilities_of = partial(
            predict_log_probabilities, model.actor, model.discrete, model.transposed, model.work
        )

        is_absent = type(callback) is ConvertCallback and callback.callback is None
        self.is_watched = not (is_absent or isinstance(callback, EpisodeCallback))
        self.monitor = None if self.is_watched else _monitored_batch(env)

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
        act_at = self.act_on(simulator.observation, env.controller.action)
        play(env.controller, act_at, self.rewards, range(first, stop))
        monitor.rewards += self.rewards[first:stop, 0].tolist()
        monitor.total_steps += stop - first
        self.learner.num_timesteps += stop - first
        self.learner._last_obs = simulator.observation
        return stop

    def _step(self, step: int) -> bool:
        learner, model = self.learner, self.model
        self.seen[...] = learner._last_obs.reshape(self.seen.shape)  # type: ignore[union-attr]
        if self.is_watched:
            # The callback may have changed the weights.
            transpose_weights(model.actor, model.critic, model.parameters, model.transposed)
        self.act_at(step)
        clipped_actions = self._as_actions(self.applied)
        new_obs, rewards, dones, infos = self.env.step(clipped_actions)
        learner.num_timesteps += self.env.num_envs

        self.step_locals: dict[str, Any] = {"new_obs": new_obs, "rewards": rewards, "dones": dones, "infos": infos}
        if self.is_watched:
            self.step_locals |= self._further_locals(step, clipped_actions)
        self.callback.update_locals(self.step_locals)
        if not self.callback.on_step():
            return False

        self.rewards[step] = rewards
        learner._update_info_buffer(infos, dones)
        if True in dones.tolist():
            self.ends[step] = dones
            self._bootstrap(step, dones, infos)
        if self.is_watched:
            values, log_probs = self.step_locals["values"], self.step_locals["log_probs"]
            self._fill_buffer(step, step + 1, values.numpy(), log_probs.numpy())
        learner._last_obs, learner._last_episode_starts = new_obs, dones  # type: ignore[assignment]
        return True

    def _as_actions(self, rows: np.ndarray) -> np.ndarray:
        dtype = np.int64 if self.model.discrete else np.float32
        return rows.astype(dtype).reshape(len(rows), *self.learner.action_space.shape)  # type: ignore[misc]

    def _further_locals(self, step: int, clipped_actions: np.ndarray) -> dict[str, Any]:
        """The rest of what SB3's own loop shows a callback."""
        return {
            "self": self.learner,
            "env": self.env,
            "callback": self.callback,
            "rollout_buffer": self.buffer,
            "n_rollout_steps": self.steps,
            "n_steps": step,
            "obs_tensor": torch.from_numpy(self.learner._last_obs),
            "actions": self._as_actions(self.actions[step]),
            "clipped_actions": clipped_actions,
            "values": torch.from_numpy(self.values_of(self.seen)[:, None]),
            "log_probs": torch.from_numpy(self.log_probabilities_of(self.seen, self.actions[step])),
        }

    def _bootstrap(self, step: int, dones: np.ndarray, infos: list[dict[str, Any]]) -> None:
        cut_short = [
            copy
            for copy in np.flatnonzero(dones)
            if infos[copy].get("TimeLimit.truncated") and infos[copy].get("terminal_observation") is not None
        ]
        if cut_short and self.bootstraps:
            last = np.array([infos[copy]["terminal_observation"] for copy in cut_short], np.float32)
            self.rewards[step, cut_short] += self.learner.gamma * self.values_of(last.reshape(len(last), -1))

    def _fill_buffer(self, first: int, stop: int, values: np.ndarray, log_probabilities: np.ndarray) -> None:
        buffer, rows = self.buffer, slice(first, stop)
        for target, source in (
            (buffer.observations, self.observations[rows]),
            (buffer.actions, self.actions[rows]),
            (buffer.rewards, self.rewards[rows]),
            (buffer.values, values),
            (buffer.log_probs, log_probabilities),
        ):
            target[rows] = source.reshape(-1, *target.shape[1:])
        buffer.episode_starts[first] = self.ends[first - 1] if first else self.first_starts
        buffer.episode_starts[first + 1 : stop] = self.ends[first : stop - 1]
        buffer.pos, buffer.full = stop, stop == buffer.buffer_size

    def _finish(self, steps: int) -> None:
        buffer = self.buffer
        if not self.is_watched:
            observations, actions = (
                rows[:steps].reshape(-1, rows.shape[2]) for rows in (self.observations, self.actions)
            )
            self._fill_buffer(0, steps, self.values_of(observations), self.log_probabilities_of(observations, actions))
        self.seen[...] = self.step_locals["new_obs"].reshape(self.seen.shape)
        last_values = self.values_of(self.seen)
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
