"""Repeats the measurements behind failed claims without our sampler, kernels or batched physics.

python -m benchmarks.stock_checks results/study
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import gymnasium
import numpy as np
import stable_baselines3
import torch
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.type_aliases import RolloutBufferSamples
from torch import nn

from actionscape import load_policy, make_env
from actionscape.catalog import TASKS
from actionscape.papers import PAPER_MODES
from actionscape.store import hdf5
from benchmarks.timing import heading, row

#: Of the analysed checkpoints: early enough for the first half of claim A9.
CHECKPOINT = 4
COPIES, STEPS = 8, 5000
SEEDS, EPISODES = 10, 1000


def stock_cosine(study: Path, name: Path) -> tuple[float, float]:
    """The stored total-loss cosine, and the one from SB3's rollouts on the upstream task and torch's gradients."""
    torch.set_num_threads(1)
    stored, run = hdf5.read(study / "gradients" / name), hdf5.read_header(study / "runs" / name)
    task, mode = TASKS[run.settings["task"]["name"]], run.settings["control"]["mode"]
    env = make_vec_env(lambda: make_env(task.upstream, mode, run.details["gains"], **task.kwargs), COPIES)
    model = stable_baselines3.PPO("MlpPolicy", env, n_steps=STEPS, seed=0)
    model.policy.load_state_dict(load_policy(study / "runs" / name, stored["step"][CHECKPOINT]).policy.state_dict())
    _, callback = model._setup_learn(STEPS)

    def gradient(batch: RolloutBufferSamples) -> torch.Tensor:
        values, log_probabilities, _ = model.policy.evaluate_actions(batch.observations, batch.actions)
        advantages = (batch.advantages - batch.advantages.mean()) / batch.advantages.std()
        policy_term = -(advantages * (log_probabilities - batch.old_log_prob).exp()).mean()
        loss = policy_term + model.vf_coef * (values.flatten() - batch.returns).square().mean()
        return nn.utils.parameters_to_vector(torch.autograd.grad(loss, list(model.policy.parameters())))

    def gradients(batch_size: int | None) -> torch.Tensor:
        model.collect_rollouts(env, callback, model.rollout_buffer, STEPS)
        return torch.stack([gradient(batch) for batch in model.rollout_buffer.get(batch_size)])

    return stored["cosine/total"][CHECKPOINT], float(torch.cosine_similarity(gradients(None), gradients(64)).mean())


def plain_vpg(seed: int) -> float:
    """The final return on Acrobot of the second paper's VPG, in torch alone."""
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    env, rng = gymnasium.make("Acrobot-v1").unwrapped, np.random.default_rng(seed)
    env.reset(seed=seed)
    actor = nn.Sequential(nn.Linear(6, 32), nn.Tanh(), nn.Linear(32, 32), nn.Tanh(), nn.Linear(32, 3))
    critic = nn.Sequential(nn.Linear(6, 10), nn.Tanh(), nn.Linear(10, 1))
    optimiser = torch.optim.Adam([*actor.parameters(), *critic.parameters()], 0.01)
    # Views of the weights, because a call of torch at each step would take most of the time.
    w1, b1, w2, b2, w3, b3 = (parameter.detach().numpy() for parameter in actor.parameters())
    totals = []
    for _ in range(EPISODES):
        observation, done, steps = env.reset()[0], False, []
        while not done and len(steps) < 500:
            action = (w3 @ np.tanh(w2 @ np.tanh(w1 @ observation + b1) + b2) + b3 + rng.gumbel(size=3)).argmax()
            following, reward, done, *_ = env.step(action)
            steps.append((observation, action, reward))
            observation = following
        observations, actions, rewards = (torch.tensor(np.array(column)) for column in zip(*steps, strict=True))
        discounts = 0.98 ** torch.arange(len(rewards), dtype=torch.float64)
        returns = (rewards * discounts).flip(0).cumsum(0).flip(0) / discounts
        advantages = returns.float() - critic(observations).flatten()
        log_probabilities = torch.distributions.Categorical(logits=actor(observations)).log_prob(actions)
        optimiser.zero_grad()
        (-log_probabilities * advantages.detach() + 0.5 * advantages.square()).mean().backward()
        optimiser.step()
        totals.append(float(rewards.sum()))
    return float(np.mean(totals[-EPISODES // 20 :]))


def main(study: Path) -> None:
    with ProcessPoolExecutor() as pool:
        heading("Total-loss cosine: mean ± deviation over seeds", "task", "mode", "ours", "stock SB3 and torch")
        for task in ("reacher", "walker-walk"):
            for mode in PAPER_MODES[task]:
                names = [Path(task, mode, path.name) for path in (study / "gradients" / task / mode).glob("*.h5")]
                both = np.array(list(pool.map(stock_cosine, [study] * len(names), names))).T
                row(task, mode, *(f"{seeds.mean():.3f} ± {seeds.std(ddof=1):.3f}" for seeds in both))
        print("\nFinal returns of plain VPG on Acrobot:", np.round(list(pool.map(plain_vpg, range(SEEDS)))))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
