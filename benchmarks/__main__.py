"""Prints the tables of docs/performance.md. Run nothing else on the machine meanwhile."""

import argparse
import logging
from contextlib import nullcontext

import torch

from benchmarks import memory, paper, robots, sampling, training, workflow
from benchmarks.timing import on_cores

SECTIONS = {
    "training": training.against_peers,
    "upstream": training.on_upstream_environments,
    "settings": training.other_settings,
    "robots": robots.training,
    "analyses": sampling.analyses,
    "small": sampling.small_inputs,
    "tuning": sampling.tuning,
    "cost": paper.core_hours,
    "figures": paper.drawing,
    "workflow": workflow.pipeline,
    "growth": workflow.growth,
    "memory": memory.requests,
}

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("--only", nargs="+", choices=SECTIONS, default=list(SECTIONS))
parser.add_argument("--repeats", type=int, default=3)
arguments = parser.parse_args()
torch.set_num_threads(1)
logging.disable(logging.WARNING)
print("Each cell is a median, with the range over repeats in brackets.")
for name in arguments.only:
    with nullcontext() if name == "workflow" else on_cores(1):
        SECTIONS[name](arguments.repeats)
