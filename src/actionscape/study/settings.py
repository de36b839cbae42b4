"""The schema of a config. Defaults here are the first paper's; `config.yaml` holds the quick budget."""

import datetime
import re
import unicodedata
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, JsonValue, model_validator

from actionscape.errors import unknown


def _number(value: Any) -> Any:
    """YAML reads `1e6` and `3e-4` as text, and `--config` passes nested values as text."""
    if isinstance(value, bool):
        raise ValueError(f"should be a number, not {str(value).lower()}")
    if not isinstance(value, str):
        return value
    try:
        return float(value)
    except ValueError:
        raise ValueError(f"should be a number such as 200000, 200_000, 2e5 or 0.5, not {value!r}") from None


def _list(value: Any) -> Any:
    if isinstance(value, str):
        return [item.strip() for item in value.split(",")]
    return value if isinstance(value, list) else [value]


def _numbers(value: Any) -> Any:
    # Not split at commas: "1,5" may be one number or two.
    return value if isinstance(value, list) else [value]


def _text(value: Any) -> Any:
    is_plain = isinstance(value, str | int | datetime.date) and not isinstance(value, bool)
    return str(value).strip() if is_plain else value


def _nothing(value: Any) -> Any:
    return None if isinstance(value, str) and value.strip().lower() in ("", "null", "none", "~") else value


def folder_name(name: str) -> str:
    name = unicodedata.normalize("NFC", name)
    if not re.fullmatch(r"[^\W_][\w .+-]{0,79}", name):
        raise ValueError(
            f"{name!r} must work as one folder's name: a letter or digit, then up to 79 of those, spaces or _ . + -"
        )
    return name


def _odd(grid: int) -> int:
    if grid % 2 == 0:
        raise ValueError(f"must be odd, so that the trained agent is a point of the grid; use {grid + 1}")
    return grid


def one_of(*names: str) -> Any:
    """One of these names, in any case."""

    def match(value: Any) -> str:
        by_lower_case = {name.lower(): name for name in names}
        key = str(value).strip().lower().removeprefix("torch.").removeprefix("nn.").removeprefix("optim.")
        if key not in by_lower_case:
            raise ValueError(unknown("value", value, names))
        return by_lower_case[key]

    return BeforeValidator(match)


Whole = Annotated[int, BeforeValidator(_number)]
Real = Annotated[float, Field(allow_inf_nan=False), BeforeValidator(_number)]
Positive = Annotated[Real, Field(gt=0)]
Share = Annotated[Real, Field(ge=0, le=1)]
Text = Annotated[str, BeforeValidator(_text)]
Label = Annotated[Text, AfterValidator(folder_name)]
Seeds = Annotated[Whole, Field(ge=1, le=1000)]
Widths = Annotated[list[Annotated[Whole, Field(ge=1, le=4096)]], Field(max_length=16), BeforeValidator(_numbers)]
Nullable = BeforeValidator(_nothing)
Listed = BeforeValidator(_list)


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: Any) -> Any:
        if isinstance(data, dict) and cls.model_config["extra"] == "forbid":
            for key in data:
                if key not in cls.model_fields:
                    raise ValueError(unknown("key", key, cls.model_fields))
        return data


class Gains(Section):
    """Any further key is a gain by name."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Annotated[list[Annotated[Real, Field(ge=0)]], BeforeValidator(_numbers)]] = Field(
        init=False
    )

    source: Annotated[str, one_of("tuned", "published")] = "tuned"
    scale: Positive = 1.0
    generations: Annotated[Whole, Field(ge=1, le=10_000)] = 40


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


class Policy(Section):
    net_arch: Architecture = Architecture()
    activation_fn: Annotated[str, one_of("Tanh", "ReLU", "ELU", "GELU", "LeakyReLU", "Mish", "SELU", "SiLU")] = "Tanh"
    ortho_init: bool = True
    log_std_init: Real = 0.0
    full_std: bool = True
    use_expln: bool = False
    squash_output: bool = False
    share_features_extractor: bool = True
    optimizer_class: Annotated[str, one_of("Adam", "AdamW", "RMSprop", "SGD")] = "Adam"
    optimizer_kwargs: Optimiser | None = None


class Ppo(Section):
    """The arguments of SB3's PPO, with its defaults."""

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
    policy_kwargs: Policy = Policy()


class Normalize(Section):
    """The arguments of SB3's VecNormalize."""

    norm_obs: bool = True
    norm_reward: bool = True
    clip_obs: Positive = 10.0
    clip_reward: Positive = 10.0
    epsilon: Positive = 1e-8


