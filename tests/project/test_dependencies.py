import tomllib
from importlib import metadata

from packaging.requirements import Requirement
from studies import REPOSITORY


def torch_in(lines):
    return next(found.specifier for found in map(Requirement, lines) if found.name == "torch")


def test_any_torch_that_sb3_accepts_may_stay_and_the_tested_one_is_pinned():
    ours = torch_in(tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]["dependencies"])
    assert ours == torch_in(metadata.requires("stable-baselines3"))
    (pin,) = torch_in((REPOSITORY / "envs/requirements.txt").read_text().splitlines()[1:])
    assert pin.operator == "==" and pin.version in ours
