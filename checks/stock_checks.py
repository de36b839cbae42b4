"""Measures the gradient cosines again, without our sampler, kernels or batched physics.

python -m checks.stock_checks results/study
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import stable_baselines3
import torch
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.type_aliases import RolloutBufferSamples
from torch import nn

from actionscape import load_policy, make_env
from actionscape.catalog import TASKS
from actionscape.papers.conditions import PAPER_MODES
from actionscape.store import hdf5
from benchmarks.timing import heading, row

#: Of the analysed checkpoints: early enough for the first half of claim A9.
CHECKPOINT = 4
COPIES, STEPS = 8, 5000


def stock_cosine(study: Path, name: Path) -> tuple[float, float]:
    """The stored total-loss cosine, and the one from SB3's rollouts on the upstream task and torch's gradients."""
    torch.set_num_threads(1)
    stored, run = hdf5.read(study / "gradients" / name), hdf5.read_header(study / "runs" / name)
    task, mode = TASKS[run.settings["task"]["name"]], run.settings["control"]["mode"]
    options = {**task.kwargs, "centre": task.centre if mode == "position" else None}
    env = make_vec_env(lambda: make_env(task.upstream, mode, run.details["gains"], **options), COPIES)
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


def main(study: Path) -> None:
    with ProcessPoolExecutor() as pool:
        heading("Total-loss cosine: mean ± deviation over seeds", "task", "mode", "ours", "stock SB3 and torch")
        for task in ("reacher", "walker-walk"):
            for mode in PAPER_MODES[task]:
                names = [Path(task, mode, path.name) for path in (study / "gradients" / task / mode).glob("*.h5")]
                both = np.array(list(pool.map(stock_cosine, [study] * len(names), names))).T
                row(task, mode, *(f"{seeds.mean():.3f} ± {seeds.std(ddof=1):.3f}" for seeds in both))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
