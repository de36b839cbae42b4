"""The evaluation against SB3's, and against a loop over Gymnasium."""

import gymnasium
import numpy as np
import pytest
from oracle import agent_of, stock_model
from setups import ARM

from actionscape import make_env
from actionscape.analysis.evaluation import evaluate
from actionscape.runtime.streams import draw_seed, stream


@pytest.mark.parametrize("task", ["Hopper-v5", "CartPole-v1"])
def test_each_measure_is_that_of_sb3s_deterministic_policy_on_the_upstream_environment(task):
    model, env = stock_model(task), gymnasium.make(task)
    found = evaluate(make_env(task, "native").setup.controller(3), agent_of(model).policy.likeliest_actions, 3)
    for episode in range(3):
        observation, _ = env.reset(seed=draw_seed(stream(0, "evaluation")) + episode)
        rewards, actions, seen, over = [], [], [observation], False
        while not over:
            actions.append(model.predict(seen[-1], deterministic=True)[0])
            observation, reward, *ends, _ = env.step(actions[-1])
            rewards.append(reward), seen.append(observation)
            over = any(ends)
        assert found["return"][episode] == pytest.approx(sum(rewards), rel=1e-4)
        if task == "Hopper-v5":
            assert found["effort"][episode] == pytest.approx(np.mean(np.square(actions)), rel=1e-3)
            accelerations = np.diff(np.array(seen)[:, -3:], axis=0) / env.unwrapped.dt
            assert found["jitter"][episode] == pytest.approx(np.sqrt(np.mean(accelerations**2)), rel=1e-2)
    assert np.isnan(found["success"]).all()


def test_is_success_counts():
    class Lucky(gymnasium.Wrapper):
        def step(self, action):
            observation, *rest, _ = super().step(action)
            return observation, *rest, {"is_success": observation[0] > 0}

    gymnasium.register("Lucky-v0", lambda: Lucky(gymnasium.make("CartPole-v1")))
    controller = make_env("Lucky-v0", "native").setup.controller(2)
    assert [evaluate(controller, lambda seen, a=a: np.full(2, a), 5)["success"].mean() for a in (0, 1)] == [0, 1]


def test_modes_share_their_episodes_and_time_beyond_the_limits_shows():
    def at(action, mode):
        controller = make_env("reach", mode, robot=ARM).setup.controller(4)
        return evaluate(controller, lambda _: np.full(controller.action.shape, action), 6)

    still, pushed = at(0, "torque"), at(1, "torque")
    np.testing.assert_allclose(still["return"], at(0, "delta_target")["return"])
    assert len(set(still["return"])) == 6
    assert still["beyond_limits"].max() == 0 < pushed["beyond_limits"].min()
    assert pushed["effort"].min() > 0.7 > 0.1 > still["effort"].max()


def test_an_episode_without_a_time_limit_is_cut_off(monkeypatch):
    monkeypatch.setattr("actionscape.analysis.evaluation.ENDLESS", 30)
    found = evaluate(make_env("CliffWalking-v1", "native").setup.controller(2), lambda _: np.zeros(2), 2)
    assert (found["length"].tolist(), found["return"].tolist()) == ([30, 30], [-30, -30])
