"""Finished work is kept, and figures show what is on disk."""

import os
import shutil
import signal
import subprocess
import time

import pandas as pd
import pytest
from studies import REPOSITORY, Study, assert_same_arrays, computed

from actionscape.config.overlays import read_config
from actionscape.store import archive, hdf5

RUN = "runs/pendulum/torque/seed0.h5"
TABLE = "results/tiny/tables/performance.csv"
#: What it earns comes from the environment's variables, which no digest sees.
UNTRACKED = """
import os, gymnasium, numpy as np
def make():
    env = gymnasium.make("CartPole-v1")
    return gymnasium.wrappers.TransformReward(env, lambda reward: float(os.environ["PAY"]) * reward)
gymnasium.register("Paid-v0", make)
"""


def bytes_of_results(folder):
    files = [path for path in folder.rglob("*") if path.suffix in (".h5", ".yaml")]
    return sum({path.stat().st_ino: path.stat().st_size for path in files}.values())


def final_return(study):
    study.run(TABLE)
    return pd.read_csv(study.folder / TABLE)["final_return"][0]


@pytest.fixture
def paid(tmp_path):
    study = Study(tmp_path / "paid").change(compare=[{"task": "paid.py:Paid-v0", "modes": ["native"]}])
    (study.folder / "paid.py").write_text(UNTRACKED)
    study.environment["PAY"] = "1"
    return study


def test_current_results_take_their_room_once(built, study):
    assert len(archive.entries(built.folder / "results")) == 10
    assert bytes_of_results(built.folder / "results") == bytes_of_results(built.results)
    # A plain copy doubles it, until Snakemake next runs there.
    study.run("train")
    assert bytes_of_results(study.folder / "results") == bytes_of_results(study.results)


def test_taking_a_change_back_computes_nothing_and_only_prune_deletes(study, built):
    # As after copying one study from a cluster.
    shutil.rmtree(study.folder / "results/.archive")
    before = final_return(study)
    study.change(training={"steps": 1024})
    assert "reason: training.steps changed from 2048 to 1024" in study.run("train")
    assert not (study.folder / TABLE).exists(), "it showed the runs that were replaced"
    assert not (study.results / "report.html").exists()
    assert (study.results / "figures/step-responses.png").exists()

    study.change(training={"steps": 2048})
    assert "prune deletes in all: 0, 0.00 MB" in study.causes("prune"), "what the config asks for stays"
    printed = study.run(TABLE)
    assert "train_agent" not in printed
    assert final_return(study) == before
    assert_same_arrays(study.arrays(), built.arrays())

    room, said = bytes_of_results(study.folder / "results"), study.causes("prune")
    assert bytes_of_results(study.folder / "results") == room
    study.run("prune")
    freed = room - bytes_of_results(study.folder / "results")
    assert said[-1] == f"prune deletes in all: 2, {freed / 1e6:.2f} MB"
    assert said[0].startswith("prune deletes runs of pendulum, ")
    assert bytes_of_results(study.folder / "results") == bytes_of_results(study.results)
    assert not computed(study.pending())


def test_another_study_takes_the_same_runs_and_cannot_harm_the_first(study, built):
    first = study.results
    study.run("train")
    compare = [{"task": "pendulum", "label": "swing", "modes": ["torque"]}]
    assert "train_agent" not in study.change(name="second", compare=compare).run("train")
    second = study.results / RUN.replace("pendulum", "swing")
    assert_same_arrays(hdf5.read(second), hdf5.read(first / RUN))
    shutil.copyfile(first / RUN.replace("torque", "position"), second)
    assert_same_arrays(hdf5.read(first / RUN), hdf5.read(built.results / RUN))


def test_a_study_that_was_only_copied_in_serves_others(study):
    shutil.rmtree(study.folder / "results/.archive")
    assert not computed(study.change(name="second").pending())


def test_a_failed_rerun_leaves_the_old_result(paid):
    paid.run("train")
    before = paid.arrays()
    paid.environment["PAY"] = "nan"
    assert paid.change(training={"steps": 1024}).attempt("train").returncode != 0
    assert_same_arrays(paid.arrays(), before)


