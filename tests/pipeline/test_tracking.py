"""A user's task is tracked by what it really uses."""

import os
import shutil
from pathlib import Path

import gymnasium
import h5py
import pytest
from setups import settings_for
from studies import REPOSITORY, Study, computed

from actionscape.config.overlays import layered_config
from actionscape.errors import InputError
from actionscape.pipeline.inspection import inspect_condition
from actionscape.pipeline.plan import Plan
from actionscape.pipeline.provenance import differing
from actionscape.store import hdf5

ARM = """
import importlib, os
from pathlib import Path
import gymnasium, h5py, numpy as np
from gymnasium.envs.mujoco import MujocoEnv
import near, rooted
from robots import sibling

SCALE = np.loadtxt("at_import.txt")

class Arm(MujocoEnv):
    def __init__(self, bonus="bonus.txt", table=None, fails_at=None, is_random=False):
        super().__init__(str(Path(__file__).with_name("arm" + ".xml")), 5, gymnasium.spaces.Box(-9, 9, (4,), float))
        self.bonus, self.steps, self.fails_at = float(Path(bonus).read_text()), 0, fails_at
        importlib.import_module("compu" + "ted")
        with h5py.File(Path(__file__).parent / "data" / "goals.h5") as goals, open("log.txt", "a") as log:
            print(goals["x"][()], os.getpid(), file=log)
        np.load("cache.npy") if Path("cache.npy").exists() else np.save("cache.npy", np.ones(2))
        if is_random:
            self.model.body_mass[1:] *= self.np_random.uniform(0.9, 1.1) * np.random.uniform(0.9, 1.1)

    def reset_model(self):
        return self.state_vector()

    def step(self, action):
        self.do_simulation(action, self.frame_skip)
        self.steps += 1
        if self.steps == self.fails_at:
            raise KeyError("boom")
        if self.steps == 500:
            self.bonus = float(Path("late.txt").read_text())
        return self.state_vector(), self.bonus, False, False, {}

gymnasium.register("Arm-v0", Arm, max_episode_steps=10)
"""
TASK = "robots/arm.py:Arm-v0"


def write_goal(path, value):
    with h5py.File(path, "w") as file:
        file["x"] = value


@pytest.fixture(autouse=True)
def _a_robot(_in_a_scratch_folder):
    Path("robots/data").mkdir(parents=True)
    Path("robots/arm.py").write_text(ARM)
    shutil.copy(REPOSITORY / "examples/own_robot/arm.xml", "robots")
    for name in ("robots/near.py", "robots/sibling.py", "robots/computed.py", "rooted.py", "unused.py"):
        Path(name).write_text("NUMBER = 1")
    for name in ("at_import.txt", "bonus.txt", "late.txt"):
        Path(name).write_text("1")
    for name in ("robots/data/goals.h5", "table.h5"):
        write_goal(name, 1)


def code(task=TASK, **kwargs):
    return inspect_condition(settings_for(task, **kwargs)).code


@pytest.mark.slow
def test_each_file_that_a_task_uses_counts_and_no_other():
    before = code(table="table.h5")
    used = ["at_import.txt", "bonus.txt", "robots/computed.py", "robots/near.py", "robots/sibling.py", "rooted.py"]
    for name in (*used, "unused.py"):
        Path(name).write_text(Path(name).read_text().replace("1", "2"))
    for name in ("robots/data/goals.h5", "table.h5"):
        write_goal(name, 2)
    Path("robots/arm.py").write_text(f"# a comment{ARM}")
    assert differing(before, code(table="table.h5")) == sorted([*used, "robots/data/goals.h5", "table.h5"])


def with_include(site):
    hopper = Path(gymnasium.__file__).parent / "envs/mujoco/assets/hopper.xml"
    Path("site.xml").write_text(f'<mujoco><worldbody><site name="{site}"/></worldbody></mujoco>')
    Path("main.xml").write_text(hopper.read_text().replace("</mujoco>", '<include file="site.xml"/></mujoco>'))
    return Path("main.xml").absolute()


def test_names_in_the_model_count():
    before, model = code(), Path("robots/arm.xml")
    model.write_text(model.read_text().replace('"hand"', '"foot"'))
    assert differing(before, code()) == ["robots/arm.xml", "the MuJoCo model"]
    before = code("Hopper-v5", xml_file=str(with_include("hand")))
    assert differing(before, code("Hopper-v5", xml_file=str(with_include("foot")))) == ["the MuJoCo model"]


@pytest.mark.slow
def test_a_file_outside_the_study_counts_by_its_content_and_not_its_folder(tmp_path_factory):
    here, there = (tmp_path_factory.mktemp("data") / "far.txt" for _ in range(2))
    here.write_text("1")
    there.write_text("1")
    assert code(bonus=str(here)) == code(bonus=str(there))
    there.write_text("2")
    assert differing(code(bonus=str(here)), code(bonus=str(there))) == ["far.txt"]


@pytest.mark.parametrize("arguments", [{"is_random": True}, {"task": "lqr-lqr_2_1"}])
def test_a_model_that_is_randomised_when_built_has_one_digest(arguments):
    assert code(**arguments) == code(**arguments)


