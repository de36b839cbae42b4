import gymnasium
import numpy as np
import pytest
import stable_baselines3
import torch
import toy_envs
from oracle import agent_of, set_weights, stock_model, torch_gradient, torch_loss, weights
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import VecNormalize

from actionscape import VPG, gradient_quality, landscape, make_env
from actionscape.analysis import gradients, landscapes
from actionscape.analysis.directions import draw_directions
from actionscape.errors import InputError
from actionscape.learning.fused.loss import Samples
from actionscape.learning.sampling import Sampler
from actionscape.runtime.streams import draw_seed, stream
from actionscape.store import hdf5

OWN = {"gamma": 0.9, "gae_lambda": 0.8, "clip_range": 0.1, "vf_coef": 0.3, "ent_coef": 0.01}


@pytest.fixture(scope="module")
def env():
    return make_env("reacher", "position", {"kp": 3, "kd": 0.2})


@pytest.mark.parametrize("point", [(2, 2), (0, 3)], ids=["centre", "off centre"])
def test_a_grid_point_equals_the_same_perturbation_of_the_torch_model(env, point):
    model = stock_model(env, **OWN)
    surface = landscape(model, grid=5, samples=150, radius=0.4, seed=3)
    buffer = Sampler(env.setup).collect(agent_of(model), 3, stream(3, "landscape buffer", 0))
    offset = np.array([surface["x"][point[0]], surface["y"][point[1]]])
    assert offset.tolist() == ([0, 0] if point == (2, 2) else [-0.4, 0.2])
    set_weights(model, weights(model) + offset @ surface["directions"])

    for name, term in zip(
        ("loss", "policy_loss", "value_loss"), torch_loss(model, buffer.samples).values(), strict=True
    ):
        assert surface[name][point] == pytest.approx(term.item(), rel=1e-4, abs=1e-6)
    assert (surface["effective_samples"][point] == pytest.approx(150)) == (point == (2, 2))

    seed = draw_seed(stream(3, "landscape episodes"))
    noise = np.random.default_rng([seed, 1]).standard_normal((50, 3, 2), np.float32)
    returns = np.zeros(3)
    for episode in range(3):
        observation, _ = env.reset(seed=None if episode else seed)
        for step in range(50):
            with torch.no_grad():
                policy = model.policy.get_distribution(torch.tensor(observation[None])).distribution
            observation, reward, *_ = env.step(policy.mean[0].numpy() + policy.stddev[0].numpy() * noise[step, episode])
            returns[episode] += 0.9**step * reward
    assert surface["return"][point] == pytest.approx(returns.mean(), rel=1e-4)
    assert surface["return_se"][point] == pytest.approx(returns.std(ddof=1) / np.sqrt(3), rel=1e-3)
    np.testing.assert_allclose(surface["halves/return"][:, *point], [returns[::2].mean(), returns[1]], rtol=1e-4)


def test_a_streamed_loss_surface_equals_one_over_all_samples_at_once(env, monkeypatch):
    monkeypatch.setattr(landscapes, "CHUNK", 100)
    model = stock_model(env)
    surface = landscape(model, grid=3, samples=300, radius=0.2, with_return=False)
    chunks = [
        Sampler(env.setup).collect(agent_of(model), 2, stream(0, "landscape buffer", n)).samples for n in range(3)
    ]
    set_weights(model, weights(model) + 0.2 * surface["directions"].sum(axis=0))
    expected = torch_loss(model, Samples(*map(np.concatenate, zip(*chunks, strict=True))))
    assert surface["policy_loss"][2, 2] == pytest.approx(expected["policy"].item(), rel=1e-4)
    np.testing.assert_allclose(surface["halves/loss"].mean(axis=0), surface["loss"])


@pytest.mark.parametrize(("scaling", "axis"), [("neuron", 1), ("input", 0)])
def test_directions_have_the_norms_of_the_weights_and_leave_the_rest(env, scaling, axis):
    model = stock_model(env)
    before = {name: parameter.detach().clone() for name, parameter in model.policy.named_parameters()}
    set_weights(model, draw_directions(agent_of(model).policy, np.random.default_rng(0), 1, scaling)[0])
    for name, direction in model.policy.named_parameters():
        if name.endswith("weight"):
            torch.testing.assert_close(direction.norm(dim=axis), before[name].norm(dim=axis))
        else:
            assert not direction.any()


@pytest.mark.parametrize("task", ["reacher", "Countdown-v0"])
def test_a_landscape_does_not_depend_on_its_split(task):
    env = make_env(task, "native")
    agent = agent_of(stock_model(env))
    arguments = Sampler(env.setup), agent.policy, agent.objective, 0
    budget = {"grid": 5, "radius": 1, "scaling": "neuron", "samples": 240, "loss_samples": 200, "with_return": True}
    parts = [landscapes.map_landscape(*arguments, **budget, part=(part, 4)) for part in range(4)]
    np.testing.assert_equal(landscapes.join_parts(parts), landscapes.map_landscape(*arguments, **budget))


def test_a_policy_without_an_objective_has_its_return_surface(env):
    model = stock_model(env)
    budget = {"grid": 3, "radius": 1, "scaling": "neuron", "samples": 100, "loss_samples": 100, "with_return": True}
    alone = landscapes.map_landscape(Sampler(env.setup), agent_of(model).policy, None, 0, **budget)
    assert "loss" not in alone
    np.testing.assert_array_equal(alone["return"], landscape(model, **budget)["return"])


def test_a_far_point_that_diverges_is_missing_and_counted():
    def make():
        return toy_envs.Countdown(bears=6)

    surface = landscape(stock_model(make()), make, grid=5, samples=100, radius=200)
    assert np.isfinite(surface["return"][2, 2])
    assert np.isnan(surface["return"]).any()
    np.testing.assert_array_equal(np.isnan(surface["return"]), surface["diverged"] > 0)
    assert "points missing" in surface.plot().axes[0].get_title()


