"""Many copies of a batched task as one SB3 `VecEnv`, for large rollouts."""

from typing import Any

import numpy as np
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvStepReturn

from actionscape.control.setup import Setup
from actionscape.errors import DivergedError


class BatchedEnv(VecEnv):
    """Each copy restarts as its episode ends, and reports that as SB3's `Monitor` would."""

    render_mode = None

    def __init__(self, setup: Setup, copies: int) -> None:
        self.setup = setup
        self.controller = setup.controller(copies)
        self.simulator = self.controller.simulator
        self._returns = np.zeros(copies)
        super().__init__(copies, self.controller.observation_space, self.controller.action_space)

    def reset(self) -> np.ndarray:
        self.simulator.reset(self._seeds[0], self.num_envs)
        self._reset_seeds()
        self._returns[:] = 0
        return self.controller.observation.copy()

    def step_async(self, actions: np.ndarray) -> None:
        np.clip(actions, self.action_space.low, self.action_space.high, out=self.controller.action)  # type: ignore[attr-defined]

    def step_wait(self) -> VecEnvStepReturn:
        simulator = self.simulator
        self.controller.step()
        if simulator.diverged().any():
            raise DivergedError("the physics diverged")
        self._returns += simulator.reward
        rewards, dones = simulator.reward.astype(np.float32), simulator.over.copy()
        infos: list[dict[str, Any]] = [{} for _ in rewards]
        for copy in (ended := np.flatnonzero(dones)):
            infos[copy] = {
                "terminal_observation": self.controller.observation[copy].copy(),
                "TimeLimit.truncated": not simulator.terminated[copy],
                "episode": {"r": float(self._returns[copy]), "l": int(simulator.length[copy])},
            }
        if len(ended):
            for copy in () if (succeeded := simulator.succeeded()) is None else ended:
                infos[copy]["is_success"] = bool(succeeded[copy])  # type: ignore[index]
            self._returns[ended] = 0
            simulator.restart(ended)
        return self.controller.observation.copy(), rewards, dones, infos

    def close(self) -> None:
        pass

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        raise NotImplementedError("the copies are not separate environments")

    def env_method(self, method_name: str, *args: Any, indices: Any = None, **kwargs: Any) -> list[Any]:
        raise NotImplementedError("the copies are not separate environments")

    def env_is_wrapped(self, wrapper_class: type, indices: Any = None) -> list[bool]:
        return [wrapper_class.__name__ == "Monitor" for _ in self._get_indices(indices)]
