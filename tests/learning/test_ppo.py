import copy
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
import stable_baselines3
import torch
import toy_envs
from oracle import stock_model, torch_gradient, torch_loss, weights
from stable_baselines3.common.callbacks import BaseCallback, EvalCallback
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.vec_env import SubprocVecEnv, VecNormalize

from actionscape import PPO, VPG, EpisodicPPO, make_env
from actionscape.errors import DivergedError, InputError
from actionscape.learning.vec_env import BatchedEnv

SHORT = {"n_steps": 128, "n_epochs": 2, "seed": 0}
BUFFER = ("observations", "actions", "rewards", "episode_starts", "values", "log_probs", "advantages", "returns")


class Watcher(BaseCallback):
    def __init__(self, stop_at=None):
        super().__init__()
        self.events, self.stop_at = [], stop_at

    def _on_step(self):
        shown = ("actions", "clipped_actions", "values", "log_probs", "new_obs", "rewards", "dones", "obs_tensor")
        kinds = [(type(value), value.shape, value.dtype) for value in map(self.locals.get, shown)]
        self.events.append((self.num_timesteps, self.locals["n_steps"], self.locals["rollout_buffer"].pos, kinds))
        return self.n_calls != self.stop_at

    def _on_rollout_end(self):
        self.events.append(("end", self.model._current_progress_remaining))


def collect_once(model, callback=None):
    model.set_logger(Logger(None, []))
    _, callback = model._setup_learn(10**6, callback)
    model.collect_rollouts(model.env, callback, model.rollout_buffer, model.n_steps)
    return model.rollout_buffer


@pytest.mark.parametrize("task", ["Pendulum-v1", "CartPole-v1"])
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"ent_coef": 0.02, "clip_range_vf": 0.3, "batch_size": 100, "learning_rate": lambda left: 1e-3 * left},
        {"target_kl": 1e-4, "learning_rate": 1e-3},
        {"policy_kwargs": {"net_arch": [48, 17, 80], "activation_fn": torch.nn.ReLU}, "max_grad_norm": 100},
    ],
    ids=["defaults", "every term", "early stop", "deep relu"],
)
@pytest.mark.filterwarnings("ignore:You have specified a mini-batch size")
def test_updates_match_sb3_from_the_same_weights_buffer_and_order(task, settings):
    stock = stock_model(make_vec_env(task, 2), n_steps=128, n_epochs=3, **settings)
    ours = PPO("MlpPolicy", make_vec_env(task, 2), n_steps=128, n_epochs=3, **settings)
    ours.set_logger(Logger(None, []))
    ours.policy.load_state_dict(stock.policy.state_dict())
    start = weights(stock)
    for progress in (1.0, 0.5):
        ours.rollout_buffer = copy.deepcopy(collect_once(stock))
        for model in (stock, ours):
            model._current_progress_remaining = progress
            np.random.seed(5)
            model.train()
        np.testing.assert_allclose(weights(ours), weights(stock), atol=2e-6)
        assert ours.logger.name_to_value == pytest.approx(stock.logger.name_to_value, rel=1e-3, abs=1e-6)
    assert np.abs(weights(stock) - start).max() > 1e-3
    torch.testing.assert_close(*(m.policy.optimizer.state_dict()["state"] for m in (ours, stock)), atol=1e-5, rtol=1e-3)
    assert (stock._n_updates < 6) == ("target_kl" in settings)


@pytest.mark.parametrize("callback", [None, Watcher], ids=["alone", "watched"])
@pytest.mark.parametrize(
    "make",
    [
        lambda: make_env("reacher", "position", {"kp": 3, "kd": 0.2}),
        lambda: make_vec_env("Countdown-v0", 3),
        lambda: VecNormalize(make_vec_env("Pendulum-v1", 2, env_kwargs={"max_episode_steps": 30})),
        lambda: BatchedEnv(make_env("reacher").setup, 3),
    ],
    ids=["built in", "ends early", "normalised", "lockstep"],
)
def test_rollouts_match_sb3_when_both_act_without_noise(make, callback):
    settings = SHORT | {"policy_kwargs": {"log_std_init": -25}}
    stock, ours = (learner("MlpPolicy", make(), **settings) for learner in (stable_baselines3.PPO, PPO))
    theirs, mine = (collect_once(model, callback and callback()) for model in (stock, ours))
    # Noise this small is lost to rounding, so log-probabilities have a test of their own.
    for name in set(BUFFER) - {"log_probs"}:
        np.testing.assert_allclose(getattr(mine, name), getattr(theirs, name), atol=2e-4, rtol=1e-4, err_msg=name)
    assert ours.num_timesteps == stock.num_timesteps
    for key in "rl":
        assert [e[key] for e in ours.ep_info_buffer] == pytest.approx([e[key] for e in stock.ep_info_buffer], rel=1e-4)


@pytest.mark.parametrize("task", ["reacher", "cartpole"])
def test_a_callback_changes_no_number_and_log_probabilities_are_sb3s(task):
    alone, watched = (PPO("MlpPolicy", make_env(task, "native"), **SHORT) for _ in range(2))
    for model, callback in ((alone, None), (watched, Watcher())):
        model.set_random_seed(0)
        model.learn(384, callback)
    np.testing.assert_array_equal(weights(alone), weights(watched))
    batch = next(collect_once(alone).get())
    actions = batch.actions if task == "reacher" else batch.actions.flatten()
    torch.testing.assert_close(alone.policy.evaluate_actions(batch.observations, actions)[1], batch.old_log_prob)


