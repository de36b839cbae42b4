"""Each stage's share of a variant's settings: only what decides that stage's result, as plain values."""

from typing import Any

from actionscape.catalog import MODES
from actionscape.config.schema import Normalize, Variant

#: SB3's arguments for which an algorithm has no use: an episode is both its rollout and its batch.
MEANINGLESS = {
    "ppo": (),
    "episodic_ppo": ("n_steps", "batch_size", "gae_lambda"),
    "vpg": ("n_steps", "batch_size", "gae_lambda", "n_epochs"),
}


def gains_settings(variant: Variant) -> dict[str, Any]:
    """Empty for a mode without gains."""
    gains = variant.gains
    if MODES.get(variant.mode) == ():
        return {}
    if gains.model_extra:
        return {"source": "given", "scale": gains.scale, "values": gains.model_extra}
    tuning = {"generations": gains.generations} if gains.source == "tuned" else {}
    return {"source": gains.source, "scale": gains.scale, **tuning}


def control_settings(variant: Variant) -> dict[str, Any]:
    # Results from before there was a choice have no centre, and theirs is the middle.
    centre = {} if variant.centre in (None, "middle") else {"centre": variant.centre}
    return {"mode": variant.mode, "limit": variant.limit, "rate": variant.rate, **centre}


def training_settings(variant: Variant) -> dict[str, Any]:
    training = variant.training
    settings = training.model_dump(mode="json", exclude={"steps" if training.episodes else "episodes"})
    settings["normalize"] = Normalize().model_dump() if training.normalize is True else settings["normalize"] or None
    if optimiser := training.ppo.policy_kwargs.optimizer_kwargs:
        settings["ppo"]["policy_kwargs"]["optimizer_kwargs"] = optimiser.model_dump(mode="json", exclude_none=True)
    if training.algorithm != "ppo":
        # SB3 has no such learner.
        settings["engine"] = "fused"
        for name in MEANINGLESS[training.algorithm]:
            del settings["ppo"][name]
    return settings


def landscape_settings(variant: Variant, seed: int) -> dict[str, Any]:
    landscape = variant.landscape
    with_return = seed < landscape.return_seeds
    return landscape.model_dump(include={"grid", "radius", "scaling"}) | {
        "with_return": with_return,
        "samples": landscape.samples if with_return else 0,
        "loss_samples": landscape.loss_samples or landscape.samples,
    }


def gradients_settings(variant: Variant) -> dict[str, Any]:
    settings = variant.gradients.model_dump(exclude={"seeds"})
    return settings | {"checkpoints": min(variant.gradients.checkpoints, variant.training.checkpoints)}


def analysed_seeds(variant: Variant, analysis: str) -> int:
    limit = getattr(variant, analysis).seeds or variant.seeds
    return min(limit, variant.seeds) if analysis in variant.analyses else 0
