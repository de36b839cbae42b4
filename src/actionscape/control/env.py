"""A task under a control mode, as a Gymnasium environment."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from actionscape.catalog import TASKS
from actionscape.control.setup import Setup
from actionscape.errors import DivergedError, InputError
from actionscape.runtime.user_code import import_user_module
from actionscape.tasks.batched import BatchedSimulator
from actionscape.tasks.simulator import Simulator, take_over

_STATE = (np.ndarray, np.number, int, float)


class ControlledEnv(gymnasium.Env):
    """Attributes that it lacks are those of the upstream environment, to read and to change."""

    def __init__(self, setup: Setup, simulator: Simulator | None = None) -> None:
        self._setup = setup
        self.simulator = simulator or setup.task.simulator(1)
        self.controller = setup.attach(self.simulator)
        self.observation_space = self.controller.observation_space
        self.action_space = self.controller.action_space
        self.metadata, self.render_mode = self.simulator.upstream.metadata, self.simulator.upstream.render_mode
        self._bounds = tuple(action_bounds(self.action_space))
        self._running = False
        #: Whether a user may look at or change the upstream environment between two steps.
        self._shared = self.render_mode == "human"
        #: The attributes that a user has set on it. Comes last: from here on, they are passed on.
        self._assigned: dict[str, Any] = {}

    @property
    def setup(self) -> Setup:
        """For further copies of the task, with what a user has changed in this one."""
        task = self._setup.task.undrawn()
        if self._shared:
            from actionscape.tasks.copying import Edits

            task = replace(task, edit=Edits.of(self.simulator.upstream, self._assigned))
        return replace(self._setup, task=task)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[np.ndarray, dict]:
        super().reset(seed=seed)
        if self._shared:
            self.simulator.read_upstream()
        self.simulator.reset(seed, options=options)
        if self._shared:
            self.simulator.write_upstream()
        self._running = True
        return self.controller.observation[0].copy(), {**self.simulator.info}

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict]:
        if not self._running:
            raise gymnasium.error.ResetNeeded("call reset before step, and again after each episode")
        simulator, controller, (low, high) = self.simulator, self.controller, self._bounds
        applied = controller.action[0]
        np.maximum(np.ravel(action), low, out=applied, casting="unsafe")
        np.minimum(applied, high, out=applied)
        running = self._step_shared() if self._shared else controller.step()
        if not running:
            self._running = False
        if simulator.diverged()[0]:
            raise DivergedError("the physics diverged")
        terminated = not running and bool(simulator.terminated[0])
        truncated = not (running or terminated)
        info = {**simulator.info}
        if not (running or info) and (succeeded := simulator.succeeded()) is not None:
            info["is_success"] = bool(succeeded[0])
        return controller.observation[0].copy(), float(simulator.reward[0]), terminated, truncated, info

    def render(self) -> Any:
        if not self._shared:
            self.simulator.write_upstream()
        return self.simulator.render()

    def close(self) -> None:
        self.simulator.upstream.close()

    def _step_shared(self) -> bool:
        self.simulator.read_upstream()
        running = self.controller.step()
        self.simulator.write_upstream()
        if self.render_mode == "human" and isinstance(self.simulator, BatchedSimulator):
            self.simulator.render()
        return running

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or "_assigned" not in vars(self):
            raise AttributeError(name)
        if name == "task" and self._setup.task.robot:
            return self.simulator.task  # type: ignore[attr-defined]
        if name == "task" and isinstance(self.simulator, BatchedSimulator):
            raise AttributeError(self._fixed(name))
        if not self._shared:
            self.simulator.write_upstream()
        value = self.simulator.upstream.get_wrapper_attr(name)
        # Keeping both in step takes time, and nothing can be changed through a number.
        self._shared |= not isinstance(value, int | float | str | None)
        return value

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "np_random":
            self.simulator.upstream.np_random = value
        is_own = name in vars(self) or hasattr(type(self), name) or "_assigned" not in vars(self)
        if is_own or not hasattr(self, name):
            return super().__setattr__(name, value)
        if isinstance(self.simulator, BatchedSimulator) and name != "state":
            raise InputError(self._fixed(name))
        self.simulator.upstream.set_wrapper_attr(name, value)
        self._assigned[name], self._shared = value, True

    def _fixed(self, name: str) -> str:
        task = str(self._setup.task.name)
        if self._setup.task.robot:
            return f"{name} is fixed once the robot is loaded; give it to make_env"
        return f"{name} is fixed in the built-in task {task}; name {TASKS[task].upstream} to set it"

    def __getstate__(self) -> tuple:
        """The controller and the simulator are full of views of each other's arrays, so a copy builds its own."""
        from actionscape.tasks.copying import pack

        own = {name: value for name, value in vars(self).items() if name not in ("controller", "simulator")}
        try:
            upstream = pack(self.simulator.upstream)
        except Exception as cause:
            if self._running or self._assigned:
                raise InputError(f"this environment can be copied only before it is used: {cause}") from cause
            return own, None, {}, {}
        law = {name: value for name, value in vars(self.controller).items() if isinstance(value, _STATE)}
        return own, upstream, {name: getattr(self.simulator, name) for name in self.simulator.carried}, law

    def __setstate__(self, state: tuple) -> None:
        own, upstream, carried, law = state
        task = own["_setup"].task
        if upstream and isinstance(task.name, str) and ":" in task.name:
            # Another process may not know the user's classes yet.
            with suppress(InputError):
                import_user_module(task.name.rpartition(":")[0])
        simulator = task.simulator(1, upstream and upstream.unpack)
        if upstream and isinstance(simulator, BatchedSimulator) and not task.robot:
            # Building it has reset its environment.
            simulator.upstream = upstream.unpack()
        ControlledEnv.__init__(self, own["_setup"], simulator)
        vars(self).update(own)
        simulator.carry_on(carried)
        take_over(self.controller, law)


def action_bounds(space: spaces.Space) -> np.ndarray:
    """The lowest and the highest value of each entry of an action, as two float32 rows."""
    if isinstance(space, spaces.Box):
        return np.array([space.low.ravel(), space.high.ravel()], np.float32)
    return np.array([[-np.inf], [np.inf]], np.float32)
