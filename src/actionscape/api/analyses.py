"""The analyses as Python functions, for stored agents and for any SB3 PPO model."""

import time
from collections.abc import Callable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import stable_baselines3
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv, VecEnv, VecNormalize

from actionscape.analysis import gradients, landscapes
from actionscape.api.returned import Quality, Surface
from actionscape.config.fields import validated
from actionscape.config.settings import Control
from actionscape.control.env import ControlledEnv
from actionscape.control.setup import Setup
from actionscape.errors import InputError
from actionscape.learning import vec_wrappers
from actionscape.learning.agent import Agent
from actionscape.learning.fused import sb3_bridge
from actionscape.learning.fused.obstacles import gradient_obstacle, own_method, policy_obstacle
from actionscape.learning.gym_wrappers import NORMALIZERS, has_wrapper, refuse_moving_statistics
from actionscape.learning.restoring import restore_model
from actionscape.learning.sampling import Sampler
from actionscape.learning.stored import StoredRun
from actionscape.learning.vec_env import BatchedEnv
from actionscape.pipeline.code import library_code
from actionscape.pipeline.stages.gradients import Gradients
from actionscape.pipeline.stages.landscapes import Landscape
from actionscape.runtime.progress import progress_bar
from actionscape.store.files import Header, digest_of
from actionscape.tasks.registry import Task

Environment = gymnasium.Env | Callable[[], gymnasium.Env] | str | None


def load_policy(path: str | Path, step: int | None = None) -> stable_baselines3.PPO:
    """A stored agent as an SB3 model, with its environment. Its policy takes raw observations.

    Args:
        path: A file under `runs/`.
        step: Picks the nearest checkpoint; the model's `num_timesteps` is its true step. By default, the last.
    """
    run = StoredRun(path)
    steps, training = run.steps, run.settings.training
    if step is not None and not 0 <= step <= steps[-1]:
        raise InputError(f"{path} has checkpoints from step 0 to {steps[-1]:,}, and none near {step:,}")
    index = -1 if step is None else int(np.abs(steps - step).argmin())
    model = restore_model(run.setup, training, run.settings.seed, run.checkpoint(index))
    # For schedules.
    model._current_progress_remaining = 1 - steps[index] / (max(steps[-1], 1) if training.episodes else training.steps)
    return model


def landscape(
    model: stable_baselines3.PPO,
    env: Environment = None,
    *,
    grid: int = 31,
    samples: float = 200_000,
    loss_samples: float | None = None,
    radius: float = 1.0,
    scaling: str = "neuron",
    with_return: bool = True,
    normalize: VecNormalize | None = None,
    norm_reward: bool | None = None,
    seed: int = 0,
    progress: bool = True,
) -> Surface:
    """The return and the model's own loss on a grid around its weights.

    Args:
        model: A PPO model with an MLP policy.
        env: What it was trained on: from `make_env`, or a function that makes the environment, or its id.
            It can be left out for a model that holds an environment from `make_env`.
        normalize: The `VecNormalize` that it was trained with, unless the model still holds that.
        norm_reward: Whether that normalised rewards in training. It is asked for where the model cannot tell.

    The other arguments are those of `landscape` in a config.
    """
    asked = {"grid": grid, "samples": samples, "loss_samples": loss_samples, "radius": radius, "scaling": scaling}
    budget = dict(validated(Landscape, asked).surfaces(with_return))
    start, (sampler, agent) = time.perf_counter(), _prepare(model, env, normalize, norm_reward)
    arrays = landscapes.map_landscape(sampler, agent.policy, agent.objective, seed, **budget, progress=progress)
    return Surface(arrays, _header(landscapes.map_landscape, {"landscape": budget, "seed": seed}, agent, start))


def gradient_quality(
    model: stable_baselines3.PPO,
    env: Environment = None,
    *,
    samples: float = 1_000_000,
    minibatches: int = 500,
    batch_size: int = 64,
    lines: int = 4,
    line_samples: int = 16_000,
    normalize: VecNormalize | None = None,
    norm_reward: bool | None = None,
    seed: int = 0,
    progress: bool = True,
) -> Quality:
    """How well minibatches estimate the gradient of the model's own loss.

    `model`, `env`, `normalize` and `norm_reward` are as for `landscape`; the others are a config's `gradients`.
    """
    asked = {
        "samples": samples,
        "minibatches": minibatches,
        "batch_size": batch_size,
        "lines": lines,
        "line_samples": line_samples,
    }
    budget = validated(Gradients, asked).model_dump(include=set(asked))
    start, (sampler, agent) = time.perf_counter(), _prepare(model, env, normalize, norm_reward, gradient_obstacle)
    with progress_bar(budget["samples"], "gradients", "sample", progress) as bar:
        row = gradients.measure_checkpoint(sampler, agent, seed, model.num_timesteps, **budget, advance=bar.update)
    return Quality(
        gradients.stack_rows([row]),
        _header(gradients.measure_checkpoint, {"gradients": budget, "seed": seed}, agent, start),
    )