class Training(Section):
    algorithm: Annotated[str, one_of("ppo", "episodic_ppo", "vpg")] = "ppo"
    engine: Annotated[str, one_of("fused", "sb3")] = "fused"
    steps: Annotated[Whole, Field(ge=1, le=10**10)] = 1_000_000
    episodes: Annotated[Annotated[Whole, Field(ge=1, le=10**7)] | None, Nullable] = None
    checkpoints: Annotated[Whole, Field(ge=1, le=1000)] = 20
    envs: Annotated[Whole, Field(ge=1, le=1024)] = 1
    normalize: Normalize | bool = False
    ppo: Ppo = Ppo()

    @model_validator(mode="after")
    def _fits_the_algorithm(self) -> Self:
        ppo = self.ppo
        if self.algorithm == "ppo" and self.episodes:
            raise ValueError("episodes is a budget for vpg and episodic_ppo; give ppo its steps")
        if self.algorithm != "ppo" and self.envs > 1:
            raise ValueError(f"{self.algorithm} learns from one episode at a time, so envs must be 1")
        if self.episodes and any(
            isinstance(v, Schedule) for v in (ppo.learning_rate, ppo.clip_range, ppo.clip_range_vf)
        ):
            raise ValueError("a schedule needs a budget of steps, not of episodes")
        if ppo.policy_kwargs.squash_output and not ppo.use_sde:
            raise ValueError("squash_output needs use_sde")
        if self.envs * ppo.n_steps > 10**7:
            raise ValueError("a rollout, envs times n_steps, may hold at most 10,000,000 samples")
        return self


class Landscape(Section):
    seeds: Annotated[Seeds | None, Nullable] = None
    return_seeds: Annotated[Whole, Field(ge=0, le=1000)] = 1
    grid: Annotated[Whole, Field(ge=3, le=501), AfterValidator(_odd)] = 31
    radius: Positive = 1.0
    samples: Annotated[Whole, Field(ge=1, le=10**8)] = 200_000
    loss_samples: Annotated[Annotated[Whole, Field(ge=1, le=10**8)] | None, Nullable] = None
    scaling: Annotated[str, one_of("neuron", "input")] = "neuron"


class Gradients(Section):
    seeds: Annotated[Seeds | None, Nullable] = None
    checkpoints: Annotated[Whole, Field(ge=1, le=1000)] = 20
    samples: Annotated[Whole, Field(ge=1, le=10**10)] = 10_000_000
    minibatches: Annotated[Whole, Field(ge=1, le=10_000)] = 500
    batch_size: Annotated[Whole, Field(ge=2, le=1024)] = 64
    lines: Annotated[Whole, Field(ge=0, le=100)] = 4
    line_samples: Annotated[Whole, Field(ge=2, le=10**7)] = 16_000


class LargeBatch(Section):
    seeds: Annotated[Seeds | None, Nullable] = None
    samples: Annotated[Whole, Field(ge=128, le=10**7)] = 100_000
    gradient_steps: Annotated[Whole, Field(ge=1, le=10**7)] = 30_000


class GainSweep(Section):
    seeds: Annotated[Seeds | None, Nullable] = None
    modes: Annotated[list[Text], Listed] = ["position", "velocity"]
    scales: Annotated[list[Positive], Field(min_length=1, max_length=50), BeforeValidator(_numbers)] = [0.1, 0.3, 3, 10]


class Budgets(Section):
    """What a task, and then a variant, may override."""

    seeds: Seeds = 10
    analyses: Annotated[list[Annotated[str, one_of("landscape", "gradients")]], Listed] = ["landscape", "gradients"]
    gains: Gains = Gains()
    training: Training = Training()
    landscape: Landscape = Landscape()
    gradients: Gradients = Gradients()
    large_batch: LargeBatch = LargeBatch()
    gain_sweep: GainSweep = GainSweep()


class Variant(Budgets):
    mode: Text
    limit: Annotated[Positive | None, Nullable] = None
    rate: Annotated[Literal["policy", "physics"], one_of("policy", "physics")] = "policy"


class Comparison(Budgets):
    task: Text
    modes: Annotated[list[Text], Field(min_length=1, max_length=100), Listed]
    label: Annotated[Label | None, Nullable] = None
    #: Results store them as JSON, and the analyses rebuild the task from that.
    kwargs: dict[str, JsonValue] = {}
    extras: Annotated[list[Annotated[str, one_of("published_gains", "large_batch", "gain_sweep")]], Listed] = []


class Study(Budgets):
    """`compare` and `variants` are checked later, each over the budgets that it inherits."""

    name: Label
    compare: Annotated[list[dict[str, Any]], Field(min_length=1, max_length=200)]
    variants: dict[Label, dict[str, Any]] = {}
    max_job_minutes: Positive = 30.0
