"""Each test names the jobs that rerun."""

import shutil

import numpy as np
from studies import assert_same_arrays, computed, everything_of

from actionscape.store import hdf5

TORQUE, POSITION = "pendulum/torque", "pendulum/position"
LANDSCAPES = {f"landscapes/{condition}/seed0" for condition in (TORQUE, POSITION)}


def test_a_copy_without_snakemakes_records_is_redrawn_without_retraining(study, built):
    shutil.rmtree(study.results / "figures")
    for path in (study.results / "gains").rglob("*.yaml"):
        path.touch()
    assert not computed(study.pending())
    study.run("results/tiny/figures/curves.png")
    assert (study.results / "figures/curves.csv").read_text() == (built.results / "figures/curves.csv").read_text()


def test_copied_results_of_other_settings_are_never_drawn_as_current(study, built):
    study.change(training={"steps": 1024})
    assert computed(study.pending()) == everything_of(TORQUE, gains=False) | everything_of(POSITION, gains=False)
    study.run("results/tiny/figures/curves.png")
    assert hdf5.read(study.results / f"runs/{TORQUE}/seed0.h5")["checkpoints/step"][-1] == 1024
    assert (study.results / "figures/curves.csv").read_text() != (built.results / "figures/curves.csv").read_text()
    assert "figures/curves" not in study.pending()


def test_one_more_seed_or_task_runs_only_the_new_jobs_and_the_summaries(study):
    new_seeds = everything_of(TORQUE, [1], gains=False) | everything_of(POSITION, [1], gains=False)
    assert computed(study.change(seeds=2).pending()) == new_seeds
    study.change(seeds=1, compare=[{"task": "reacher", "modes": ["torque"]}, *study.config["compare"]])
    pending = study.pending()
    assert computed(pending) == everything_of("reacher/torque")
    assert {"figures/curves", "tables/performance", "report"} <= pending


def test_fewer_modes_redraw_the_figures(study):
    pending = study.change(compare=[{"task": "pendulum", "modes": ["torque"]}]).pending()
    assert "figures/curves" in pending
    assert not computed(pending)


def test_another_grid_reruns_only_landscapes_and_their_figures(study):
    drawn = {"figures/landscapes-pendulum", "tables/ruggedness", "report"}
    assert study.change(landscape={"grid": 7}).pending() == LANDSCAPES | drawn


def test_changed_gains_rerun_that_mode_alone(study):
    study.change(variants={"position": {"mode": "position", "gains": {"kp": 15, "kd": 2}}})
    assert computed(study.pending()) == everything_of(POSITION)
    assert study.pending(f"results/tiny/runs/{POSITION}/seed0.h5") == {f"gains/{POSITION}", f"runs/{POSITION}/seed0"}
    assert study.pending(f"results/tiny/runs/{TORQUE}/seed0.h5") == set()


def test_respelling_touching_and_comments_rerun_nothing(study, edit):
    study.change(training={"steps": "2.048e3"}, compare=[{"modes": ["Torque", "POSITION"], "task": "Pendulum"}])
    edit("control/linear.py", "# Eq. 1", "# The first equation\n\n")
    edit("learning/fused/loss.py", '"""The one loss', '"""The single loss')
    for script in (study.folder / "workflow/scripts").iterdir():
        script.touch()
    assert study.pending() == set()


def test_an_edit_to_plotting_code_reruns_only_figures(study, edit):
    edit("figures/curves.py", '"episode return"', '"return"')
    assert study.pending() == {"figures/curves", "report"}


def test_an_edit_to_one_analysis_or_another_task_spares_the_rest(study, edit):
    edit("analysis/landscapes.py", "CHUNK = 200_000", "CHUNK = 100_000")
    edit("tasks/walker_walk.py", "1.2, 1.0", "1.2, 2.0")
    assert computed(study.pending()) == LANDSCAPES


def test_an_edit_to_the_loss_or_a_law_reruns_all_and_no_compiled_code_is_stale(study, edit):
    run = f"results/tiny/runs/{POSITION}/seed0.h5"
    everything = everything_of(POSITION) | everything_of(TORQUE, gains=False)

    def rebuilt():
        study.run(run)
        return hdf5.read(study.folder / run)["checkpoints/parameters"][-1]

    original = rebuilt()
    edit("control/linear.py", "- gains[1, copy, j] * velocity", "- 2 * gains[1, copy, j] * velocity")
    assert computed(study.pending()) == everything
    after_law = rebuilt()
    # The update is compiled in another file than the loss that it calls.
    edit("learning/fused/loss.py", "else 2 * error", "else -2 * error")
    assert computed(study.pending()) == everything - {f"gains/{POSITION}"}
    assert not np.array_equal(original, after_law)
    assert not np.array_equal(after_law, rebuilt())


def test_keep_accepts_results_after_a_harmless_edit_but_not_after_other_settings(study, edit):
    before = study.arrays()
    edit("control/linear.py", "output = target[copy, j]", "output = 1 * target[copy, j]")
    study.change(landscape={"grid": 7})
    assert study.causes() == [
        "actionscape/control/linear.py changed. Outdated: 2 in runs/, 2 in evaluations/, 2 in gradients/, 1 in gains/",
        "landscape.grid changed from 5 to 7. Outdated: 2 in landscapes/",
    ]
    study.run("keep")
    assert computed(study.pending()) == LANDSCAPES
    assert_same_arrays(study.arrays(), before)
    (mark,) = hdf5.read_header(study.results / f"runs/{TORQUE}/seed0.h5").kept
    assert mark["changes"] == ["actionscape/control/linear.py changed"]

    edit("control/linear.py", "1 * target", "target")
    assert study.change(landscape={"grid": 5}).pending() == set()


def test_an_analysis_of_a_replaced_run_is_made_again(study):
    path = study.results / f"runs/{TORQUE}/seed0.h5"
    arrays = hdf5.read(path)
    hdf5.write(path, hdf5.read_header(path), arrays | {"checkpoints/parameters": 2 * arrays["checkpoints/parameters"]})
    pending = study.pending()
    assert computed(pending) == {f"landscapes/{TORQUE}/seed0", f"gradients/{TORQUE}/seed0", f"evaluations/{TORQUE}"}
    assert {"tables/performance", "figures/curves", "report"} <= pending


def test_a_job_refuses_code_that_was_edited_after_planning(study, edit):
    run = f"runs/{TORQUE}/seed0.h5"
    loss = f"{study.environment['PYTHONPATH']}/actionscape/learning/fused/loss.py"
    snakefile = (study.folder / "Snakefile").read_text()

    def train_after_appending(line):
        appending = f"with open({loss!r}, 'a') as file: print({line!r}, file=file)"
        (study.folder / "Snakefile").write_text(f"{snakefile}\nonstart:\n    {appending}\n")
        return study.attempt(f"results/tiny/{run}", "--force")

    assert train_after_appending("# harmless").returncode == 0
    before = hdf5.read_header(study.results / run)
    assert "learning/fused/loss.py changed after Snakemake started" in train_after_appending("STATISTICS = 9").stdout
    assert hdf5.read_header(study.results / run) == before