def _header(function: Callable, settings: Mapping[str, Any], agent: Agent, start: float) -> Header:
    learner = {"gamma": agent.policy.gamma, "gae_lambda": agent.objective.gae_lambda, **agent.objective.loss._asdict()}
    settings = {**settings, "agent": learner | {"network": asdict(agent.policy.network)}}
    source = digest_of(agent.policy.parameters.tolist())
    digest = digest_of([settings, source, library_code(function)])
    return Header(settings, digest, source=source, seconds=time.perf_counter() - start)


def _prepare(
    model: stable_baselines3.PPO,
    env: Environment,
    normalize: VecNormalize | None,
    norm_reward: bool | None = None,
    find_obstacle: Callable[[stable_baselines3.PPO], str | None] = policy_obstacle,
) -> tuple[Sampler, Agent]:
    if not isinstance(model, stable_baselines3.PPO):
        raise InputError(f"the analyses need a PPO model, not {type(model).__name__}")
    if method := own_method(model, ("train", "collect_rollouts")):
        raise InputError(
            f"the analyses cannot honour {method}; if its samples and loss are PPO's, "
            "save the model and load it with stable_baselines3.PPO.load"
        )
    if obstacle := find_obstacle(model):
        raise InputError(f"the analyses cannot honour {obstacle}")
    normalize = vec_wrappers.as_in_training(model, normalize, norm_reward)
    held = model.get_env() and model.get_env().unwrapped  # type: ignore[union-attr]
    sampler = Sampler(_setup_of(held if env is None else env))
    _check_space("observation", model.observation_space, sampler.controller.observation_space)
    _check_space("action", model.action_space, sampler.controller.action_space)
    _check_normalizers(held, getattr(sampler.simulator, "envs", []))
    return sampler, Agent.from_checkpoint(sb3_bridge.describe(model, normalize), sb3_bridge.snapshot(model, normalize))


def _check_normalizers(held: VecEnv | None, copies: list[gymnasium.Env]) -> None:
    for copy in copies:
        refuse_moving_statistics(copy)
    for kind in NORMALIZERS if held and not getattr(held, "closed", False) else ():
        if any(held.env_is_wrapped(kind)) and not any(has_wrapper(copy, kind) for copy in copies):  # type: ignore[union-attr]
            raise InputError(f"the model was trained with {kind.__name__}, which env lacks")


def _setup_of(env: Any) -> Setup:
    if isinstance(env, DummyVecEnv):
        first, *others = map(_setup_of, env.envs)
        if any(repr(other) != repr(first) for other in others):
            raise InputError("the model's environments differ from each other, so pass one of them as env")
        return first
    if isinstance(env, str) or callable(env):
        task = Task(env)
        made = task.upstream() if callable(env) else None
        return made.setup if type(made) is ControlledEnv else Setup(task, Control(mode="native"))
    env = env.env if type(env) is Monitor else env
    if type(env) in (ControlledEnv, BatchedEnv):
        return env.setup
    raise InputError(
        "the analyses run several copies of the environment, so pass as env one from make_env, "
        "or a function that makes yours with its wrappers: lambda: gymnasium.make(...)"
    )


def _check_space(kind: str, models: gymnasium.Space, environments: gymnasium.Space) -> None:
    if isinstance(models, gymnasium.spaces.Box) and isinstance(environments, gymnasium.spaces.Box):
        # Observations reach any policy flattened and as float32.
        with np.errstate(over="ignore"):
            bounds = [np.array([space.low.ravel(), space.high.ravel()], np.float32) for space in (models, environments)]
        is_same = np.array_equal(bounds[0], bounds[1])
    else:
        is_same = models == environments
    if not is_same:
        raise InputError(f"the model's {kind} space is {models}, but the environment's is {environments}")
