"""Running statistics: in a loaded checkpoint, and in the wrappers of a model that is analysed."""

import copy
import pickle
import subprocess
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import stable_baselines3
from gymnasium.wrappers import FrameStackObservation, NormalizeObservation, NormalizeReward, TransformObservation
from oracle import weights
from stable_baselines3.common.callbacks import EvalCallback
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv, VecEnvWrapper, VecMonitor, VecNormalize
from test_ppo import BUFFER, Watcher, collect_once

from actionscape import PPO, gradient_quality, landscape, load_policy, make_env
from actionscape.api.analyses import _prepare
from actionscape.config.training import Training
from actionscape.control.env import ControlledEnv
from actionscape.errors import InputError
from actionscape.learning.building import build_model
from actionscape.learning.fused import sb3_bridge
from actionscape.learning.restoring import restore_model
from actionscape.runtime.streams import draw_seed
from actionscape.store import hdf5

RUNS = Path(__file__).parents[1] / "data/format1/old/runs"
HOPPER = RUNS / "Hopper-v5/torque/seed0.h5"
SHORT = {"n_steps": 64, "n_epochs": 1, "seed": 0}
SURFACE = {"grid": 3, "samples": 60, "progress": False}


def pendulum():
    return gymnasium.make("Pendulum-v1", max_episode_steps=30)


def surface(model, env=pendulum, **options):
    return dict(landscape(model, env, **SURFACE, **options))


def raw_copy(model):
    return DummyVecEnv([lambda: Monitor(ControlledEnv(model.get_env().envs[0].env.setup))])


def score(model, env):
    env.seed(0)
    return evaluate_policy(model, env, 2)[0]


def in_stock_sb3(loaded):
    """The stored arrays in SB3's own arrangement: a plain policy behind a frozen VecNormalize."""
    stored = {name: rows[-1] for name, rows in hdf5.read(HOPPER, "checkpoints").items()}
    env = VecNormalize(raw_copy(loaded), training=False)
    env.obs_rms.mean, env.obs_rms.var = stored["observation_mean"], stored["observation_var"]
    model = stable_baselines3.PPO("MlpPolicy", env, policy_kwargs={"net_arch": [8]})
    model.policy.load_from_vector(stored["parameters"])
    return model, env


def test_a_loaded_policy_scores_as_trained_on_any_copy_and_evaluation_changes_nothing():
    model = load_policy(HOPPER)
    stock, env = in_stock_sb3(model)
    expected, before = score(stock, env), sb3_bridge.snapshot(model, model.get_vec_normalize_env())
    assert score(stock, raw_copy(model)) != pytest.approx(expected, rel=1e-3)
    assert score(model, model.get_env()) == score(model, raw_copy(model)) == pytest.approx(expected, rel=1e-6)
    np.testing.assert_equal(sb3_bridge.snapshot(model, model.get_vec_normalize_env()), before)


def test_normalising_twice_is_refused():
    model = load_policy(HOPPER)
    with pytest.raises(InputError, match="give it raw ones"):
        model.learn(1, EvalCallback(VecNormalize(raw_copy(model), training=False), eval_freq=1))
    with pytest.raises(InputError, match="needs norm_obs=False"):
        surface(model, None, normalize=in_stock_sb3(model)[1])
    model.set_env(in_stock_sb3(model)[1])
    with pytest.raises(InputError, match="needs norm_obs=False"):
        model.learn(1)


@pytest.mark.slow
def test_a_loaded_policy_saves_whole_and_loads_without_this_package():
    model = load_policy(HOPPER)
    model.save("model.zip")
    model.get_vec_normalize_env().save("normalize.pkl")
    script = (
        "import sys, pickle; sys.modules['actionscape'] = None; import stable_baselines3 as sb3;"
        "pickle.load(open('normalize.pkl', 'rb')); m = sb3.PPO.load('model.zip'); m.save('back.zip');"
        "print(m.predict([1.0] * 11, deterministic=True)[0][0])"
    )
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    stock, env = in_stock_sb3(model)
    assert float(printed) == pytest.approx(stock.predict(env.normalize_obs(np.ones(11)), deterministic=True)[0][0])

    back, task = stable_baselines3.PPO.load("back.zip"), raw_copy(model).envs[0]
    with pytest.raises(InputError, match="trained with VecNormalize"):
        surface(back, task)
    normalize = VecNormalize.load("normalize.pkl", raw_copy(model))
    np.testing.assert_equal(surface(back, task, normalize=normalize), surface(model, None))


