"""Analyse a model that stock Stable-Baselines3 trained and saved. See docs/how-to/saved-model.md."""

import argparse
import os
from pathlib import Path

import gymnasium
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import VecNormalize

from actionscape import gradient_quality, landscape

TASK = "InvertedPendulum-v5"

parser = argparse.ArgumentParser()
parser.add_argument("--steps", type=int, default=10_000)
parser.add_argument("--samples", type=int, default=5000)
budget = parser.parse_args()

# A folder of its own, so that no model.zip of yours is overwritten.
folder = Path("results/saved-model")
folder.mkdir(parents=True, exist_ok=True)
os.chdir(folder)

# This stands for your own training.
env = VecNormalize(make_vec_env(TASK))
PPO("MlpPolicy", env, gamma=0.98, seed=0).learn(budget.steps).save("model.zip")
env.save("normalize.pkl")

model = PPO.load("model.zip")
normalize = VecNormalize.load("normalize.pkl", make_vec_env(TASK))

surface = landscape(model, lambda: gymnasium.make(TASK), normalize=normalize, grid=11, samples=budget.samples)
surface.save("surface.h5")
surface.plot().savefig("surface.png")

quality = gradient_quality(model, lambda: gymnasium.make(TASK), normalize=normalize, samples=20 * budget.samples)
quality.save("quality.h5")
quality.plot().savefig("quality.png")
print(surface, quality, sep="\n")
