from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from oracle import agent_of, set_weights, stock_model, torch_gradient, torch_loss, weights
from stable_baselines3.common.buffers import RolloutBuffer
from toy_envs import Countdown

from actionscape import make_env
from actionscape.learning.fused import loss
from actionscape.learning.fused.advantages import estimate_advantages
from actionscape.learning.fused.heads import predict_values
from actionscape.learning.fused.network import Network
from actionscape.learning.sampling import Sampler


def values_of(network, parameters, observations):
    return predict_values(network.critic, network.transposed(parameters), network.workspace(), observations)


@given(rows=st.integers(1, 150), widths=st.lists(st.integers(1, 140), min_size=1, max_size=4), relu=st.booleans())
def test_networks_of_any_shape_compute_what_numpy_does(rows, widths, relu):
    network = Network(widths[0], 1, False, (), tuple(widths[1:]), "relu" if relu else "tanh")
    rng = np.random.default_rng(rows)
    parameters = 0.2 * rng.standard_normal(network.size, np.float32)
    observations = expected = rng.standard_normal((rows, widths[0]), np.float32)
    for number, (offset, fan_in, fan_out, _) in enumerate(network.critic):
        if number:
            expected = np.maximum(expected, 0) if relu else np.tanh(expected)
        layer = parameters[offset : offset + (fan_in + 1) * fan_out].astype(float)
        expected = expected @ layer[:-fan_out].reshape(fan_out, fan_in).T + layer[-fan_out:]
    values = values_of(network, parameters, observations)
    np.testing.assert_allclose(values, expected[:, 0], atol=2e-5, rtol=1e-5)
    assert values[-1] == values_of(network, parameters, observations[-1:])[0]


def test_tanh_is_good_to_float32_rounding_and_keeps_a_nan():
    network = Network(1, 1, True, (), (1,))
    parameters = np.float32([1, 0, 0, 0, 1, 0])
    x = np.float32([*np.linspace(-12, 12, 20_001), 1e-20, 1e30, np.nan])
    np.testing.assert_allclose(values_of(network, parameters, x[:, None]), np.tanh(x.astype(float)), rtol=5e-7)


SETTINGS = {
    "defaults": {},
    "every term": {"ent_coef": 0.1, "vf_coef": 0.3, "clip_range": 0.1, "clip_range_vf": 0.1},
    "raw advantages": {"normalize_advantage": False},
    "deep relu": {"policy_kwargs": {"net_arch": {"pi": [20, 70, 9], "vf": [130]}, "activation_fn": torch.nn.ReLU}},
    "linear": {"policy_kwargs": {"net_arch": []}},
}


@pytest.mark.parametrize("vanilla", [False, True], ids=["ppo", "vpg"])
@pytest.mark.parametrize("task", ["reacher", "acrobot"])
@pytest.mark.parametrize("settings", SETTINGS.values(), ids=SETTINGS)
def test_loss_and_gradient_match_autograd(settings, task, vanilla):
    env, rng = make_env(task, "native"), np.random.default_rng(0)
    model = stock_model(env, **settings)
    samples = Sampler(env.setup, 4).collect(agent_of(model), 4, rng).samples
    set_weights(model, weights(model) + 0.03 * rng.standard_normal(len(weights(model))))
    agent, indices = agent_of(model), rng.permutation(len(samples.values))[:150]
    policy, objective = agent.policy, replace(agent.objective, loss=agent.objective.loss._replace(vanilla=vanilla))

    ((terms,),) = objective.at(policy, [policy.parameters], samples, [indices])
    expected = torch_loss(model, samples, indices, vanilla)
    for ours, name in zip(terms[[loss.TOTAL, loss.POLICY, loss.VALUE]], expected, strict=True):
        assert ours == pytest.approx(expected[name].item(), rel=1e-4, abs=1e-6)
    gradient = torch_gradient(expected["total"], model.policy.parameters())
    np.testing.assert_allclose(*objective.gradients(policy, samples, [indices]), gradient, rtol=2e-3, atol=2e-5)
    if "clip_range" in settings:
        assert 0 < terms[loss.CLIP_FRACTION] < 1


@given(seed=st.integers(0, 99), gamma=st.floats(0, 1), gae_lambda=st.floats(0, 1))
def test_advantages_match_sb3(seed, gamma, gae_lambda):
    rng = np.random.default_rng(seed)
    buffer = RolloutBuffer(30, Countdown.observation_space, Countdown.action_space, "cpu", gae_lambda, gamma, 3)
    buffer.rewards, buffer.values = rng.standard_normal((2, 30, 3), np.float32)
    ends, last = rng.random((30, 3)) < 0.2, rng.standard_normal(3, np.float32)
    buffer.episode_starts[1:] = ends[:-1]
    buffer.compute_returns_and_advantage(torch.tensor(last), ends[-1])
    ours = estimate_advantages(buffer.rewards, buffer.values, ends, last, gamma, gae_lambda)
    np.testing.assert_allclose(ours, buffer.advantages, atol=2e-5)


def test_the_sampler_bootstraps_at_a_time_limit_and_not_at_a_termination():
    env = make_env("Countdown-v0", "native")
    model = stock_model(env, gae_lambda=1.0, gamma=0.9)
    episodes = Sampler(env.setup).collect(agent_of(model), 30, np.random.default_rng(0))
    assert episodes.lengths.min() < 12 == episodes.lengths.max()
    for indices in episodes.split(30):
        left = episodes.samples.observations[indices[-1]] - 1
        future = model.policy.predict_values(torch.tensor(left[None])).item() if left[0] else 0
        to_go = np.arange(len(indices), 0, -1)
        expected = (1 - 0.9**to_go) / 0.1 + 0.9**to_go * future
        np.testing.assert_allclose(episodes.samples.returns[indices], expected, atol=1e-5)


@pytest.mark.parametrize("task", ["pendulum", "acrobot"])
def test_sampled_actions_follow_sb3s_distribution(task):
    env = make_env(task, "native")
    model = stock_model(env, policy_kwargs={"log_std_init": -1})
    samples = Sampler(env.setup).collect(agent_of(model), 40, np.random.default_rng(0)).samples
    with torch.no_grad():
        theirs = model.policy.get_distribution(torch.tensor(samples.observations)).distribution
    if task == "pendulum":
        scores = (samples.actions - theirs.mean.numpy()) / theirs.stddev.numpy()
        np.testing.assert_allclose([scores.mean(), scores.std()], [0, 1], atol=0.04)
    else:
        chosen = np.eye(3)[samples.actions[:, 0].astype(int)]
        np.testing.assert_allclose(chosen.mean(axis=0), theirs.probs.mean(axis=0), atol=0.015)
        assert (chosen * theirs.probs.numpy()).sum(1).mean() == pytest.approx(
            theirs.probs.square().sum(1).mean().item(), abs=0.005
        )
