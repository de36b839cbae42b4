"""What the jobs of both analyses do: open a run, compute all or a part, and store it."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from actionscape.control.env import Setup
from actionscape.errors import DivergedError, InputError
from actionscape.learning.agent import Agent
from actionscape.learning.sampling import Sampler
from actionscape.store import hdf5
from actionscape.store.files import Made

Arrays = dict[str, np.ndarray]


@dataclass(frozen=True)
class Run:
    sampler: Sampler
    steps: np.ndarray
    agent_at: Callable[[int], Agent]


def analyse_run(job: dict[str, Any], run_path: str, part_paths: list[str]) -> Made:
    """Join the parts if there are any. Otherwise compute the part that the job names, or the whole."""
    # Imported by name, so that an edit to one analysis does not count as an edit to the other.
    analysis = importlib.import_module(f"actionscape.pipeline.stages.{job['stage']}")
    run = hdf5.read_header(run_path)
    if part_paths:
        parts = {path: hdf5.read_header(path) for path in part_paths}
        for path, header in parts.items():
            if (header.source, header.digest) != (run.fingerprint, job["digest"]):
                raise InputError(f"{path} was made from another run, or by other settings or code; delete it")
        arrays = analysis.join_parts([hdf5.read(path) for path in part_paths])
        return Made(arrays, seconds=sum(header.seconds for header in parts.values()))
    checkpoints = hdf5.read(run_path, "checkpoints")

    def agent_at(index: int) -> Agent:
        return Agent.from_checkpoint(run.details["agent"], {name: rows[index] for name, rows in checkpoints.items()})

    opened = Run(Sampler(Setup.from_run(run)), checkpoints["step"], agent_at)
    try:
        return Made(analysis.compute(opened, job["settings"], job.get("part", (0, 1))))
    except DivergedError as cause:
        raise DivergedError(f"{job['name']}: {cause}") from cause
