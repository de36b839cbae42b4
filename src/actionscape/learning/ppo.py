"""SB3's PPO, with rollouts and updates computed by the kernels."""

import logging
import math
from typing import Any

import numpy as np
import stable_baselines3
from stable_baselines3.common.buffers import RolloutBuffer
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.utils import explained_variance
from stable_baselines3.common.vec_env import VecEnv

from actionscape.errors import DivergedError
from actionscape.learning.fused import loss, sb3_bridge
from actionscape.learning.fused.heads import normalised
from actionscape.learning.fused.obstacles import is_from_a_library, training_obstacle
from actionscape.learning.fused.rollouts import Rollout
from actionscape.learning.fused.update import run_epoch
from actionscape.learning.vec_wrappers import note_reward_scaling, refuse_normalizing_twice

_LOG = logging.getLogger(__name__)


class PPO(stable_baselines3.PPO):
    """A drop-in for `stable_baselines3.PPO`, which takes over for settings that the kernels do not cover."""

    #: Whether a rollout ends with the first episode.
    episodic = False

    def __init__(self, policy: str | type[ActorCriticPolicy], *args: Any, **kwargs: Any) -> None:
        # "auto" would pick a GPU, on which such a small network is slower even in stock SB3.
        if policy in ("MlpPolicy", ActorCriticPolicy) and kwargs.get("device", "auto") == "auto":
            kwargs["device"] = "cpu"
        super().__init__(policy, *args, **kwargs)

    def _setup_learn(self, *args: Any, **kwargs: Any) -> tuple[int, BaseCallback]:
        self._obstacle: str | None = None
        if normalize := self.get_vec_normalize_env():
            refuse_normalizing_twice(self, normalize)
        if np.any(getattr(self.action_space, "start", 0)):
            _LOG.warning("SB3 numbers actions from 0, unlike %s; make_env shifts them.", self.action_space)
        return super()._setup_learn(*args, **kwargs)

    def _excluded_save_params(self) -> list[str]:
        return [*super()._excluded_save_params(), "_obstacle"]

    def _leaves_to(self, method: Any) -> bool:
        """Whether this method of the parent class must do the work. A callback may change the answer at any time."""
        obstacle = (
            training_obstacle(self)
            if is_from_a_library(getattr(method, "__func__", None))
            else "a parent class's own method"
        )
        if obstacle and obstacle != getattr(self, "_obstacle", None):
            self._hand_over(obstacle)
            self._obstacle = obstacle
        return obstacle is not None

    def _hand_over(self, obstacle: str) -> None:
        _LOG.warning("Training on stock SB3: the fused path does not cover %s.", obstacle)

    def collect_rollouts(
        self, env: VecEnv, callback: BaseCallback, rollout_buffer: RolloutBuffer, n_rollout_steps: int
    ) -> bool:
        note_reward_scaling(self)
        if self._leaves_to(super().collect_rollouts):
            return super().collect_rollouts(env, callback, rollout_buffer, n_rollout_steps)
        self.policy.set_training_mode(False)
        rollout_buffer.reset()
        callback.on_rollout_start()
        if not Rollout(self, env, callback, rollout_buffer, n_rollout_steps).collect(self.episodic):
            return False
        callback.on_rollout_end()
        return True

    def train(self) -> None:
        if self._leaves_to(super().train):
            return super().train()
        self.policy.set_training_mode(True)
        self._update_learning_rate(self.policy.optimizer)
        model = sb3_bridge.share_model(self)
        objective, adam, samples = sb3_bridge.loss_of(self), sb3_bridge.share_adam(self), self._samples()
        max_kl = math.inf if self.target_kl is None else 1.5 * self.target_kl
        epochs = []
        for epoch in range(self.n_epochs):
            # The same call as SB3's buffer makes, so the same seed gives the same minibatches.
            order = np.random.permutation(len(samples.values))
            epochs.append(run_epoch(model, objective, adam, samples, order, self.batch_size or len(order), max_kl))
            self._n_updates += 1
            if (divergence := epochs[-1][-1, loss.APPROXIMATE_KL]) > max_kl:
                if self.verbose >= 1:
                    print(f"Early stopping at step {epoch} due to reaching max kl: {divergence:.2f}")
                break
        sb3_bridge.store_adam_steps(self, adam)
        if not np.isfinite(model.parameters).all():
            raise DivergedError("an update made the weights NaN or infinite")
        self._record(epochs, model, objective, samples)

    def _samples(self) -> loss.Samples:
        buffer = self.rollout_buffer
        arrays = (
            buffer.observations,
            buffer.actions,
            buffer.log_probs,
            buffer.values,
            buffer.advantages,
            buffer.returns,
        )
        count = buffer.size() * buffer.n_envs
        # SB3 numbers the samples copy by copy. Its `get` leaves them that way, if a callback has called it.
        observations, actions, *numbers = (
            np.ascontiguousarray(array if buffer.generator_ready else array[: buffer.size()].swapaxes(0, 1), np.float32)
            for array in arrays
        )
        observations, scaling = observations.reshape(count, -1), sb3_bridge.scaling_of(self)
        observations = observations if scaling is None else normalised(observations, scaling)
        return loss.Samples(observations, actions.reshape(count, -1), *map(np.ravel, numbers))

    def _record(self, epochs: list[np.ndarray], model: loss.Model, objective: loss.Loss, samples: loss.Samples) -> None:
        """Log what SB3 logs."""
        means = np.concatenate(epochs).mean(axis=0)
        logged = {
            "entropy_loss": -means[loss.ENTROPY],
            "policy_gradient_loss": means[loss.POLICY],
            "value_loss": means[loss.VALUE],
            "approx_kl": epochs[-1][:, loss.APPROXIMATE_KL].mean(),
            "clip_fraction": means[loss.CLIP_FRACTION],
            "loss": epochs[-1][-1, loss.TOTAL],
            "explained_variance": explained_variance(samples.values, samples.returns),
            "clip_range": objective.clip_range,
        }
        if not model.discrete:
            logged["std"] = np.exp(model.parameters[: samples.actions.shape[1]]).mean()
        if self.clip_range_vf is not None:
            logged["clip_range_vf"] = objective.clip_range_vf
        for name, value in logged.items():
            self.logger.record(f"train/{name}", float(value))
        self.logger.record("train/n_updates", self._n_updates, exclude="tensorboard")
