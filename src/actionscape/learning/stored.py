"""A stored run, opened for use."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from actionscape.config.settings import RunSettings
from actionscape.control.setup import Setup
from actionscape.errors import InputError
from actionscape.learning.agent import Agent
from actionscape.runtime.deferred import deferred
from actionscape.store import reader

# It loads torch.
with deferred():
    from actionscape.learning.restoring import restore_model


class StoredRun:
    def __init__(self, path: str | Path, settings: RunSettings | None = None) -> None:
        self._header = header = reader.read_header(path)
        if "agent" not in header.details:
            raise InputError(f"{path} holds no agent; those are under runs/")
        self.settings = settings or RunSettings.model_validate(header.settings)
        self._checkpoints = reader.read(path, "checkpoints")
        self.steps: np.ndarray = self._checkpoints["step"]
        setup = Setup.of(self.settings, header.details["gains"])
        # Actions mean what they meant in training. `keep` accepts only what today's code drives alike.
        self.setup = replace(setup, task=replace(setup.task, format_1=header.format_version == 1 and not header.kept))

    def checkpoint(self, index: int) -> dict[str, np.ndarray]:
        return {name: rows[index] for name, rows in self._checkpoints.items()}

    def agent(self, index: int) -> Agent:
        return Agent.from_checkpoint(self._header.details["agent"], self.checkpoint(index))

    def final_actor(self) -> Callable[[np.ndarray], np.ndarray]:
        """From rows of raw observations to the last checkpoint's likeliest actions."""
        if self._header.details["agent"]["network"]:
            return self.agent(-1).policy.likeliest_actions
        model = restore_model(self.setup, self.settings.training, self.settings.seed, self.checkpoint(-1))
        return lambda observations: model.predict(observations, deterministic=True)[0]
