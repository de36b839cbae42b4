"""Chooses what the second paper leaves open, on seeds that no preset reports.

Both learners get the activation and advantage normalisation under which they learn best on average, so the
choice favours neither.
"""

from concurrent.futures import ProcessPoolExecutor
from itertools import product

import numpy as np
import pandas as pd
import torch

from actionscape import VPG, EpisodicPPO, make_env
from actionscape.catalog import TASKS
from actionscape.config.training import Training
from actionscape.learning.training import Recorder

SEEDS = range(1000, 1005)
#: The returns that count as 0 and as 1.
SCALES = {"cartpole": (0, 200), "acrobot": (-500, -80)}


def score(task: str, activation: str, normalised: bool, epochs: int, seed: int) -> float:
    """The mean return over 1000 episodes, scaled. One epoch is VPG."""
    torch.set_num_threads(1)
    policy = {"net_arch": {"pi": [32, 32], "vf": [10]}, "activation_fn": getattr(torch.nn, activation)}
    settings = {"learning_rate": 0.01, "gamma": 0.98, "max_grad_norm": np.inf, "policy_kwargs": policy}
    settings |= {"normalize_advantage": normalised, "seed": seed} | ({"n_epochs": epochs} if epochs > 1 else {})
    model = (EpisodicPPO if epochs > 1 else VPG)("MlpPolicy", make_env(task, "native"), TASKS[task].horizon, **settings)
    recorder = Recorder(Training(algorithm="vpg", episodes=1000, checkpoints=1))
    model.learn(2**62, recorder, log_interval=2**62)
    return float(np.interp(np.mean(recorder.episodes["return"]), SCALES[task], (0, 1)))


if __name__ == "__main__":
    grid = product(SCALES, ("Tanh", "ReLU"), (False, True), (1, 3, 10), SEEDS)
    runs = pd.DataFrame(grid, columns=["task", "activation", "normalised", "epochs", "seed"])
    with ProcessPoolExecutor() as pool:
        runs["score"] = list(pool.map(score, *(runs[column].tolist() for column in runs)))
    table = runs.pivot_table("score", ["activation", "normalised"], "epochs")
    table["VPG and the best PPO"] = (table[1] + table[[3, 10]].max(axis=1)) / 2
    print(table.round(3))