@pytest.mark.parametrize("task", ["Hopper-v5", "CartPole-v1"])
def test_callbacks_see_what_they_see_in_sb3(task):
    events = []
    for learner in (stable_baselines3.PPO, PPO):
        watcher = Watcher(stop_at=200)
        learner("MlpPolicy", make_vec_env(task, 2), **SHORT).learn(1000, watcher)
        events.append(watcher.events)
    assert events[0] == events[1]
    assert len(events[0]) == 201


def test_a_callback_can_change_the_policy_within_a_rollout():
    class Quieten(BaseCallback):
        def _on_step(self):
            self.model.policy.log_std.data.fill_(-20)
            self.model.policy.action_net.weight.data.zero_()
            return True

    actions = collect_once(PPO("MlpPolicy", make_env("pendulum"), **SHORT), Quieten()).actions
    assert abs(actions[0]).max() > 1e-3 > abs(actions[1:]).max()


def test_subprocesses_and_sb3s_own_callbacks_work():
    evaluation = EvalCallback(make_vec_env("CartPole-v1"), eval_freq=64, n_eval_episodes=1, log_path="log", verbose=0)
    env = make_vec_env("CartPole-v1", 2, vec_env_cls=SubprocVecEnv, vec_env_kwargs={"start_method": "fork"})
    PPO("MlpPolicy", env, **SHORT).learn(256, evaluation)
    env.close()
    assert evaluation.evaluations_timesteps == [128, 256]


@pytest.mark.slow
def test_a_saved_model_loads_in_stock_sb3_without_this_package_and_trains_on():
    model = PPO("MlpPolicy", gymnasium.make("Pendulum-v1"), **SHORT).learn(256)
    model.save("model.zip")
    script = (
        "import sys; sys.modules['actionscape'] = None; import gymnasium, stable_baselines3 as sb3;"
        "m = sb3.PPO.load('model.zip', gymnasium.make('Pendulum-v1'));"
        "print(m.predict([1, 0, 0.5], deterministic=True)[0][0]);"
        "m.learn(128, reset_num_timesteps=False).save('on.zip')"
    )
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert float(printed) == pytest.approx(model.predict([1, 0, 0.5], deterministic=True)[0][0])
    back = PPO.load("on.zip", gymnasium.make("Pendulum-v1")).learn(128, reset_num_timesteps=False)
    assert back.num_timesteps == 512
    assert {state["step"].item() for state in back.policy.optimizer.state.values()} == {4 * 2 * 2}


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"use_sde": True}, "use_sde"),
        ({"policy_kwargs": {"activation_fn": torch.nn.ELU}}, "ELU"),
        ({"policy_kwargs": {"optimizer_kwargs": {"weight_decay": 0.1}}}, "weight_decay"),
    ],
)
def test_stock_sb3_takes_over_what_the_kernels_do_not_cover(settings, named, caplog):
    ours = PPO("MlpPolicy", make_env("pendulum"), **SHORT, **settings).learn(128)
    stock = stable_baselines3.PPO("MlpPolicy", make_env("pendulum"), **SHORT, **settings).learn(128)
    np.testing.assert_array_equal(weights(ours), weights(stock))
    assert "stock SB3" in caplog.text
    assert named in caplog.text


def test_it_learns():
    model = PPO("MlpPolicy", make_env("cartpole", "native"), seed=0).learn(40_000)
    assert np.mean([episode["r"] for episode in model.ep_info_buffer]) > 150


def test_a_nan_ends_training():
    with pytest.raises(DivergedError):
        PPO("MlpPolicy", toy_envs.Countdown(breaks_at=50), **SHORT).learn(128)


@pytest.mark.parametrize("task", ["cartpole", "pendulum"])
def test_vpg_takes_one_adam_step_an_episode_along_reinforces_gradient(task):
    settings = {"gamma": 0.9, "max_grad_norm": np.inf, "normalize_advantage": False, "learning_rate": 0.01, "seed": 0}
    model = VPG("MlpPolicy", make_env(task, "native"), 200, **settings)
    buffer = collect_once(model)
    samples, rewards = model._samples(), buffer.rewards[: buffer.pos, 0]
    assert len(rewards) == model.ep_info_buffer[0]["l"]
    # With no bootstrap, also where the time limit ended the episode.
    assert rewards.sum() == pytest.approx(model.ep_info_buffer[0]["r"], rel=1e-5)
    to_go = [rewards[t:] @ 0.9 ** np.arange(len(rewards) - t) for t in range(len(rewards))]
    np.testing.assert_allclose(samples.returns, to_go, rtol=1e-4)

    gradient = torch_gradient(torch_loss(model, samples, vanilla=True)["total"], model.policy.parameters())
    before = weights(model)
    model.train()
    np.testing.assert_allclose(weights(model) - before, -0.01 * gradient / (abs(gradient) + 1e-5), atol=3e-4)


def test_episodic_learners_save_load_and_refuse_a_cut_episode():
    EpisodicPPO("MlpPolicy", make_env("pendulum"), 200, n_epochs=3).learn(400).save("model.zip")
    model = EpisodicPPO.load("model.zip", make_env("pendulum")).learn(200, reset_num_timesteps=False)
    assert model._n_updates == 9
    with pytest.raises(InputError, match="longer than max_episode_steps=50"):
        VPG("MlpPolicy", make_env("pendulum"), 50).learn(100)
