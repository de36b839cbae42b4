import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import yaml
from studies import REPOSITORY, SMOKE, Study, computed, everything_of

from actionscape import PPO, gradient_quality, landscape, make_env
from actionscape.config.overlays import overlaid
from actionscape.store import hdf5

EXAMPLES = REPOSITORY / "examples"


def at_a_tiny_budget(example, folder):
    shutil.copytree(EXAMPLES / example, folder, ignore=shutil.ignore_patterns("__pycache__"))
    config = yaml.safe_load((folder / "study.yaml").read_text())
    return Study(folder, overlaid(config, SMOKE | {"name": config["name"]}))


@pytest.mark.slow
def test_a_stock_robot(tmp_path):
    study = at_a_tiny_budget("stock_robot", tmp_path / "study")
    study.run("results/hopper/tables/performance.csv", "results/hopper/tables/behaviour.csv")
    table = pd.read_csv(study.results / "tables/performance.csv")
    assert table["mode"].tolist() == ["torque", "position", "delta_position"]
    assert (table["final_return"] > 0).all()
    assert "checkpoints/observation_mean" in hdf5.read(study.results / "runs/Hopper-v5/torque/seed0.h5")


@pytest.mark.slow
def test_an_own_robot_with_an_own_law_and_what_edits_to_them_rerun(tmp_path):
    study = at_a_tiny_budget("own_robot", tmp_path / "study")
    assert "runs/Arm-v0/fast_position/seed0" in study.pending("train")
    modes = ["torque", "saturating"]
    study.change(compare=[study.config["compare"][0] | {"modes": modes}]).run("landscapes", "gradients", "evaluate")
    everything = set().union(*(everything_of(f"Arm-v0/{mode}", gains=mode != "torque") for mode in modes))

    def pending_after(file, old, new):
        text = (study.folder / file).read_text()
        assert old in text
        (study.folder / file).write_text(text.replace(old, new))
        return computed(study.pending("landscapes", "gradients", "evaluate"))

    def returns(mode):
        run = f"results/arm/runs/Arm-v0/{mode}/seed0.h5"
        study.run(run)
        return hdf5.read(study.folder / run)["episodes/return"][:5]

    before = {mode: returns(mode) for mode in modes}
    assert pending_after("arm.xml", "<worldbody>", "<!-- a comment -->\n<worldbody>") == set()
    assert pending_after("laws.py", "2 * (", "3 * (") == everything_of("Arm-v0/saturating")
    assert not np.array_equal(returns("saturating"), before["saturating"])
    assert pending_after("arm.py", "= 0.03", "= 0.04") == everything
    assert pending_after("arm.py", "= 0.04", "= 0.03") < everything_of("Arm-v0/saturating")
    assert pending_after("arm.xml", 'damping="0.1"', 'damping="0.2"') == everything
    assert not np.array_equal(returns("torque"), before["torque"])


@pytest.mark.slow
def test_a_saved_model(tmp_path):
    script = EXAMPLES / "saved_model/analyse.py"
    (tmp_path / "model.zip").write_text("mine")
    subprocess.run([sys.executable, script, "--steps", "1", "--samples", "100"], check=True)
    made = tmp_path / "results/saved-model"
    assert np.isfinite(hdf5.read(made / "surface.h5")["return"]).all()
    assert hdf5.read_header(made / "quality.h5").settings["agent"]["gamma"] == 0.98
    assert (made / "surface.png").stat().st_size > 10_000
    assert (tmp_path / "model.zip").read_text() == "mine"


@pytest.mark.parametrize(
    ("task", "mode", "gains"),
    [
        ("Ant-v5", "position", {"kp": 1, "kd": 0.05}),
        ("HalfCheetah-v5", "velocity", {"kd": 0.1}),
        ("Pusher-v5", "delta_position", {"kp": 5, "kd": 0.5}),
        ("cartpole-swingup", "position", "tuned"),
        ("ball_in_cup-catch", "velocity", "tuned"),
        ("MountainCarContinuous-v0", "native", {}),
        ("FrozenLake-v1", "native", {}),
    ],
)
@pytest.mark.slow
def test_other_tasks_train_and_take_both_analyses(task, mode, gains, caplog):
    model = PPO("MlpPolicy", make_env(task, mode, gains, max_episode_steps=20), n_steps=64, seed=0).learn(64)
    assert "stock SB3" not in caplog.text
    assert np.isfinite(landscape(model, grid=3, samples=40)["return"]).all()
    if task in ("HalfCheetah-v5", "FrozenLake-v1"):
        assert -1 < gradient_quality(model, samples=400, minibatches=4)["cosine/policy"][0] < 1


@pytest.mark.slow
def test_any_robot_and_an_own_batched_task(tmp_path):
    study = Study(tmp_path / "study")
    shutil.copytree(REPOSITORY / "examples/any_robot", study.folder, dirs_exist_ok=True)
    compare = [
        {"task": "reach", "robot": "arm.xml", "modes": ["position"], "training": {"steps": 100_000}, "analyses": []},
        {"task": "walk", "robot": "quadruped.xml", "modes": ["delta_target"], "kwargs": {"seconds": 1}},
        {"task": "push.py:Push", "robot": "arm.xml", "modes": ["hand_ik"], "analyses": []},
    ]
    study.change(compare=compare, training={"ppo": {"n_steps": 64}}, evaluation={"episodes": 20})
    study.run("evaluate", "gains", "landscapes", "gradients")
    evaluation = pd.read_csv(study.results / "tables/evaluation.csv", index_col="task")
    assert evaluation.loc["reach", "success"] >= 0.8
    assert evaluation.loc["reach", "return"] > 2 * evaluation.loc["reach", "idle_return"]
    assert set(pd.read_csv(study.results / "tables/controllers.csv").query("task == 'walk'")["torque_limit"]) == {15}
    assert np.isfinite(hdf5.read(study.results / "gradients/walk/delta_target/seed0.h5")["behaviour/effort"]).all()

    for name, old, new in (("push.py", "0.2)", "0.3)"), ("quadruped.xml", 'gear="15"', 'gear="16"')):
        (study.folder / name).write_text((study.folder / name).read_text().replace(old, new))
    assert {name.split("/")[1] for name in computed(study.pending("train"))} == {"walk", "Push"}