def trained_and_restored(run="pendulum/torque", **changes):
    training = hdf5.read_header(RUNS / run / "seed0.h5").settings["training"] | {"normalize": {"clip_obs": 2}} | changes
    training = Training(**training).resolved()
    setup = make_env(run.split("/")[0], "native").setup
    trained = build_model(setup, training, 0).learn(256)
    return trained, restore_model(setup, training, 0, sb3_bridge.snapshot(trained, trained.get_vec_normalize_env()))


@pytest.mark.parametrize(
    "changes", [{}, {"engine": "sb3"}, {"run": "cartpole/vpg"}, {"envs": 2}], ids=["fused", "sb3", "vpg", "two"]
)
def test_a_loaded_model_is_analysed_as_trained_and_its_statistics_move_on_while_it_learns(changes, caplog):
    trained, model = trained_and_restored(**changes)
    np.testing.assert_equal(surface(model, None), surface(trained, None))
    expected, normalize = trained.get_vec_normalize_env().obs_rms.copy(), model.get_vec_normalize_env()
    returns_before = normalize.ret_rms.count

    model.learn(1, reset_num_timesteps=False)
    steps = model.num_timesteps - trained.num_timesteps
    expected.update(model.rollout_buffer.observations.reshape(-1, len(expected.mean))[:steps].astype(float))
    for part in ("mean", "var", "count"):
        np.testing.assert_allclose(getattr(model.policy.features_extractor, part), getattr(expected, part))
    assert normalize.ret_rms.count == pytest.approx(returns_before + steps)
    assert not normalize.training
    assert "stock SB3" not in caplog.text


@pytest.mark.parametrize("callback", [None, Watcher], ids=["alone", "watched"])
def test_the_kernels_train_a_policy_that_normalises_as_torch_does(callback):
    stock, ours = (trained_and_restored(engine=engine)[1] for engine in ("sb3", "fused"))
    ours.policy.load_state_dict(stock.policy.state_dict())
    buffers = []
    for model in (stock, ours):
        model.set_env(make_env("pendulum", "native"))
        model.set_random_seed(0)
        model.policy.log_std.data.fill_(-25)
        buffers.append(collect_once(model, callback and callback()))
        model.policy.log_std.data.fill_(0)
    for name in set(BUFFER) - {"log_probs"}:
        np.testing.assert_allclose(*(getattr(buffer, name) for buffer in buffers), atol=2e-3, rtol=1e-4, err_msg=name)
    ours.rollout_buffer = copy.deepcopy(collect_once(stock))
    for model in (stock, ours):
        np.random.seed(5)
        model.train()
    np.testing.assert_allclose(weights(ours), weights(stock), atol=5e-6)


def trained_under(learner, make=pendulum, **settings):
    env = VecNormalize(DummyVecEnv([make]), **settings)
    model = learner("MlpPolicy", env, **SHORT)
    model.set_logger(Logger(None, []))
    return model.learn(64), env


@pytest.mark.parametrize("norm_reward", [True, False])
@pytest.mark.parametrize("learner", [stable_baselines3.PPO, PPO])
def test_switches_set_for_evaluation_do_not_change_the_analyses(learner, norm_reward):
    model, env = trained_under(learner, norm_reward=norm_reward)
    expected = surface(model, norm_reward=norm_reward)
    assert surface(model, norm_reward=not norm_reward)["value_loss"][1, 1] != expected["value_loss"][1, 1]
    env.training, env.norm_obs, env.norm_reward = False, False, not norm_reward
    np.testing.assert_equal(surface(model), expected)
    assert (env.norm_obs, env.norm_reward) == (False, not norm_reward)

    model.save("model.zip")
    env.norm_reward = False
    loaded, unpickled = stable_baselines3.PPO.load("model.zip"), pickle.loads(pickle.dumps(env))
    if learner is PPO:
        np.testing.assert_equal(surface(loaded, normalize=unpickled), expected)
    else:
        with pytest.raises(InputError, match="pass norm_reward=True or norm_reward=False"):
            surface(loaded, normalize=unpickled)
    np.testing.assert_equal(surface(loaded, normalize=unpickled, norm_reward=norm_reward), expected)


def test_a_new_vecnormalize_does_not_stand_in_for_the_trained_one():
    with pytest.raises(InputError, match="has no statistics"):
        surface(trained_under(PPO)[0], normalize=VecNormalize(DummyVecEnv([pendulum])))


