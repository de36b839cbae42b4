"""The schema of a config. Defaults here are the first paper's; `config.yaml` holds the quick budget."""

import re
import unicodedata
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from actionscape.config.reading import number
from actionscape.errors import unknown

#: Our spelling of the keys of RL Zoo's and SB3's that we name otherwise.
_FOREIGN_KEYS = {
    "n_envs": "training.envs",
    "n_timesteps": "training.steps",
    "total_timesteps": "training.steps",
    "algo": "training.algorithm",
    "normalize_kwargs": "training.normalize",
    "policy": "training.ppo.policy_kwargs; the policy is always MlpPolicy",
    "env_kwargs": "kwargs, in an entry of compare",
}


def _number(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError(f"should be a number, not {str(value).lower()}")
    if not isinstance(value, str):
        return value
    if value.startswith("lin_"):
        raise ValueError(f"write RL Zoo's {value} as {{start: {value.removeprefix('lin_')}, end: 0}}")
    if (found := number(value.strip())) is None:
        raise ValueError(f"should be a number such as 200000, 200_000, 2e5 or 0.5, not {value!r}")
    return found


def _whole(value: Any) -> Any:
    if isinstance(value, str) and re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", value.strip()):
        raise ValueError(f"{value} is ambiguous; write {value.replace('.', '_')} or {value.partition('.')[0]}")
    return _number(value)


def _list(value: Any) -> Any:
    if isinstance(value, str):
        return [item.strip() for item in value.split(",")]
    return value if isinstance(value, list) else [value]


def _numbers(value: Any) -> Any:
    # Not split at commas: "1,5" may be one number or two.
    return value if isinstance(value, list) else [value]


def _text(value: Any) -> Any:
    return str(value).strip() if isinstance(value, str) else value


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


def _centre(value: Any) -> Any:
    if not isinstance(value, str) or re.match(r"[-+.\d]", value.strip()):
        return value if value is None else _numbers(value)
    if value.strip().lower() not in ("rest", "middle"):
        raise ValueError(f"should be rest, middle or numbers, not {value!r}")
    return value.strip().lower()


def one_of(*names: str) -> Any:
    """One of these names, in any case."""

    def match(value: Any) -> str:
        by_lower_case = {name.lower(): name for name in names}
        key = str(value).strip().lower().removeprefix("torch.").removeprefix("nn.").removeprefix("optim.")
        if key not in by_lower_case:
            raise ValueError(unknown("value", value, names))
        return by_lower_case[key]

    return BeforeValidator(match)


Whole = Annotated[int, BeforeValidator(_whole)]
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
                    raise ValueError(_elsewhere(key) or unknown("key", key, cls.model_fields))
        return data


def _elsewhere(key: str) -> str | None:
    """A message for a key that we have under another name, or in another section."""
    places = {name: f"{name}, in a variant" for name in Variant.model_fields.keys() - Budgets.model_fields.keys()}
    for path, section in (("training.ppo.policy_kwargs", Policy), ("training.ppo", Ppo), ("training", Training)):
        places |= {name: f"{path}.{name}" for name in section.model_fields}
    place = (places | _FOREIGN_KEYS).get(key)
    return place and f"unknown key {key!r} here; write it as {place}"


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
    #: The joints' targets at action 0. In a condition, none means that the mode has no such target.
    centre: Annotated[
        Annotated[list[Real], Field(min_length=1)] | Literal["rest", "middle"] | None, BeforeValidator(_centre)
    ] = None


class Comparison(Budgets):
    task: Text
    modes: Annotated[list[Text], Field(min_length=1, max_length=100), Listed]
    label: Label | None = None
    #: They have no schema, and are checked as they are typed.
    kwargs: dict[Any, Any] = {}
    extras: Annotated[list[Annotated[str, one_of("published_gains", "large_batch", "gain_sweep")]], Listed] = []


class Study(Budgets):
    """`compare` and `variants` are checked later, each over the budgets that it inherits."""

    name: Label
    compare: Annotated[list[dict[str, Any]], Field(min_length=1, max_length=200)]
    variants: dict[Label, dict[str, Any]] = {}
    max_job_minutes: Positive = 30.0
