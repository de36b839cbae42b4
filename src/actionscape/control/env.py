"""A task under a control mode, as a Gymnasium environment."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from actionscape.control.controller import Control, Controller
from actionscape.errors import DivergedError, InputError
from actionscape.tasks.entropy import fixed_entropy
from actionscape.tasks.registry import Task


@dataclass(frozen=True)
class Setup:
    """All that it takes to build any number of copies of a controlled task."""

    task: Task
    control: Control

    def controller(self, copies: int) -> Controller:
        return self.control.attach(self.task.simulator(copies))

    def with_gains(self, gains: Mapping[str, Any]) -> "Setup":
        return replace(self, control=replace(self.control, gains=gains))

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any], gains: Mapping[str, Any]) -> "Setup":
        """From the `task` and `control` entries of a job's settings."""
        task, control = settings["task"], settings["control"]
        return cls(Task(task["name"], task["kwargs"], fixed_entropy), Control(gains=gains, **control))

    @classmethod
    def from_run(cls, header: Any) -> "Setup":
        """That of a stored run, in which actions mean what they meant when it was trained."""
        return cls.from_settings(header.settings, header.details["gains"])


class ControlledEnv(gymnasium.Env):
    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.controller = setup.controller(1)
        self.simulator = self.controller.simulator
        self.observation_space = self.simulator.observation_space
        self.action_space = self.controller.action_space
        self._bounds = action_bounds(self.action_space)
        self._running = False
        self._upstream: gymnasium.Env | None = getattr(self.simulator, "envs", [None])[0]
        if self._upstream:
            self.metadata, self.render_mode = self._upstream.metadata, self._upstream.render_mode

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[np.ndarray, dict]:
        if options:
            raise InputError("reset takes no options")
        super().reset(seed=seed)
        self.simulator.reset(seed)
        self._running = True
        return self.simulator.observation[0].copy(), {**self.simulator.info}

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict]:
        if not self._running:
            raise gymnasium.error.ResetNeeded("call reset before step, and again after each episode")
        simulator, applied = self.simulator, self.controller.action[0]
        np.maximum(np.ravel(action), self._bounds[0], out=applied, casting="unsafe")
        np.minimum(applied, self._bounds[1], out=applied)
        self._running = self.controller.step()
        if simulator.diverged()[0]:
            raise DivergedError("the physics diverged")
        terminated = not self._running and bool(simulator.terminated[0])
        truncated = not (self._running or terminated)
        return (simulator.observation[0].copy(), float(simulator.reward[0]), terminated, truncated, {**simulator.info})

    def render(self) -> Any:
        return self._upstream.render() if self._upstream else None

    def close(self) -> None:
        if self._upstream:
            self._upstream.close()


def action_bounds(space: spaces.Space) -> np.ndarray:
    """The lowest and the highest value of each entry of an action, as two float32 rows."""
    if isinstance(space, spaces.Box):
        return np.array([space.low.ravel(), space.high.ravel()], np.float32)
    return np.array([[-np.inf], [np.inf]], np.float32)
