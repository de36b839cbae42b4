"""The settings that make a result say nothing about a paper's claim."""

from actionscape.catalog import LAWS
from actionscape.config.settings import RunSettings
from actionscape.config.training import Training


def departures(settings: RunSettings, label: str) -> list[str]:
    changed = _from_first_paper(settings, label) if label in LAWS else _from_second_paper(settings.training)
    return [name for name, differs in changed.items() if differs]


def _from_first_paper(settings: RunSettings, mode: str) -> dict[str, bool]:
    training, defaults = settings.training.model_dump(), Training().model_dump()
    return {
        **{name: training[name] != defaults[name] for name in ("algorithm", "envs", "normalize", "ppo")},
        **{setting.name: True for setting in settings.control.changed()},
        "mode": settings.control.mode != mode,
        "gains": settings.gains.scale != 1,
    }


def _from_second_paper(training: Training) -> dict[str, bool]:
    ppo, layers = training.ppo, training.ppo.policy_kwargs.net_arch
    stated = (ppo.learning_rate, ppo.gamma, ppo.clip_range, layers.pi, layers.vf)
    return {"ppo": stated != (0.01, 0.98, 0.2, [32, 32], [10]), "algorithm": training.algorithm == "ppo"}