@pytest.mark.slow
def test_an_error_says_where_it_arose():
    line = ARM.splitlines().index('            raise KeyError("boom")') + 1
    with pytest.raises(InputError, match=rf"KeyError: 'boom' \(in step, at robots/arm.py:{line}\)"):
        code(fails_at=1)
    study = Study(Path.cwd()).change(compare=[{"task": TASK, "modes": ["native"], "kwargs": {"fails_at": 50}}])
    assert f"KeyError: 'boom' (in step, at robots/arm.py:{line})" in study.attempt("train").stdout
    Path("robots/near.py").write_text("\n1 / 0")
    with pytest.raises(InputError, match=r"ZeroDivisionError.* at robots/near.py:2\)"):
        code()


@pytest.mark.slow
def test_a_file_that_only_training_opens_counts_so_that_seeds_of_two_tasks_are_never_pooled():
    study = Study(Path.cwd()).change(compare=[{"task": TASK, "modes": ["native"], "kwargs": {"is_random": True}}])
    study.run("train")
    assert study.pending("train") == set()
    Path("late.txt").write_text("-1")
    assert study.causes("train") == ["late.txt changed. Outdated: 1 in runs/"]
    study.change(seeds=2).run("train")
    assert [hdf5.read(path)["episodes/return"][-1] for path in study.results.glob("runs/*/*/*.h5")] == [-10, -10]
    Path("late.txt").write_text("1")
    assert computed(study.pending("train")) == {"runs/Arm-v0/native/seed1"}


@pytest.mark.slow
def test_an_accented_label_works_under_an_ascii_locale():
    study = Study(Path.cwd()).change(compare=[{"task": "pendulum", "label": "Pendel-ä", "modes": ["torque"]}])
    study.environment = os.environ | {"LC_ALL": "C", "PYTHONIOENCODING": "ascii"}
    study.run("train")
    assert "Pendel-ä" in (study.results / "logs/runs/Pendel-ä/torque/seed0.log").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ({"task": "own.py:Scaled-v0", "modes": ["native"]}, "NormalizeObservation learns statistics"),
        ({"task": "pendulum", "modes": ["imported"]}, "a gain cannot be named saturation"),
        ({"task": "reacher", "modes": ["far"]}, "centre"),
    ],
)
def test_what_only_a_trial_can_show_is_refused_before_any_job(entry, cause):
    Path("laws.py").write_text("def law(target_position, position, velocity, saturation): return position")
    Path("own.py").write_text(
        "import gymnasium as gym\nfrom laws import law\n"
        "gym.register('Scaled-v0', lambda: gym.wrappers.NormalizeObservation(gym.make('Pendulum-v1')))"
    )
    variants = {"imported": {"mode": "own.py:law"}, "far": {"mode": "position", "centre": [0, 9]}}
    with pytest.raises(InputError, match=cause):
        Plan(layered_config(REPOSITORY / "config.yaml", {"compare": [entry], "variants": variants})).check()


@pytest.mark.parametrize(
    ("reading", "changed"),
    [
        ("list(ThreadPoolExecutor(2).map(io.FileIO, ['bonus.txt']))", ["bonus.txt"]),
        ("h5py.File(glob.glob('robots/*/*')[0])", ["robots/data/*.h5", "robots/data/goals.h5", "robots/data/more.h5"]),
        ("h5py.File('%s.%s' % ('table', 'h5'))", ["table.h5"]),
        ("open(sorted(glob.glob('*.txt'))[0])", ["*.txt"]),
        ("open('link')", ["link"]),
    ],
)
@pytest.mark.slow
def test_other_ways_to_read_a_file_count(reading, changed):
    imports = "import glob, gymnasium, h5py, io\nfrom concurrent.futures import ThreadPoolExecutor"
    Path("reader.py").write_text(f"{imports}\n{reading}")
    Path("link").symlink_to("late.txt")
    before = code("reader.py:CartPole-v1")
    for name in ("bonus.txt", "more.txt"):
        Path(name).write_text("2")
    for name in ("robots/data/goals.h5", "robots/data/more.h5", "table.h5"):
        write_goal(name, 2)
    Path("link").unlink()
    Path("link").symlink_to("more.txt")
    assert differing(before, code("reader.py:CartPole-v1")) == changed


@pytest.mark.slow
def test_a_copied_project_checks_its_own_files(tmp_path):
    study = Study(tmp_path / "first/study").change(compare=[{"task": TASK, "modes": ["native"]}])
    for name in ("rooted.py", "at_import.txt", "bonus.txt", "robots"):
        shutil.move(name, study.folder)
    shutil.move("late.txt", "first")
    (study.folder / "robots/arm.py").write_text(ARM.replace('"late.txt"', '"../late.txt"'))
    study.run("train")
    shutil.copytree("first", "second")
    Path("second/late.txt").write_text("2")
    assert Study("second/study", study.config).causes("train") == ["../late.txt changed. Outdated: 1 in runs/"]
