import subprocess
import sys

import h5py
import numpy as np
import pandas as pd
import pytest
import yaml
from studies import SMOKE, Study, assert_same_arrays

from actionscape import gradient_quality, landscape, load_policy
from actionscape.errors import InputError
from actionscape.runtime.compiled import CACHE_FOLDER
from actionscape.store import hdf5


def test_smoke_builds_every_figure_of_both_papers(smoke):
    names = [f"fig{n}" for n in range(1, 12)] + [f"classic{n}" for n in range(1, 5)] + ["gain-sweep", "step-responses"]
    for name in names:
        figure = smoke.results / "figures" / name
        assert figure.with_suffix(".pdf").read_bytes().startswith(b"%PDF")
        assert figure.with_suffix(".png").read_bytes().startswith(b"\x89PNG")
        assert len(pd.read_csv(figure.with_suffix(".csv"))) > 0


def test_a_second_run_does_nothing(smoke):
    assert "Nothing to be done" in smoke.run()


def test_a_figure_builds_only_what_it_needs(tmp_path, smoke):
    fresh = Study(tmp_path / "fresh", smoke.config)
    assert {name.split("/")[0] for name in fresh.pending("fig1")} == {"gains", "runs", "figures"}
    assert {"/".join(name.split("/")[:2]) for name in fresh.pending("fig3")} == {
        "figures/fig3",
        *(f"{stage}/{task}" for stage in ("gains", "runs", "gradients") for task in ("reacher", "walker-walk")),
    }


@pytest.mark.slow
def test_a_figure_of_one_seed_waits_for_no_other(tmp_path):
    pending = Study(tmp_path / "fresh", SMOKE | {"seeds": 5}).pending("fig4", "fig9")
    runs = {tuple(name.split("/")[1::2]) for name in pending if name.startswith("runs/")}
    assert runs == {("pendulum", "seed0"), ("reacher", "seed0"), ("reacher", "seed1"), ("reacher", "seed2")}


def test_stored_files_hold_what_the_docs_promise(smoke):
    gains = yaml.safe_load((smoke.results / "gains/walker-walk/position.yaml").read_text())
    assert len(gains["kp"]) == len(gains["kd"]) == 6
    assert gains["error"] > 0
    terms = [
        f"{group}/{term}" for group in ("cosine", "corrected", "reliability") for term in ("total", "policy", "value")
    ]
    shapes = {
        "runs": {"episodes/step": (40,), "episodes/return": (40,), "checkpoints/step": (3,)},
        "landscapes": dict.fromkeys(("loss", "policy_loss", "value_loss", "return", "return_se"), (5, 5)) | {"x": (5,)},
        "gradients": dict.fromkeys(("step", *terms), (2,)),
    }
    for stage, expected in shapes.items():
        with h5py.File(smoke.results / stage / "reacher/position/seed0.h5") as file:
            assert {name: file[name].shape for name in expected} == expected
            assert file.attrs["format_version"] == 2
            assert {"settings", "versions", "digest"} <= set(file.attrs)


def test_figures_draw_the_stored_numbers(smoke):
    drawn = pd.read_csv(smoke.results / "figures/fig2.csv").query("task == 'reacher' and mode == 'velocity'")
    stored = hdf5.read(smoke.results / "landscapes/reacher/velocity/seed0.h5")
    np.testing.assert_allclose(drawn["z"], np.r_[stored["return"].ravel(), -stored["loss"].ravel()], rtol=1e-6)
    drawn = pd.read_csv(smoke.results / "figures/fig3.csv").query(
        "task == 'reacher' and mode == 'torque' and term == 'value'"
    )
    np.testing.assert_allclose(
        drawn["mean"], hdf5.read(smoke.results / "gradients/reacher/torque/seed0.h5")["cosine/value"], rtol=1e-6
    )


def test_every_claim_has_a_row_and_a_tiny_budget_settles_none(smoke):
    claims = pd.read_csv(smoke.results / "tables/claims.csv")
    assert set(claims["id"]) == {f"A{n}" for n in range(1, 14)} | {"C1", "C2", "C3"}
    assert set(claims["verdict"]) == {"inconclusive"}
    assert (claims["seeds"] == 1).all()
    assert set(claims.query("id == 'A4'")["gains"]) == {"tuned", "published"}
    assert "2,048 steps, of 1,000,000 needed" in claims["note"][0]


