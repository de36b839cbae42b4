"""What keeps the kernels from computing the numbers that torch would. Each function names the first cause, if any.

Users edit a model after building it, so these look at its modules, tensors and optimiser, not at its arguments.
"""

import math
import operator
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3 import PPO
from stable_baselines3.common.buffers import RolloutBuffer
from stable_baselines3.common.distributions import CategoricalDistribution, DiagGaussianDistribution
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.torch_layers import FlattenExtractor, MlpExtractor
from torch import nn
from torch.nn.modules import module as torch_modules
from torch.optim.optimizer import _global_optimizer_post_hooks, _global_optimizer_pre_hooks

from actionscape.learning.fused import coverage
from actionscape.learning.normalizing import is_normalizing

ACTIVATIONS: dict[type, str] = {getattr(nn, name): ours for name, ours in coverage.ACTIVATIONS.items()}
_EXTRACTORS = ("features_extractor", "pi_features_extractor", "vf_features_extractor")
_DISTRIBUTION = ("proba_distribution", "get_actions", "sample", "log_prob", "entropy")
#: The methods for which the kernels stand in, where that is more than `forward`.
_METHODS: dict[type, tuple[str, ...]] = {
    ActorCriticPolicy: (
        *("forward", "evaluate_actions", "predict_values", "get_distribution"),
        *("extract_features", "_get_action_dist_from_latent"),
    ),
    MlpExtractor: ("forward", "forward_actor", "forward_critic"),
    DiagGaussianDistribution: _DISTRIBUTION,
    CategoricalDistribution: _DISTRIBUTION,
    RolloutBuffer: ("add", "get", "_get_samples", "compute_returns_and_advantage"),
    torch.optim.Adam: ("step", "zero_grad"),
}
_GLOBAL_FORWARD_HOOKS = (torch_modules._global_forward_hooks, torch_modules._global_forward_pre_hooks)
_GLOBAL_BACKWARD_HOOKS = (torch_modules._global_backward_hooks, torch_modules._global_backward_pre_hooks)
_LIBRARIES = ("torch.", "stable_baselines3.", "actionscape.")


def policy_obstacle(model: PPO) -> str | None:
    """To the policy's actions, values and loss."""
    return next(_to_policy(model, _modules(model.policy)), None)


def gradient_obstacle(model: PPO) -> str | None:
    """To those, and to the gradient that the optimiser is given."""
    modules = _modules(model.policy)
    return next(chain(_to_policy(model, modules), _to_gradient(model, modules)), None)


def training_obstacle(model: PPO) -> str | None:
    """To those, and to the optimiser's steps."""
    return gradient_obstacle(model) or next(_to_update(model), None)


def own_method(owner: Any, names: Iterable[str]) -> str | None:
    """The first of these methods that a user has overridden, or patched on the object or on its class."""
    for name in names:
        if name in owner.__dict__ or not is_from_a_library(getattr(type(owner), name)):
            return f"a custom {type(owner).__name__}.{name}"
    return None


@lru_cache
def is_from_a_library(function: Any) -> bool:
    # Either may be borrowed: the name by `functools.wraps`, the globals from a decorator such as `torch.no_grad`.
    home = getattr(function, "__globals__", {}).get("__name__", "")
    return home.startswith(_LIBRARIES) and function.__module__.startswith(_LIBRARIES)


def sizes_of(model: PPO) -> tuple[int, int, bool]:
    """The inputs and outputs that the spaces ask of the actor, and whether its actions are discrete."""
    inputs, actions = math.prod(model.observation_space.shape or ()), model.action_space
    if isinstance(actions, spaces.Discrete):
        return inputs, int(actions.n), True
    return inputs, math.prod(actions.shape or ()), False


