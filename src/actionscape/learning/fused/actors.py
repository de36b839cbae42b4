"""The policy's part in a rollout: by the kernels, or by torch once a callback has edited it beyond them."""

from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3 import PPO
from stable_baselines3.common.utils import obs_as_tensor

from actionscape.control.env import action_bounds
from actionscape.learning.fused import sb3_bridge
from actionscape.learning.fused.heads import act, no_scaling, normalised, predict_log_probabilities, predict_values
from actionscape.learning.fused.network import transpose_weights


class KernelActor:
    """Writes each step's raw observations and drawn actions to [step, copy, entry] arrays."""

    def __init__(self, learner: PPO, observations: np.ndarray, actions: np.ndarray, noise: np.ndarray) -> None:
        self.learner, self.observations, self.actions = learner, observations, actions
        self.model = model = sb3_bridge.share_model(learner)
        self.scaling = sb3_bridge.scaling_of(learner)
        self.seen, self.applied = observations[0].copy(), actions[0].copy()
        space = learner.action_space
        # float32 may round another type's bounds outwards.
        self.clips_exactly = model.discrete or space.dtype == np.float32
        policy = (model.actor, model.discrete, model.transposed[None], model.work)
        scaling = no_scaling(observations.shape[2]) if self.scaling is None else self.scaling
        limits, records = (scaling, action_bounds(space)), (observations, actions, noise)
        # Nothing here may refer back to `self`, or the arrays would wait for the garbage collector.
        self.act_on: Callable[..., Callable[[int], None]] = lambda observation, applied: partial(
            act, *policy, *limits, observation, applied, *records
        )
        self._act_at = self.act_on(self.seen, self.applied)

    def act(self, step: int, observation: np.ndarray) -> np.ndarray:
        """The actions for the environment."""
        self.seen[...] = observation.reshape(self.seen.shape)
        self._act_at(step)
        if self.scaling is not None:
            self.observations[step] = self.seen
        if self.clips_exactly:
            return as_actions(self.learner, self.applied)
        return _clipped(self.learner, as_actions(self.learner, self.actions[step]))

    def judge(self, steps: slice) -> tuple[np.ndarray, np.ndarray]:
        """The values and log-probabilities of these steps."""
        model, inputs = self.model, self._inputs(self.observations[steps])
        actions = self.actions[steps].reshape(len(inputs), -1)
        return (
            predict_values(model.critic, model.transposed, model.work, inputs),
            predict_log_probabilities(model.actor, model.discrete, model.transposed, model.work, inputs, actions),
        )

    def values_of(self, observations: np.ndarray) -> np.ndarray:
        inputs = self._inputs(np.array(observations, np.float32, order="C"))
        return predict_values(self.model.critic, self.model.transposed, self.model.work, inputs)

    def refresh(self) -> None:
        """Follow numbers that have changed in place."""
        transpose_weights(self.model.actor, self.model.critic, self.model.parameters, self.model.transposed)
        if self.scaling is not None:
            self.scaling[...] = sb3_bridge.scaling_of(self.learner)

    def _inputs(self, observations: np.ndarray) -> np.ndarray:
        rows = observations.reshape(-1, self.seen.shape[1])
        return rows if self.scaling is None else normalised(rows, self.scaling)


class TorchActor:
    """The same, as SB3's loop calls the policy. It can judge only the step that it has just taken."""

    def __init__(self, learner: PPO, actions: np.ndarray) -> None:
        self.learner, self.actions = learner, actions

    def act(self, step: int, observation: np.ndarray) -> np.ndarray:
        with torch.no_grad():
            results = self.learner.policy(obs_as_tensor(observation, self.learner.device))
        actions, self._values, self._log_probabilities = (result.cpu().numpy() for result in results)
        self.actions[step] = actions.reshape(len(actions), -1)
        return _clipped(self.learner, actions)

    def judge(self, steps: slice) -> tuple[np.ndarray, np.ndarray]:
        return self._values.ravel(), self._log_probabilities

    def values_of(self, observations: np.ndarray) -> np.ndarray:
        with torch.no_grad():
            values = self.learner.policy.predict_values(obs_as_tensor(observations, self.learner.device))
        return values.cpu().numpy().ravel()

    def refresh(self) -> None:
        pass


def as_actions(learner: PPO, rows: np.ndarray) -> np.ndarray:
    """A copy, in the type and shape of torch's samples."""
    space = learner.action_space
    dtype = np.float32 if isinstance(space, spaces.Box) else np.int64
    return rows.astype(dtype).reshape(len(rows), *space.shape)  # type: ignore[misc]


def _clipped(learner: PPO, actions: np.ndarray) -> np.ndarray:
    space = learner.action_space
    if not isinstance(space, spaces.Box):
        return actions
    if learner.policy.squash_output:
        return learner.policy.unscale_action(actions)
    return np.clip(actions, space.low, space.high)
