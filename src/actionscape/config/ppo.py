"""The section `training.ppo`."""

from itertools import pairwise
from typing import Annotated, Any

from pydantic import Field, model_validator

from actionscape.config.fields import Nullable, Numbers, Positive, Real, Section, Share, Whole, one_of

Widths = Annotated[list[Annotated[Whole, Field(ge=1, le=4096)]], Field(max_length=16), Numbers]


class Schedule(Section):
    """Linear, from the start of training to its end."""

    start: Annotated[Real, Field(ge=0)]
    end: Annotated[Real, Field(ge=0)] = 0.0


class Architecture(Section):
    pi: Widths = [64, 64]
    vf: Widths = [64, 64]

    @model_validator(mode="before")
    @classmethod
    def _same_for_both(cls, data: Any) -> Any:
        return data if isinstance(data, dict) else {"pi": data, "vf": data}


class Optimiser(Section):
    eps: Positive | None = None
    betas: tuple[Share, Share] | None = None
    weight_decay: Annotated[Real, Field(ge=0)] | None = None
    amsgrad: bool | None = None
    alpha: Share | None = None
    momentum: Share | None = None


class PolicyKwargs(Section):
    net_arch: Architecture = Architecture.model_construct()
    activation_fn: Annotated[str, one_of("Tanh", "ReLU", "ELU", "GELU", "LeakyReLU", "Mish", "SELU", "SiLU")] = "Tanh"
    ortho_init: bool = True
    log_std_init: Real = 0.0
    full_std: bool = True
    use_expln: bool = False
    squash_output: bool = False
    share_features_extractor: bool = True
    optimizer_class: Annotated[str, one_of("Adam", "AdamW", "RMSprop", "SGD")] = "Adam"
    optimizer_kwargs: Optimiser | None = None

    def weights(self, observations: int = 20, actions: int = 4) -> int:
        """Roughly, in both networks."""
        layers = ([observations, *hidden, actions] for hidden in (self.net_arch.pi, self.net_arch.vf))
        return sum(fan_in * fan_out for sizes in layers for fan_in, fan_out in pairwise(sizes))

    @property
    def microseconds(self) -> float:
        """For one sample through both networks."""
        return 0.05 + self.weights() / 70_000


class Ppo(Section):
    """The arguments of SB3's PPO, with its defaults."""

    key = "ppo"

    learning_rate: Positive | Schedule = 3e-4
    n_steps: Annotated[Whole, Field(ge=2, le=10**7)] = 2048
    batch_size: Annotated[Whole, Field(ge=2, le=10**7)] = 64
    n_epochs: Annotated[Whole, Field(ge=1, le=1000)] = 10
    gamma: Share = 0.99
    gae_lambda: Share = 0.95
    clip_range: Positive | Schedule = 0.2
    clip_range_vf: Annotated[Positive | Schedule | None, Nullable] = None
    normalize_advantage: bool = True
    ent_coef: Real = 0.0
    vf_coef: Annotated[Real, Field(ge=0)] = 0.5
    max_grad_norm: Annotated[Positive | None, Nullable] = 0.5
    use_sde: bool = False
    sde_sample_freq: Whole = -1
    target_kl: Annotated[Positive | None, Nullable] = None
    policy_kwargs: PolicyKwargs = PolicyKwargs.model_construct()
