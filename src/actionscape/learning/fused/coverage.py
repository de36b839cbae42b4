"""Which of SB3's options the kernels cover. Configs and live models are both judged here."""

from collections.abc import Mapping
from typing import Any

#: Torch's classes, with our name for each.
ACTIVATIONS = {"Tanh": "tanh", "ReLU": "relu"}


def uncovered_policy(use_sde: bool, squash_output: bool, activation: str = "Tanh") -> str | None:
    if use_sde or squash_output:
        return "use_sde" if use_sde else "squash_output"
    return None if activation in ACTIVATIONS else f"activation_fn={activation}"


def uncovered_update(optimiser: str, options: Mapping[str, Any]) -> str | None:
    if optimiser != "Adam":
        return f"{optimiser} as optimizer_class"
    return next((name for name in ("weight_decay", "amsgrad", "maximize") if options.get(name)), None)
