"""Jobs ask for the time and memory that they need."""

import re
import tracemalloc

import numpy as np
import pytest
from setups import planned
from studies import TINY

from actionscape import PPO, gradient_quality, landscape, make_env
from actionscape.analysis import landscapes
from actionscape.api.analyses import _prepare
from actionscape.config.overlays import overlaid


def asked_for(stage, widths):
    config = overlaid(TINY, {"training": {"ppo": {"policy_kwargs": {"net_arch": widths}}}})
    return planned(config).results[f"results/tiny/{stage}/pendulum/torque/seed0.h5"].memory_mb()


@pytest.mark.parametrize("stage", ["landscapes", "gradients"])
@pytest.mark.slow
def test_the_request_grows_with_the_network_as_the_analysis_does(stage):
    def taken(widths):
        model = PPO("MlpPolicy", make_env("pendulum"), policy_kwargs={"net_arch": widths})
        tracemalloc.start()
        if stage == "landscapes":
            landscape(model, grid=5, samples=100)
        else:
            gradient_quality(model, samples=1000, minibatches=10, lines=1, line_samples=200)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak / 1e6

    taken([8])
    more = taken([384, 384]) - taken([8])
    assert more < asked_for(stage, [384, 384]) - asked_for(stage, [8]) < 3 * more


def test_the_parts_of_a_landscape_hold_each_number_once():
    sampler, agent = _prepare(PPO("MlpPolicy", make_env("pendulum")), None, None)
    prepared = sampler, agent.policy, agent.objective
    budget = {"grid": 5, "radius": 1, "scaling": "neuron", "samples": 10, "loss_samples": 10, "with_return": True}
    whole = landscapes.map_landscape(*prepared, 0, **budget)
    parts = [landscapes.map_landscape(*prepared, 0, **budget, part=(part, 4)) for part in range(4)]
    np.testing.assert_equal(landscapes.join_parts(parts), whole)
    assert sum(array.size for part in parts for array in part.values()) == sum(a.size for a in whole.values())


@pytest.mark.parametrize("forcing", [["--forceall"], ["--forcerun", "map_landscape"], ["--forcerun", "train_agent"]])
def test_a_forced_analysis_is_split_as_a_new_one_is(study, forcing):
    printed = study.change(max_job_minutes=3e-6).run("landscapes", *forcing, "--dry-run")
    assert len(re.findall("rule analyse_part:", printed)) >= 4