class Edits:
    """Tells whether `policy_obstacle` may have a new answer, or the weights new memory. Cheap enough for each step."""

    def __init__(self, model: PPO) -> None:
        self._model, self._policy = model, model.policy
        modules = _modules(model.policy).values()
        members = [
            vars(model.policy),
            *(table for module in modules for table in (module._modules, module._parameters)),
        ]
        hooks = [table for module in modules for table in (module._forward_hooks, module._forward_pre_hooks)]
        self._tables = [*members, *hooks, *_GLOBAL_FORWARD_HOOKS, *map(vars, [*modules, model.policy.action_dist])]
        self._members = [table.values() for table in members if table]
        self._tensors = [tensor for module in modules for tensor in module._parameters.values() if tensor is not None]
        self._then, self._members_then = self._now(), list(chain.from_iterable(self._members))

    def __bool__(self) -> bool:
        return (
            self._model.policy is not self._policy
            or self._now() != self._then
            or not all(map(operator.is_, chain.from_iterable(self._members), self._members_then))
        )

    def _now(self) -> list[int]:
        return [*map(len, self._tables), *map(torch.Tensor.data_ptr, self._tensors)]


def _modules(module: Any, name: str = "policy") -> dict[str, Any]:
    """As `named_modules(remove_duplicate=False)`, which is too slow to call for each short episode."""
    found = {name: module}
    for key, child in module._modules.items():
        found |= _modules(child, f"{name}.{key}") if child is not None else {}
    return found


def _tensors(modules: dict[str, Any]) -> dict[str, Any]:
    return {f"{name}.{key}": tensor for name, module in modules.items() for key, tensor in module._parameters.items()}


def _unlike(kind: type, name: str, found: Any) -> str | None:
    if type(found) is not kind:
        return f"{type(found).__name__} as {name}"
    return own_method(found, _METHODS.get(kind, ("forward",)))


def _to_policy(model: PPO, modules: dict[str, Any]) -> Iterator[str]:
    """Each check relies on those before it, so take only the first result."""
    policy, observations = model.policy, model.observation_space
    if type(policy) is not ActorCriticPolicy:
        yield f"the policy class {type(policy).__name__}"
    if cause := coverage.uncovered_policy(model.use_sde, policy.squash_output):
        yield cause
    if not isinstance(model.action_space, spaces.Box | spaces.Discrete):
        yield f"the action space {model.action_space}"
    if not isinstance(observations, spaces.Box) or (observations.dtype == np.uint8 and len(observations.shape) > 1):
        yield f"the observation space {observations}"
    inputs, outputs, discrete = sizes_of(model)
    distribution = CategoricalDistribution if discrete else DiagGaussianDistribution
    if cause := _unlike(distribution, "policy.action_dist", policy.action_dist):
        yield cause
    if cause := _unlike(RolloutBuffer, "rollout_buffer_class", model.rollout_buffer):
        yield cause

    kinds: dict[str, type] = {"policy": ActorCriticPolicy, "policy.mlp_extractor": MlpExtractor}
    extractor = policy.features_extractor
    for name in _EXTRACTORS:
        kinds[f"policy.{name}"] = type(extractor) if is_normalizing(extractor) else FlattenExtractor
        kinds[f"policy.{name}.flatten"] = nn.Flatten
    activation = type(
        modules.get("policy.mlp_extractor.policy_net.1", modules.get("policy.mlp_extractor.value_net.1", 0))
    )
    if activation is policy.activation_fn and (cause := coverage.uncovered_policy(False, False, activation.__name__)):
        yield cause
    # Each stack is pairs of a layer and an activation. Its head follows the hidden layers of both.
    shapes: dict[str, tuple[int, ...]] = {} if discrete else {"policy.log_std": (outputs,)}
    heads: dict[str, tuple[int, ...]] = {}
    for stack, head, size in (("policy_net", "action_net", outputs), ("value_net", "value_net", 1)):
        stack, width = f"policy.mlp_extractor.{stack}", inputs
        kinds[stack] = nn.Sequential
        names = [f"{stack}.{key}" for key in modules[stack]._modules] if stack in modules else []
        for layer, after in zip(names[::2], [*names[1::2], f"the activation after {stack}"], strict=False):
            kinds[layer], kinds[after] = nn.Linear, activation if activation in ACTIVATIONS else nn.Tanh
            fan_out = getattr(modules.get(layer), "out_features", 0)
            shapes[f"{layer}.weight"], shapes[f"{layer}.bias"], width = (fan_out, width), (fan_out,), fan_out
        kinds[f"policy.{head}"] = nn.Linear
        heads[f"policy.{head}.weight"], heads[f"policy.{head}.bias"] = (size, width), (size,)
    shapes |= heads

    for name, kind in kinds.items():
        if cause := _unlike(kind, name, module := modules.get(name)):
            yield cause
        if module._forward_hooks or module._forward_pre_hooks:  # type: ignore[union-attr]
            yield f"a forward hook on {name}"
    if len(modules) > len(kinds):
        yield f"the added module {next(name for name in modules if name not in kinds)}"
    if any(_GLOBAL_FORWARD_HOOKS):
        yield "a global forward hook"

    tensors = _tensors(modules)
    for name, shape in shapes.items():
        if type(tensor := tensors.get(name)) is not nn.Parameter:
            yield f"a missing or replaced {name}"
        elif tensor.dtype is not torch.float32 or tensor.shape != shape:
            yield f"{name} of {tensor.dtype} and shape {tuple(tensor.shape)}"
    for name, expected in zip(tensors, [*shapes, None], strict=False):
        if name != expected:
            yield f"the added or reordered parameter {name}"
    if len(set(map(torch.Tensor.data_ptr, tensors.values()))) < len(tensors):
        yield "tied weights"


