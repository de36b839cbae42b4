"""The landscape around a run's last checkpoint."""

from typing import Any

from actionscape.analysis import landscapes
from actionscape.pipeline.stages.analysing import Arrays, Run

join_parts = landscapes.join_parts


def compute(run: Run, settings: dict[str, Any], part: tuple[int, int]) -> Arrays:
    agent, seed = run.agent_at(-1), settings["seed"]
    return landscapes.map_landscape(
        run.sampler, agent.policy, agent.objective, seed, **settings["landscape"], part=part, progress=True
    )
