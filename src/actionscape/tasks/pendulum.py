"""Gymnasium's Pendulum-v1."""

import math
from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np

from actionscape.runtime.compiled import exact_kernel
from actionscape.tasks.angles import wrapped
from actionscape.tasks.batched import BatchedSimulator
from actionscape.tasks.joints import JOINT
from actionscape.tasks.simulator import vector_space

ANGLE, SPEED, TORQUE, SINE = range(4)
MAX_SPEED, MAX_TORQUE, TIMESTEP = 8.0, 2.0, 0.05


@exact_kernel
def _observe(state: np.ndarray, observation: np.ndarray, running: np.ndarray) -> None:
    for copy in running:
        # Gravity needs the same sine in the next step, and at full precision.
        state[copy, SINE] = math.sin(state[copy, ANGLE])
        observation[copy, 0] = math.cos(state[copy, ANGLE])
        observation[copy, 1] = state[copy, SINE]
        observation[copy, 2] = state[copy, SPEED]


@exact_kernel
def _swing(state: np.ndarray, observation: np.ndarray, reward: np.ndarray, running: np.ndarray) -> None:
    for copy in running:
        angle, speed, torque = state[copy, ANGLE], state[copy, SPEED], state[copy, TORQUE]
        from_upright = wrapped(angle)
        reward[copy] = -(from_upright**2 + 0.1 * speed**2 + 0.001 * torque**2)
        speed = min(max(speed + (15.0 * state[copy, SINE] + 3.0 * torque) * TIMESTEP, -MAX_SPEED), MAX_SPEED)
        state[copy, ANGLE], state[copy, SPEED] = angle + speed * TIMESTEP, speed
    _observe(state, observation, running)


class Pendulum(BatchedSimulator):
    best_copies = 256
    timestep = TIMESTEP
    carried = (*BatchedSimulator.carried, "_shown")
    upstream: Any

    def __init__(self, upstream: gymnasium.Env, copies: int, horizon: int) -> None:
        super().__init__(copies, vector_space(upstream.observation_space), upstream.action_space)
        self.horizon = horizon
        self.state = np.zeros((copies, 4))
        self.control = self.state[:, TORQUE : TORQUE + 1]
        self.upstream = upstream
        self._shown: list[float] | None = None

    def diverged(self) -> np.ndarray:
        return np.isnan(self.reward)

    def joints(self) -> np.ndarray:
        # Angle 0 is upright, so it rests at pi.
        record = (ANGLE, SPEED, TORQUE, 0, np.pi, np.pi, MAX_SPEED, -MAX_TORQUE, MAX_TORQUE, 1, True, False)
        return np.array([record], JOINT)

    def rig(self, copies: int) -> "Pendulum":
        return Pendulum(self.upstream, copies, self.horizon)

    def place(self, positions: np.ndarray) -> None:
        super().place(positions)
        _observe(self.state, self.observation, self._running)

    def write_upstream(self) -> None:
        core = self.upstream.unwrapped
        core.state, core.last_u = self.state[0, [ANGLE, SPEED]], self.state[0, TORQUE] if self.elapsed else None
        self._shown = list(core.state)

    def read_upstream(self) -> None:
        if list(state := self.upstream.unwrapped.state) != self._shown:
            self.state[0, [ANGLE, SPEED]] = state
            _observe(self.state, self.observation, self._running)

    def _draw_start(self, seed: int | None, options: dict[str, Any] | None) -> np.ndarray:
        self.upstream.unwrapped.reset(seed=seed, options=options)
        return self.upstream.unwrapped.state

    def _load(self, copies: np.ndarray, starts: np.ndarray) -> None:
        self.state[copies, ANGLE : SPEED + 1], self.reward[copies] = starts, 0
        _observe(self.state, self.observation, copies)

    def _advance(self, each_substep: Callable[[], None] | None) -> None:
        _swing(self.state, self.observation, self.reward, self._running)

    def _jump(self, positions: np.ndarray) -> None:
        # Upstream rewards the state before the step.
        self._advance(None)
        self.place(positions)