def test_a_killed_rerun_leaves_the_old_result_to_keep_and_prune_spares_it(paid):
    paid.run("train")
    before, task = paid.arrays(), paid.folder / "paid.py"
    task.write_text(UNTRACKED + "EDIT = 1")
    paid.change(training={"steps": 10**9})
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "env": paid.environment}
    with subprocess.Popen(paid.command("train"), cwd=paid.folder, start_new_session=True, **quiet) as process:
        while process.poll() is None and (paid.results / "runs/Paid-v0/native/seed0.h5").exists():
            time.sleep(0.02)
        os.killpg(process.pid, signal.SIGKILL)
    paid.change(training={"steps": 2048}).run("--unlock")
    assert paid.causes("prune") == ["paid.py changed. Outdated: 1 in runs/", "prune deletes in all: 0, 0.00 MB"]
    paid.run("keep")
    assert_same_arrays(paid.arrays(), before)


def test_after_deleting_an_own_tasks_results_nothing_older_comes_back(paid):
    assert final_return(paid) > 0
    paid.change(training={"steps": 1024}).run("train")
    shutil.rmtree(paid.results)
    assert "runs/Paid-v0/native/seed0" in paid.change(name="other").pending("train")
    paid.environment["PAY"] = "-1"
    paid.change(name="tiny").run("train")
    assert final_return(paid.change(training={"steps": 2048})) < 0


def test_tables_follow_results_that_are_deleted_copied_in_or_forced(paid, tmp_path):
    run = paid.results / "runs/Paid-v0/native/seed0.h5"
    first = final_return(paid)
    shutil.copy(run, tmp_path / "older.h5")
    paid.environment["PAY"] = "-1"
    run.unlink()
    assert final_return(paid) < 0 < first

    shutil.copyfile(tmp_path / "older.h5", run)
    os.utime(run, (1e9, 1e9))
    assert final_return(paid) == first

    paid.run("landscapes")
    paid.run("landscapes", TABLE, "--forcerun", "train_agent")
    assert pd.read_csv(paid.folder / TABLE)["final_return"][0] < 0
    landscape = paid.results / "landscapes/Paid-v0/native/seed0.h5"
    assert hdf5.read_header(landscape).source == hdf5.read_header(run).fingerprint
    assert (hdf5.read(landscape)["return"] < 0).all()


def test_forcing_computes_even_what_the_archive_has(study):
    (study.results / RUN).unlink()
    assert "runs/pendulum/torque/seed0" in study.pending("train", "--forcerun", "train_agent")


def test_runs_are_not_trained_again_for_gains_that_come_out_the_same(study, built):
    study.run("train")
    (study.results / "gains/pendulum/torque.yaml").unlink()
    shutil.rmtree(study.folder / "results/.archive/entries/gains")
    study.run("train")
    assert "Taken from" in (study.results / "logs/runs/pendulum/torque/seed0.log").read_text()
    assert_same_arrays(study.arrays(), built.arrays())


def test_an_edited_table_is_written_again_and_dropped_figures_go(study, built):
    (study.folder / TABLE).write_text("task,mode\n")
    (study.results / "figures/notes.txt").write_text("mine")
    study.change(analyses=[]).run(TABLE)
    assert (study.folder / TABLE).read_text() == (built.folder / TABLE).read_text()
    assert {path.stem for path in (study.results / "figures").iterdir()} == {"curves", "step-responses", "notes"}
    assert not (study.results / "tables/ruggedness.csv").exists()
    assert_same_arrays(study.arrays(), built.arrays())


@pytest.mark.slow
def test_keep_accepts_results_of_format_1_unless_their_meaning_has_changed(tmp_path):
    fixture = REPOSITORY / "tests/data/format1"
    shutil.copytree(fixture, tmp_path / "study", ignore=shutil.ignore_patterns("old"))
    shutil.copytree(fixture / "old", tmp_path / "study/results/old")
    study = Study(tmp_path / "study", read_config(fixture / "study.yaml"))
    before = study.arrays()
    assert "Lever-v0, torque) cannot be kept" in study.run("keep")
    assert_same_arrays(study.arrays(), before)
    recentred = {"gains/Hopper-v5/position", "runs/Hopper-v5/position/seed0"}
    assert computed(study.pending("train", "landscapes", "gradients")) == recentred | {"runs/Lever-v0/torque/seed0"}

    study.change(compare=[entry for entry in study.config["compare"] if "Lever" not in entry["task"]])
    study.change(variants={"position": {"mode": "position", "centre": "middle"}}).run("keep")
    assert "train_agent" not in study.run("results/old/tables/performance.csv")
    now, then = (pd.read_csv(folder / "tables/performance.csv") for folder in (study.results, fixture / "old"))
    assert now["final_return"].tolist() == pytest.approx(then.query("task != 'Lever-v0'")["final_return"].tolist())
