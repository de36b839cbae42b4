"""Simulators that step all their copies in one call, for episodes of a fixed length."""

from abc import abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np

from actionscape.tasks.simulator import Simulator


class BatchedSimulator(Simulator):
    fixed_length = True

    _last_draw: tuple[int | None, int] = (None, 0)
    _starts: np.ndarray

    def reset(
        self, seed: int | None, episodes: int = 1, repeats: int = 1, options: dict[str, Any] | None = None
    ) -> None:
        # A landscape asks for the same starts at every grid point, and an upstream reset can cost 200 steps.
        # A single copy is an environment, whose next unseeded reset must continue from this seed.
        if seed is None or options or self.copies == 1 or (seed, episodes) != self._last_draw:
            self._starts = np.array([self._draw_start(None if i else seed, options) for i in range(episodes)])
            self._last_draw = (None if options else seed, episodes)
        self.elapsed = 0
        self.length[:] = self.horizon
        self._load(self._starts if repeats == 1 else np.tile(self._starts, (repeats, 1)))

    def step(self, each_substep: Callable[[], None] | None = None) -> bool:
        self._advance(each_substep)
        self.elapsed += 1
        return self.elapsed < self.horizon

    def render(self) -> Any:
        # Past the wrappers, which have seen no reset. Shimmy draws its window only in `step`.
        core: Any = self.upstream.unwrapped
        return core.viewer.render("human") if hasattr(core, "viewer") else core.render()

    def jump(self, positions: np.ndarray) -> bool:
        """A step that puts the joints at these positions instead of simulating."""
        self._jump(positions)
        self.elapsed += 1
        return self.elapsed < self.horizon

    @abstractmethod
    def _draw_start(self, seed: int | None, options: dict[str, Any] | None) -> np.ndarray:
        """Reset the upstream environment, and return all that decides the episode as one row."""

    @abstractmethod
    def _load(self, starts: np.ndarray) -> None:
        """Start as many copies as there are rows, and fill in their observations."""

    @abstractmethod
    def _advance(self, each_substep: Callable[[], None] | None) -> None:
        """Simulate one step, and fill in observations and rewards."""

    @abstractmethod
    def _jump(self, positions: np.ndarray) -> None:
        """Move the joints, and fill in observations and rewards."""
