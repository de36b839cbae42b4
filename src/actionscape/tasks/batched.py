"""Simulators that step all their copies in one call."""

from abc import abstractmethod
from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np

from actionscape.catalog import task_named
from actionscape.errors import InputError
from actionscape.tasks.registry import Task
from actionscape.tasks.simulator import Simulator


class BatchedSimulator(Simulator):
    fixed_length = True

    _last_draw: tuple[int | None, int] = (None, 0)
    _starts: np.ndarray

    @classmethod
    def of(cls, task: Task, copies: int, make: Callable[[], gymnasium.Env]) -> Simulator:
        return cls(make(), copies, task_named(task.name).horizon)  # type: ignore[arg-type]

    def step(self, each_substep: Callable[[], None] | None = None) -> bool:
        self._advance(each_substep)
        if self._repeats > 1:
            self._repeat(each_substep)
        return self._count_step()

    def render(self) -> Any:
        # Past the wrappers, which have seen no reset. Shimmy draws its window only in `step`.
        core: Any = self.upstream.unwrapped
        return core.viewer.render("human") if hasattr(core, "viewer") else core.render()

    def jump(self, positions: np.ndarray) -> bool:
        """A step that puts the joints at these positions instead of simulating."""
        self._jump(positions)
        for _ in range(self._repeats - 1):
            earned = self.reward.copy()
            self._jump(positions)
            self.reward += earned
        return self._count_step()

    def _start(self, copies: np.ndarray, seed: int | None, episodes: int, options: dict[str, Any] | None) -> None:
        # A landscape asks for the same starts at every grid point, and an upstream reset can cost 200 steps.
        # A single copy is an environment, whose next unseeded reset must continue from this seed.
        if seed is None or options or self.copies == 1 or (seed, episodes) != self._last_draw:
            self._starts = np.array([self._draw_start(None if i else seed, options) for i in range(episodes)])
            self._last_draw = (None if options else seed, episodes)
        self._load(copies, self._starts[np.arange(len(copies)) % episodes])

    def set_rate(self, hz: float) -> None:
        steps = self.horizon
        super().set_rate(hz)
        if steps % self._repeats:
            raise InputError(f"policy_hz: an action of {self._repeats} steps does not divide an episode of {steps}")

    def _repeat(self, each_substep: Callable[[], None] | None) -> None:
        earned = self.reward.copy()
        for _ in range(self._repeats - 1):
            if each_substep:
                each_substep()
            self._advance(each_substep)
            earned += self.reward
        self.reward[:] = earned

    def _count_step(self) -> bool:
        self.elapsed += 1
        if not self.fixed_length or self.elapsed >= self._next_limit:
            terminated = self._ends()
            is_late = self.elapsed - self._started >= self.horizon
            if len(ended := np.flatnonzero((terminated | is_late) & ~self.over)):
                self._note_end(ended, terminated[ended])
        return len(self._running) > 0

    def _ends(self) -> np.ndarray:
        """For each copy, whether the task's own rule ends its episode. With such a rule, unset `fixed_length`."""
        return np.zeros(self.copies, bool)

    @abstractmethod
    def _draw_start(self, seed: int | None, options: dict[str, Any] | None) -> np.ndarray:
        """Reset the upstream environment, and return all that decides the episode as one row."""

    @abstractmethod
    def _load(self, copies: np.ndarray, starts: np.ndarray) -> None:
        """Start each of these copies from its row, and fill in their observations."""

    @abstractmethod
    def _advance(self, each_substep: Callable[[], None] | None) -> None:
        """Simulate one step of the running copies, and fill in observations and rewards."""

    @abstractmethod
    def _jump(self, positions: np.ndarray) -> None:
        """Move the joints, and fill in observations and rewards."""
