"""Results stored by the first release open, whole, and behave as they did then."""

import json
from pathlib import Path

import h5py
import numpy as np
import pytest

from actionscape import gradient_quality, landscape, load_policy
from actionscape.store import gains, hdf5

FIXTURE = Path(__file__).parents[1] / "data/format1"
OLD = FIXTURE / "old"


def names(pattern):
    return sorted(str(path.relative_to(OLD)) for path in OLD.glob(pattern))


def first_steps(run):
    """The raw observations of the final policy's first steps."""
    model = load_policy(OLD / run)
    env = model.get_env()
    env.seed(0)
    observation, seen = env.reset(), []
    for _ in range(5):
        # Pushed off the policy's own action, which is too near 0 to show how actions are scaled.
        action = model.predict(observation, deterministic=True)[0]
        observation = env.step(action if "cartpole" in run else action + 0.2)[0]
        seen.append(observation[0].tolist())
    return seen


@pytest.mark.parametrize("name", names("*/*/*/*.h5"))
def test_every_array_and_setting_is_read(name):
    arrays, header = hdf5.read(OLD / name), hdf5.read_header(OLD / name)
    with h5py.File(OLD / name) as file:
        stored = []
        file.visit(stored.append)
        np.testing.assert_equal(arrays, {key: file[key][...] for key in stored if isinstance(file[key], h5py.Dataset)})
        assert header.settings == json.loads(file.attrs["settings"])


def test_gains_are_read():
    assert [len(values) for values in gains.read_gains(OLD / "gains/Hopper-v5/position.yaml").values()] == [3, 3]
    assert gains.read_gains(OLD / "gains/pendulum/torque.yaml") == {}


@pytest.mark.parametrize("run", names("runs/*/*/seed0.h5"))
def test_a_policy_moves_its_robot_as_it_did(run, monkeypatch):
    monkeypatch.chdir(FIXTURE)
    then = json.loads((FIXTURE / "episodes.json").read_text())[run]
    np.testing.assert_allclose(first_steps(run), then, rtol=1e-4, atol=1e-5)


def test_the_analyses_of_a_run_give_the_stored_numbers():
    model = load_policy(OLD / "runs/pendulum/position/seed0.h5")
    surface, then = landscape(model, grid=5, samples=100), hdf5.read(OLD / "landscapes/pendulum/position/seed0.h5")
    for name in ("return", "loss"):
        np.testing.assert_allclose(surface[name], then[name], rtol=0.02)
    then = hdf5.read(OLD / "gradients/pendulum/position/seed0.h5")
    quality = gradient_quality(model, samples=1000, minibatches=10)
    assert quality["cosine/value"][0] == pytest.approx(then["cosine/value"][-1], abs=0.01)
