import os
import re
import shutil
import subprocess
import sys
import tomllib

import pytest
import yaml
from setups import settings_for
from studies import REPOSITORY, Study, assert_same_arrays

from actionscape.cli import init
from actionscape.pipeline.code import file_digest, library_code
from actionscape.pipeline.inspection import inspect_condition

PINS = REPOSITORY / "envs/requirements.txt"
downloads = pytest.mark.skipif(not os.getenv("CI"), reason="makes new environments, which takes minutes; set CI=true")


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, (done.stdout + done.stderr)[-6000:]
    return done.stdout


def test_init_overwrites_nothing(tmp_path):
    (tmp_path / "config.yaml").write_text("mine")
    with pytest.raises(FileExistsError, match=r"config\.yaml exists"):
        init(tmp_path)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("config.yaml", "mine")]


def test_the_pins_cover_the_dependencies_and_the_conda_environment_agrees():
    def name(requirement):
        return re.match(r"[\w-]+", requirement)[0].lower().replace("_", "-")

    pins = set(PINS.read_text().splitlines()[1:])
    needed = set(map(name, tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]["dependencies"]))
    in_conda = set(yaml.safe_load((REPOSITORY / "envs/actionscape.yaml").read_text())["dependencies"][-1]["pip"])
    assert needed <= set(map(name, pins))
    assert in_conda <= pins
    assert {package for package in needed if not package.startswith("snakemake")} <= set(map(name, in_conda))


def test_make_says_so_when_it_finds_no_suitable_python(tmp_path):
    for file in ("Makefile", "pyproject.toml", "envs/requirements.txt"):
        (tmp_path / file).parent.mkdir(exist_ok=True)
        shutil.copy(REPOSITORY / file, tmp_path / file)
    done = subprocess.run([shutil.which("make")], env={"PATH": str(tmp_path)}, capture_output=True, text=True)
    assert done.returncode != 0
    assert "needs Python 3.11 or 3.12" in done.stderr


def test_digests_are_the_same_among_other_installed_packages_as_in_the_checkout(tmp_path):
    packages = tmp_path / "site-packages"
    shutil.copytree(REPOSITORY / "src/actionscape", packages / "actionscape")
    for neighbour in ("numba", "torch", "seaborn"):
        (packages / f"{neighbour}.py").write_text("version = 2")
    roots = ["actionscape.learning.training:train", "actionscape.figures.curves:learning_curves"]
    script = f"from actionscape.pipeline import code; print(code.LIBRARY, sorted(code.library_code(*{roots}).items()))"
    assert run(sys.executable, "-c", script, cwd=packages) == f"{packages} {sorted(library_code(*roots).items())}\n"


def test_an_installed_task_counts_by_its_version_and_its_own_files(tmp_path, monkeypatch):
    packages = tmp_path / "home/site-packages"
    (packages / "far_robots-3.1.dist-info").mkdir(parents=True)
    (packages / "far_robots-3.1.dist-info/METADATA").write_text("Name: far-robots\nVersion: 3.1")
    (packages / "far_robots-3.1.dist-info/top_level.txt").write_text("far_robots")
    (packages / "far_robots.py").write_text(
        "import gymnasium\ngymnasium.register('Far-v0', lambda: gymnasium.make('CartPole-v1'))"
    )
    monkeypatch.syspath_prepend(packages)
    code = inspect_condition(settings_for("far_robots:Far-v0")).code
    assert code == {"far-robots": "3.1", "far_robots.py": file_digest(packages / "far_robots.py")}


@downloads
def test_a_wheel_and_a_git_url_install_in_a_new_environment_and_build_figures(built, tmp_path):
    tools = tmp_path / "venv/bin"
    run(sys.executable, "-m", "venv", tools.parent)
    run(tools / "pip", "wheel", "--no-deps", "--wheel-dir", "dist", REPOSITORY)
    run(tools / "pip", "install", "--no-compile", "--constraint", PINS, *tmp_path.glob("dist/*.whl"))
    (package,) = tools.parent.glob("lib/*/site-packages/actionscape")
    # Root may write anywhere, so also look at whether anything did.
    run("chmod", "-R", "a-w", package)
    installed = {path for path in package.rglob("*") if "__pycache__" not in path.parts}

    run(tools / "actionscape", "init", "from-wheel")
    study = Study(tmp_path / "from-wheel").change(compare=[{"task": "pendulum", "modes": ["torque"]}])
    run(tools / "snakemake", "--cores", "all", "--configfile", "mine.yaml", cwd=study.folder)
    assert (study.results / "figures/landscapes-pendulum.png").exists()
    assert_same_arrays(study.arrays(), {name: arrays for name, arrays in built.arrays().items() if "torque" in name})
    assert installed == {path for path in package.rglob("*") if "__pycache__" not in path.parts}
    assert not list(package.rglob("*.nbi"))
    assert study.pending() == set(), "the checkout must accept what the wheel made"

    run("chmod", "-R", "u+w", package)
    run(tools / "pip", "install", "--force-reinstall", "--no-deps", f"git+{REPOSITORY.as_uri()}")
    run(tools / "actionscape", "init", "from-git")
    shutil.copy(study.folder / "mine.yaml", "from-git")
    run(
        tools / "snakemake",
        "results/tiny/figures/curves.pdf",
        "--cores",
        "all",
        "--configfile",
        "mine.yaml",
        cwd="from-git",
    )
    assert (tmp_path / "from-git/results/tiny/figures/curves.csv").read_text() == (
        study.results / "figures/curves.csv"
    ).read_text()


@downloads
def test_jobs_run_in_the_conda_environment(built, tmp_path):
    study = Study(tmp_path / "study")
    printed = study.run("results/tiny/figures/curves.pdf", "--sdm", "conda")
    assert "Activating conda environment" in printed
    assert_same_arrays(study.arrays(), {name: arrays for name, arrays in built.arrays().items() if "runs" in name})