def _to_gradient(model: PPO, modules: dict[str, Any]) -> Iterator[str]:
    if any(_GLOBAL_BACKWARD_HOOKS):
        yield "a global backward hook"
    for name, module in modules.items():
        if module._backward_hooks or module._backward_pre_hooks:
            yield f"a backward hook on {name}"
    optimised = {id(tensor) for group in model.policy.optimizer.param_groups for tensor in group["params"]}
    for name, tensor in _tensors(modules).items():
        if tensor._backward_hooks or tensor._post_accumulate_grad_hooks:
            yield f"a gradient hook on {name}"
        if not tensor.requires_grad:
            yield f"the frozen parameter {name}"
        if id(tensor) not in optimised:
            yield f"an optimiser without {name}"


def _to_update(model: PPO) -> Iterator[str]:
    optimiser = model.policy.optimizer
    if cause := _unlike(torch.optim.Adam, "optimizer_class", optimiser):
        yield cause
    if len(optimiser.param_groups) > 1:
        yield "several groups of parameters"
    if cause := coverage.uncovered_update(type(optimiser).__name__, group := optimiser.param_groups[0]):
        yield cause
    if model.device.type != "cpu" or not all(tensor.is_cpu for tensor in group["params"]):
        yield "a device other than the CPU"
    if optimiser._optimizer_step_pre_hooks or optimiser._optimizer_step_post_hooks:
        yield "a hook on the optimiser"
    if _global_optimizer_pre_hooks or _global_optimizer_post_hooks:
        yield "a global optimiser hook"
    if len(group["params"]) > len(weights_of(model)):
        yield "an optimiser with further parameters"
    if len({float(optimiser.state.get(tensor, {}).get("step", 0)) for tensor in group["params"]}) > 1:
        yield "parameters with different counts of Adam steps"


def weights_of(model: PPO) -> list[torch.Tensor]:
    """`policy.parameters()`, faster, for a policy without obstacles."""
    policy: Any = model.policy
    stacks = policy.mlp_extractor
    modules = (policy, *stacks.policy_net, *stacks.value_net, policy.action_net, policy.value_net)
    return [tensor for module in modules for tensor in module._parameters.values()]
