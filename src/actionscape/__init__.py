"""How the action space changes what a policy-gradient agent learns."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from actionscape.api.analyses import gradient_quality, landscape, load_policy
    from actionscape.api.environments import make_env
    from actionscape.learning.episodic import VPG, EpisodicPPO
    from actionscape.learning.ppo import PPO
    from actionscape.tasks.robots.task import RobotTask

__all__ = [
    "PPO",
    "VPG",
    "EpisodicPPO",
    "RobotTask",
    "gradient_quality",
    "landscape",
    "load_policy",
    "make_env",
]

_HOMES = {
    "RobotTask": "tasks.robots.task",
    "PPO": "learning.ppo",
    "VPG": "learning.episodic",
    "EpisodicPPO": "learning.episodic",
    "make_env": "api.environments",
    "gradient_quality": "api.analyses",
    "landscape": "api.analyses",
    "load_policy": "api.analyses",
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that only the jobs that train pay for torch.
    if name not in _HOMES:
        raise AttributeError(f"module 'actionscape' has no attribute {name!r}")
    return getattr(importlib.import_module(f"actionscape.{_HOMES[name]}"), name)