def test_large_batches_take_the_gradient_steps_asked_for(smoke):
    episodes = hdf5.read(smoke.results / "runs/reacher/torque-large-batch/seed0.h5", "episodes")
    assert episodes["gradient_steps"].tolist() == [0] * 4 + [10] * 4 + [20] * 4
    assert len(hdf5.read(smoke.results / "runs/cartpole/vpg/seed0.h5", "episodes")["return"]) == 10


def test_the_same_config_gives_the_same_arrays_whatever_the_cores_the_split_and_the_other_runs(built, tmp_path):
    again = Study(tmp_path / "again").change(
        compare=[{"task": "pendulum", "modes": ["position"]}], max_job_minutes=3e-6
    )
    again.change(landscape={"samples": built.config["landscape"]["samples"]})
    assert len([name for name in again.pending("landscapes", "gradients") if name.startswith("parts/")]) >= 4
    again.run("landscapes", "gradients", "evaluate", "--cores", "1")
    assert_same_arrays(again.arrays(), {name: arrays for name, arrays in built.arrays().items() if "position" in name})


def test_a_user_config_gets_figures_of_its_own_tasks_only(built):
    figures = {path.stem for path in (built.results / "figures").iterdir()}
    assert {"curves", "gradients", "landscapes-pendulum"} <= figures
    assert not [name for name in figures if name.startswith(("fig", "classic"))]
    assert "claims" not in {path.stem for path in (built.results / "tables").iterdir()}
    assert "fig2 needs tasks" in built.refusal("fig2")


def test_a_loaded_policy_gives_the_pipelines_numbers(built):
    run = built.results / "runs/pendulum/position/seed0.h5"
    model = load_policy(run)
    surface = landscape(model, grid=5, samples=100)
    assert_same_arrays(dict(surface), hdf5.read(built.results / "landscapes/pendulum/position/seed0.h5"))
    untrained = load_policy(run, step=0)
    assert (untrained.num_timesteps, model.num_timesteps) == (0, 2048)
    stored = hdf5.read(built.results / "gradients/pendulum/position/seed0.h5")
    assert gradient_quality(untrained, samples=1000, minibatches=10)["cosine/policy"] == stored["cosine/policy"][0]
    with pytest.raises(InputError, match="from step 0 to 2,048"):
        load_policy(run, step=10**6)


@pytest.mark.slow
def test_other_engines_and_settings_train_and_say_so(tmp_path):
    variants = {
        "stock": {"mode": "torque", "training": {"engine": "sb3"}},
        "elu": {"mode": "torque", "analyses": [], "training": {"ppo": {"policy_kwargs": {"activation_fn": "elu"}}}},
        "scaled": {
            "mode": "torque",
            "training": {"normalize": True, "envs": 2, "ppo": {"clip_range": {"start": 0.3, "end": 0.1}}},
        },
    }
    study = Study(tmp_path / "study").change(variants=variants, compare=[{"task": "pendulum", "modes": list(variants)}])
    study.run("train", "gradients")
    logs = {name: (study.results / f"logs/runs/pendulum/{name}/seed0.log").read_text() for name in variants}
    assert "with stable_baselines3.ppo" in logs["stock"]
    assert "stock SB3: the fused path does not cover activation_fn=ELU" in logs["elu"]
    assert "100%" in logs["scaled"]
    model = load_policy(study.results / "runs/pendulum/scaled/seed0.h5")
    assert model.get_vec_normalize_env().obs_rms.count == pytest.approx(2048 + 2, abs=0.01)
    stored = hdf5.read(study.results / "gradients/pendulum/scaled/seed0.h5")
    assert gradient_quality(model, samples=1000, minibatches=10)["cosine/total"] == stored["cosine/total"][-1]


@pytest.mark.slow
def test_planning_and_drawing_load_no_simulator_and_analyses_no_torch():
    def loaded_by(*modules):
        script = "".join(f"import actionscape.{module};" for module in modules) + "import sys; print(*sys.modules)"
        return set(
            subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
        )

    heavy = {"torch", "mujoco", "numba", "gymnasium"}
    assert not loaded_by(
        "pipeline.exhibits", "pipeline.build", "catalog; [*actionscape.catalog.FIGURES, *actionscape.catalog.TABLES]"
    ) & (heavy | {"numpy", "pandas"})
    assert not loaded_by("figures.report", "papers.evidence", "figures.drawing", "figures.style") & heavy
    assert not loaded_by("learning.stored", "analysis.landscapes", "analysis.gradients") & {"torch", "seaborn"}


def test_no_kernel_is_cached_for_two_signatures(smoke):
    assert list(CACHE_FOLDER.rglob("*.1.nbc"))
    assert not list(CACHE_FOLDER.rglob("*.2.nbc"))