def test_matrix_observations_are_normalised_as_by_vecnormalize():
    def make():
        return FrameStackObservation(pendulum(), 2)

    model, env = trained_under(PPO, make)
    sampler, agent = _prepare(model, make, None)
    episode = sampler.collect(agent, 1, np.random.default_rng(0)).samples
    raw = make()
    seen = [raw.reset(seed=draw_seed(np.random.default_rng(0)))[0], *(raw.step(a)[0] for a in episode.actions[:-1])]
    np.testing.assert_allclose(episode.observations, env.normalize_obs(np.array(seen)).reshape(30, 6), atol=1e-4)
    assert np.isfinite(surface(model, make)["loss"]).all()


class Halved(VecEnvWrapper):
    def reset(self):
        return self.venv.reset()

    def step_wait(self):
        observations, rewards, *rest = self.venv.step_wait()
        return observations, rewards / 2, *rest


class Centred(VecNormalize):
    def normalize_reward(self, reward):
        return reward - self.ret_rms.mean


@pytest.mark.parametrize(
    ("wrap", "named"),
    [
        (Halved, "Halved"),
        (lambda env: VecNormalize(Halved(env)), "Halved"),
        (Centred, "Centred"),
        (lambda env: VecNormalize(VecNormalize(env)), "a second VecNormalize"),
    ],
)
def test_vec_wrappers_that_would_be_dropped_are_named(wrap, named):
    with pytest.raises(InputError, match=f"cannot honour {named}"):
        surface(PPO("MlpPolicy", wrap(DummyVecEnv([pendulum]))))


def test_the_models_own_environment_serves_behind_a_monitor_unless_its_copies_differ():
    env = make_env("pendulum")
    model = PPO("MlpPolicy", VecMonitor(DummyVecEnv([lambda: env, lambda: make_env("pendulum")])))
    np.testing.assert_equal(surface(model, None), surface(model, env))
    model.set_env(DummyVecEnv([lambda: env, lambda: make_env("pendulum", "velocity", {"kd": 1})]))
    with pytest.raises(InputError, match="differ from each other"):
        surface(model, None)


gymnasium.register("NormalizedPendulum-v0", lambda: NormalizeObservation(pendulum()))


@pytest.mark.parametrize(
    ("env", "named"),
    [
        (lambda: NormalizeObservation(pendulum()), "NormalizeObservation"),
        (lambda: gymnasium.wrappers.ClipReward(NormalizeReward(pendulum()), -10, 10), "NormalizeReward"),
        (lambda: NormalizeReward(make_env("pendulum")), "NormalizeReward"),
        (lambda: Monitor(make_env("NormalizedPendulum-v0", "native")), "NormalizeObservation"),
        ("NormalizedPendulum-v0", "NormalizeObservation"),
    ],
)
def test_gymnasiums_wrappers_are_refused_while_their_statistics_move(env, named):
    with pytest.raises(InputError, match=f"{named} learns statistics"):
        gradient_quality(PPO("MlpPolicy", env() if callable(env) else env), env, samples=100)


def test_a_checkpoint_whose_statistics_stayed_in_its_task_does_not_load():
    training = hdf5.read_header(RUNS / "pendulum/torque/seed0.h5").settings["training"]
    with pytest.raises(InputError, match="NormalizeObservation learns statistics"):
        restore_model(make_env("NormalizedPendulum-v0", "native").setup, Training(**training), 0, {})


def test_gymnasiums_wrappers_are_honoured_once_frozen_and_missed_when_left_out():
    env = NormalizeObservation(pendulum())
    model = PPO("MlpPolicy", env, **SHORT).learn(64)

    def frozen():
        made = NormalizeObservation(pendulum())
        made.obs_rms, made.update_running_mean = env.obs_rms, False
        return made

    def by_formula():
        mean, deviation = env.obs_rms.mean, np.sqrt(env.obs_rms.var + 1e-8)
        return TransformObservation(pendulum(), lambda raw: (raw - mean) / deviation, env.observation_space)

    with pytest.raises(InputError, match="NormalizeObservation, which env lacks"):
        surface(model, lambda: TransformObservation(pendulum(), np.copy, env.observation_space))
    model.save("model.zip")
    np.testing.assert_allclose(surface(model, frozen)["return"], surface(PPO.load("model.zip"), by_formula)["return"])


def test_a_saved_and_loaded_checkpoint_refuses_to_learn_normalised_twice():
    (model := load_policy(HOPPER)).save("model.zip")
    with pytest.raises(InputError, match="needs norm_obs=False"):
        PPO.load("model.zip", VecNormalize(raw_copy(model))).learn(1)
