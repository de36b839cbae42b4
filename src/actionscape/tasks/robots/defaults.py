"""The definitions of the tasks for any robot, with the settings that they bring. A config overrides each."""

from dataclasses import replace
from typing import Any

from actionscape.tasks.definition import TaskDefinition


def _defaults(steps: int, normalize: bool, **ppo: Any) -> dict[str, Any]:
    shared = {"n_steps": 64, "batch_size": 256, "gamma": 0.97, "policy_kwargs": {"log_std_init": -0.5}}
    training = {"steps": steps, "envs": 32, "normalize": normalize, "ppo": shared | ppo}
    return {"training": training, "evaluation": {"episodes": 100}}


_BY_MODE: dict[str, dict[str, Any]] = {
    "all": {"rate": "physics"},
    "position": {"limit": 0.5, "clip": 4},
    "delta_position": {"limit": 0.3},
    "delta_target": {"limit": 0.1},
    "velocity": {"limit": 3},
}

OWN = TaskDefinition(
    "",
    horizon=250,
    microseconds=200,
    simulator="robots.simulator:RobotSimulator",
    centre="rest",
    robot_task="robots.task:RobotTask",
    defaults=_defaults(500_000, True, learning_rate={"start": 1e-3}),
    by_mode=_BY_MODE,
)
REACH = replace(
    OWN,
    horizon=100,
    robot_task="robots.reach:Reach",
    defaults=_defaults(250_000, True, learning_rate={"start": 1e-3}, gamma=0.95),
    by_mode=_BY_MODE | {"all": {"rate": "physics", "gravity_compensation": True}},
)
WALK = replace(
    OWN,
    horizon=500,
    robot_task="robots.walk:Walk",
    # Normalised observations drown the command and the clock in the joints' noise.
    defaults=_defaults(500_000, False, learning_rate={"start": 2e-3}, gae_lambda=0.8) | {"gains": {"frequency": 2.8}},
    by_mode=_BY_MODE | {"position": {"limit": 0.3, "clip": 4}, "velocity": {"limit": 6}},
)
