import pytest
import torch
from hypothesis import settings
from studies import SMOKE, Study

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")
torch.set_num_threads(1)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    # Each worker would build the smoke preset for itself.
    for item in items:
        if "smoke" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group("smoke"))
        if {"smoke", "built", "paid"} & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    # MuJoCo writes its warnings to a file in the working directory.
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def smoke(tmp_path_factory):
    """The smoke preset, built once. Tests only read it."""
    study = Study(tmp_path_factory.mktemp("smoke"), SMOKE)
    study.run()
    return study


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """A one-task study, built once, in a folder with spaces in its path. Tests only read it."""
    study = Study(tmp_path_factory.mktemp("built") / "my own study")
    study.run()
    return study


@pytest.fixture
def study(built, tmp_path):
    """A copy of it to change."""
    return built.copy_to(tmp_path / "a copy")
