"""Judges the second paper's claims on learners in torch and Gymnasium alone.

python -m checks.plain_classic
"""

from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from typing import cast

import gymnasium
import numpy as np
import torch
from torch import nn

from actionscape.analysis import curves
from actionscape.papers.claims import CLAIMS, Evidence
from benchmarks.timing import heading, row

SEEDS, EPISODES = 10, 1000
#: With the steps of an episode and the size of an observation.
TASKS = {"cartpole": ("CartPole-v1", 200, 4), "acrobot": ("Acrobot-v1", 500, 6)}
#: In its first epoch PPO's ratios are 1, so its gradient is VPG's.
EPOCHS = {"vpg": 1, "ppo": 3}


def episode_returns(task: str, learner: str, seed: int) -> list[float]:
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    name, horizon, inputs = TASKS[task]
    env, rng = gymnasium.make(name).unwrapped, np.random.default_rng(seed)
    env.reset(seed=seed)
    choices = int(cast(gymnasium.spaces.Discrete, env.action_space).n)
    actor = nn.Sequential(nn.Linear(inputs, 32), nn.Tanh(), nn.Linear(32, 32), nn.Tanh(), nn.Linear(32, choices))
    critic = nn.Sequential(nn.Linear(inputs, 10), nn.Tanh(), nn.Linear(10, 1))
    optimiser = torch.optim.Adam([*actor.parameters(), *critic.parameters()], 0.01)
    # Views of the weights, because a call of torch at each step would take most of the time.
    w1, b1, w2, b2, w3, b3 = (parameter.detach().numpy() for parameter in actor.parameters())
    totals = []
    for _ in range(EPISODES):
        observation, done, steps = env.reset()[0], False, []
        while not done and len(steps) < horizon:
            action = (w3 @ np.tanh(w2 @ np.tanh(w1 @ observation + b1) + b2) + b3 + rng.gumbel(size=choices)).argmax()
            following, reward, done, *_ = env.step(action)
            steps.append((observation, action, reward))
            observation = following
        observations, actions, rewards = (torch.tensor(np.array(column)) for column in zip(*steps, strict=True))
        discounts = 0.98 ** torch.arange(len(rewards), dtype=torch.float64)
        returns = ((rewards * discounts).flip(0).cumsum(0).flip(0) / discounts).float()
        for epoch in range(EPOCHS[learner]):
            errors = returns - critic(observations).flatten()
            log_probabilities = torch.distributions.Categorical(logits=actor(observations)).log_prob(actions)
            if epoch == 0:
                advantages, sampled = errors.detach(), log_probabilities.detach()
            ratios = (log_probabilities - sampled).exp()
            gain = torch.minimum(ratios * advantages, ratios.clamp(0.8, 1.2) * advantages)
            optimiser.zero_grad()
            (0.5 * errors.square() - gain).mean().backward()
            optimiser.step()
        totals.append(float(rewards.sum()))
    return totals


@cache
def binned_runs(task: str, learner: str) -> tuple[np.ndarray, np.ndarray]:
    """Each seed's curve and final return."""
    with ProcessPoolExecutor() as pool:
        runs = np.array(list(pool.map(partial(episode_returns, task, learner), range(SEEDS))))
    at = np.arange(1, EPISODES + 1)
    return (
        np.array([curves.binned(at, run, EPISODES)[1] for run in runs]),
        np.array([curves.final_return(at, run, EPISODES) for run in runs]),
    )


class PlainEvidence:
    def final(self, task: str, mode: str) -> np.ndarray:
        return binned_runs(task, mode)[1]

    def area(self, task: str, mode: str) -> np.ndarray:
        return binned_runs(task, mode)[0].mean(axis=1)

    def peak(self, task: str, mode: str) -> np.ndarray:
        return binned_runs(task, mode)[0].max(axis=1)

    def roughness(self, task: str, mode: str) -> np.ndarray:
        return np.array([curves.roughness(curve) for curve in binned_runs(task, mode)[0]])


def main() -> None:
    heading("Checks", "claim", "statistic", "value", "must be", "verdict")
    for claim in (claim for claim in CLAIMS if claim.id.startswith("C")):
        for check in claim.rule(cast(Evidence, PlainEvidence()), ""):
            found = "{:.3g} [{:.3g}, {:.3g}]".format(*check.estimate)
            row(claim.id, check.statistic, found, check.requirement, check.verdict)
    heading("Final returns", "task", "learner", "seeds")
    for task in TASKS:
        for learner in EPOCHS:
            row(task, learner, ", ".join(f"{final:.0f}" for final in sorted(binned_runs(task, learner)[1])))


if __name__ == "__main__":
    main()