def test_episodes_that_differ_in_length_count_equally():
    model = stock_model(gymnasium.make("Countdown-v0"), gamma=1.0)
    surface = landscape(model, "Countdown-v0", grid=3, samples=4000)
    # Lengths are uniform on 1 to 19, and cut at 12.
    assert abs(surface["return"][1, 1] - np.minimum(np.arange(1, 20), 12).mean()) < 3 * surface["return_se"][1, 1]
    assert np.ptp(surface["return"]) == 0


def test_cosines_match_autograd(env):
    model = stock_model(env, **OWN)
    quality = gradient_quality(model, samples=1000, minibatches=5, seed=2)
    sampler, rng, agent = Sampler(env.setup), stream(2, "gradient quality", 0), agent_of(model)
    reference = torch_loss(model, sampler.collect(agent, 20, rng).samples)
    buffer = sampler.collect(agent, 328, rng).samples
    estimates = [torch_loss(model, buffer, batch) for batch in rng.permutation(328 * 50)[: 5 * 64].reshape(5, 64)]
    policy = model.policy
    owners = {
        "total": [policy],
        "policy": [policy.mlp_extractor.policy_net, policy.action_net],
        "value": [policy.mlp_extractor.value_net, policy.value_net],
    }
    for term, modules in owners.items():
        parameters = [parameter for module in modules for parameter in module.parameters()]
        true, *noisy = (torch_gradient(terms[term], parameters) for terms in (reference, *estimates))
        cosines = [g @ true / np.linalg.norm(g) / np.linalg.norm(true) for g in noisy]
        assert quality[f"cosine/{term}"][0] == pytest.approx(np.mean(cosines), abs=1e-4)


def test_a_streamed_reference_is_the_mean_over_all_its_samples(monkeypatch):
    monkeypatch.setattr(gradients, "DRAW", 200)
    env = make_env("Countdown-v0", "native")
    model = stock_model(env, normalize_advantage=False)
    sampler, agent, rng = Sampler(env.setup), agent_of(model), np.random.default_rng(0)
    chunks, used, _ = gradients.chunk_gradients(sampler, agent, 600, 10, np.random.default_rng(0), lambda _: None)
    draws = [sampler.collect(agent, 20, rng).samples for _ in range(3)]
    samples = Samples(*map(np.concatenate, zip(*draws, strict=True)))
    assert len(chunks) >= 16
    assert used == len(samples.values)
    expected = torch_gradient(torch_loss(model, samples)["total"], model.policy.parameters())
    np.testing.assert_allclose(chunks.mean(axis=0), expected, atol=1e-4)


def test_normalised_models_are_analysed_with_their_statistics():
    env = VecNormalize(make_vec_env("Pendulum-v1"), clip_obs=1.5, clip_reward=0.2)
    model = stock_model(env, n_steps=256, n_epochs=1, gamma=0.0).learn(256)
    setup = make_env("pendulum", "native").setup
    episode = Sampler(setup).collect(agent_of(model), 1, np.random.default_rng(0)).samples
    raw = gymnasium.make("Pendulum-v1")
    first, _ = raw.reset(seed=draw_seed(np.random.default_rng(0)))
    observations, rewards, *_ = zip(*map(raw.step, episode.actions[:30]), strict=True)
    np.testing.assert_allclose(
        episode.observations[:31], env.normalize_obs(np.array([first, *observations])), atol=1e-4
    )
    np.testing.assert_allclose(episode.returns[:30], env.normalize_reward(np.array(rewards)), atol=1e-4)

    model.save("model.zip")
    loaded = stable_baselines3.PPO.load("model.zip")
    with pytest.raises(InputError, match="trained with VecNormalize"):
        landscape(loaded, "Pendulum-v1")
    surfaces = (
        landscape(m, "Pendulum-v1", grid=3, samples=400, normalize=n) for m, n in ((model, None), (loaded, env))
    )
    np.testing.assert_equal(*map(dict, surfaces))


@pytest.mark.parametrize("task", ["cartpole", "pendulum"])
@pytest.mark.slow
def test_both_analyses_accept_vpg_and_their_results_save_and_plot(task):
    model = VPG("MlpPolicy", make_env(task, "native"), 200, seed=0).learn(500)
    for outcome, panels in ((landscape(model, grid=3, samples=300), 4), (gradient_quality(model, samples=2000), 3)):
        outcome.save("outcome.h5")
        np.testing.assert_equal(hdf5.read("outcome.h5"), dict(outcome))
        assert hdf5.read_header("outcome.h5").settings["agent"]["vanilla"]
        assert len(outcome.plot().axes) == panels
    assert 0 < outcome["cosine/value"][0] < outcome["batch_cosine/value"][0, -1] <= 1


@pytest.mark.parametrize(
    ("settings", "env", "options", "cause"),
    [
        ({}, "Hopper-v5", {}, "observation space is"),
        ({}, lambda: make_env("pendulum"), {}, "action space is"),
        ({}, None, {}, "pass as env"),
        ({}, "Pendulum-v1", {"grid": 4}, "grid: must be odd"),
        ({"use_sde": True}, "Pendulum-v1", {}, "cannot honour use_sde"),
        ({"policy_kwargs": {"activation_fn": torch.nn.ELU}}, "Pendulum-v1", {}, "cannot honour activation_fn=ELU"),
    ],
)
def test_what_cannot_be_honoured_is_refused(settings, env, options, cause):
    with pytest.raises(InputError, match=cause):
        landscape(stock_model("Pendulum-v1", **settings), env, **options)
