"""The settings that make a result say nothing about a paper's claim."""

from actionscape.catalog import MODES
from actionscape.config.conditions import Condition
from actionscape.config.schema import Training, Variant


def departures(condition: Condition) -> list[str]:
    variant = condition.variant
    changed = _from_first_paper(variant, condition.label) if condition.label in MODES else _from_second_paper(variant)
    return [name for name, differs in changed.items() if differs]


def _from_first_paper(variant: Variant, mode: str) -> dict[str, bool]:
    defaults = Training()
    return {
        **{
            name: getattr(variant.training, name) != getattr(defaults, name)
            for name in ("algorithm", "envs", "normalize", "ppo")
        },
        "mode": variant.mode != mode,
        "limit": bool(variant.limit),
        "rate": variant.rate != "policy",
        "centre": variant.centre not in (None, "middle"),
        "gains": variant.gains.scale != 1,
    }


def _from_second_paper(variant: Variant) -> dict[str, bool]:
    ppo = variant.training.ppo
    layers = ppo.policy_kwargs.net_arch
    stated = (ppo.learning_rate, ppo.gamma, ppo.clip_range, layers.pi, layers.vf)
    return {"ppo": stated != (0.01, 0.98, 0.2, [32, 32], [10]), "algorithm": variant.training.algorithm == "ppo"}
