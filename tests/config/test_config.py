import inspect
import re
from typing import get_args

import pytest
import stable_baselines3
import yaml
from setups import planned
from studies import REPOSITORY, Study, computed

from actionscape.catalog import TASKS
from actionscape.config import schema
from actionscape.config.fields import Section
from actionscape.config.ppo import Ppo
from actionscape.config.reading import read_config
from actionscape.config.schema import Budgets, Variant
from actionscape.errors import InputError
from actionscape.store import hdf5
from actionscape.store.files import Header
from actionscape.tasks.registry import Task


def plan_of(text):
    plan = planned(text)
    plan.check()
    return plan


def digests(text):
    return {path: result.digest for path, result in plan_of(text).results.items()}


def reacher(entry="modes: [position]"):
    return f"compare: [{{task: reacher, {entry}}}]\n"


def variant(body):
    return reacher("modes: [v]") + f"variants: {{v: {{{body}}}}}"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seed: 3", "top level: unknown key 'seed'; did you mean 'seeds'?"),
        (
            "training: {ppo: {learning_rat: 1}}",
            "training.ppo: unknown key 'learning_rat'; did you mean 'learning_rate'?",
        ),
        ("training: {ppo: {learning_rate: fast}}", "training.ppo.learning_rate: should be a number"),
        ("training: {ppo: {learning_rate: {strt: 1}}}", "did you mean 'start'?"),
        ("training: {normalize: {norm_ob: true}}", "did you mean 'norm_obs'?"),
        ("training: {engine: sb}", "training.engine: unknown value 'sb'; did you mean 'sb3'?"),
        ("training: {steps: '1,000'}", "training.steps: should be a number"),
        ("training: {steps: 1.5}", "training.steps: should be a valid integer"),
        ("training: {episodes: 10}", "episodes is a budget for vpg"),
        ("training: 5", "training: should be keys with values"),
        ("seeds: yes", "seeds: should be a number such as"),
        ("seeds: 0", "seeds: should be greater than or equal to 1, not 0"),
        ("seeds: 1e9", "seeds: should be less than or equal to 1000"),
        ("landscape: {grid: 30}", "landscape.grid: must be odd"),
        ("landscape: {radius: .nan}", "landscape.radius: should be a finite number"),
        ("name: ../other", "name: '../other' must work as one folder's name"),
        ("name: '{x}'", "name: '{x}' must work"),
        ("gains: {sorce: tuned}", "gains: unknown key 'sorce'; did you mean 'source'?"),
        ("gains: {kp: 1, kd: 1}", "gains.kp: numbers belong to one mode"),
        ("compare: []", "compare: List should have at least 1 item"),
        ("compare: [{task: reacher}]", "compare[0]: the key 'modes' is missing"),
        ("compare: [{task: reachr, modes: [torque]}]", "unknown task 'reachr'; did you mean 'reacher'?"),
        ("compare: [{task: 'nowhere:X-v0', modes: [native]}]", "importing nowhere failed"),
        ("compare: [{task: Hopper-v5, modes: [torque], kwargs: {x: 1}}]", "unexpected keyword argument 'x'"),
        (
            "compare: [{task: Hopper-v5, modes: [torque], kwargs: {weights: {0: 1}}}]",
            "compare[0].kwargs.weights.0: should be a valid string, not 0",
        ),
        ("compare: [{task: Hopper-v5, modes: [torque], kwargs: {since: 2020-01-01}}]", "put 2020-01-01 in quotes"),
        ("compare: [{task: quadruped-walk, modes: [position]}]", "actuator 'lift_front_left'"),
        (
            "compare: [{task: reacher, modes: torque}, {task: Reacher, modes: position}]",
            "compare[1]: reacher is listed twice",
        ),
        (reacher("modes: [postion]"), "compare[0].modes: unknown mode 'postion'; did you mean 'position'?"),
        (reacher("modes: [torque, Torque]"), "torque is listed twice"),
        (reacher("modes: [torque], label: a/b"), "compare[0].label"),
        (reacher("modes: [delta_position], gains: {source: published}"), "no gains are published"),
        (variant("mode: position, gains: {kp: [1, 2, 3], kd: 1}"), "gains.kp has 3 numbers"),
        (variant("mode: position, gains: {kp: 1}"), "mode position takes kp and kd, not kp"),
        (variant("mode: position, gains: {kp: '1,5', kd: 1}"), "variants.v.gains.kp: should be a number"),
        (variant("mode: 'laws.py:f'"), "there is no file laws.py"),
        (variant("mode: torque, training: {ppo: {use_sde: true}}"), "cannot honour use_sde"),
        (variant("mode: torque, training: {algorithm: vpg, ppo: {n_steps: 64}}"), "n_steps has no meaning for vpg"),
        (
            "compare: [{task: Hopper-v5, modes: v}]\nvariants: {v: {mode: velocity, gains: {kd: [1, 2]}}}",
            "kd has 2 numbers",
        ),
    ],
)
def test_bad_input_gets_one_short_message_with_the_key(text, message):
    with pytest.raises(InputError, match=re.escape(message)) as error:
        plan_of(text)
    assert "\n" not in str(error.value)


@pytest.mark.parametrize(
    "respelled",
    [
        reacher() + "training: {steps: 1e6, ppo: {learning_rate: 3e-4}}",
        reacher() + "training: {steps: '1_000_000', engine: Fused, ppo: {policy_kwargs: {net_arch: [64, 64]}}}",
        "training: {steps: 1.0e+6}\nlandscape:\ncompare: [{modes: Position, task: Reacher}]",
    ],
)
def test_spelling_changes_no_digest(respelled):
    assert digests(respelled) == digests(reacher() + "training: {steps: 1_000_000}")


def test_training_gets_a_tasks_arguments_as_the_analyses_read_them_back(tmp_path):
    text = "compare: [{task: Own-v0, modes: native, kwargs: {sensors: {z: [1, 2.5], a: null}, noise: 1e-3}}]"
    run = planned(text).conditions[0].runs()[0]
    hdf5.write(tmp_path / "run.h5", Header(run.stored(), ""), {})
    assert repr(run.parsed(hdf5.read_header(tmp_path / "run.h5").settings).task) == repr(run.task)


def test_a_name_with_decomposed_accents_is_the_same_name():
    assert plan_of(reacher() + "name: Ha\u0308ufig").root == "results/H\u00e4ufig"


def test_configs_work_as_people_save_and_pass_them(study):
    text = (study.folder / "mine.yaml").read_text()
    (study.folder / "mine.yaml").write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    assert not computed(study.pending("--config", "seeds=1", "training={steps: 2.048e3}", "landscape={grid: '5'}"))
    assert "unknown key 'grd'" in study.refusal("--config", "landscape={grd: 5}")
    (study.folder / "mine.yaml").write_text(text + "training: {steps: 5}\n")
    assert "the key 'training' is given twice" in study.refusal()


def test_a_shared_budget_in_an_overlay_reaches_every_task_but_not_past_the_users_own_override():
    def steps(text):
        return {c.training.steps for c in plan_of(text).conditions if c.task_label == "walker-walk"}

    assert steps("name: quick") != {777} == steps("training: {steps: 777}")
    assert steps("training: {steps: 777}\ncompare: [{task: walker-walk, modes: torque, training: {steps: 5}}]") == {5}


@pytest.mark.slow
def test_the_paper_preset_is_the_papers_budget_in_jobs_of_half_an_hour(tmp_path):
    text = (REPOSITORY / "presets/paper.yaml").read_text()
    plan = plan_of(text)
    run = plan.results["results/paper/gradients/walker-walk/position/seed9.h5"].settings
    assert (run.training.steps, run.gradients.samples, run.gradients.checkpoints) == (10**6, 10**7, 20)
    for result in plan.results.values():
        if result.stage.is_analysis:
            assert result.stage.seconds(result.settings) / result.parts(plan.study.max_job_minutes) < 31 * 60
    pending = Study(tmp_path / "paper", yaml.safe_load(text)).pending("fig2")
    assert [name for name in pending if name.startswith("parts/landscapes/walker-walk/torque/seed0/")]


@pytest.mark.parametrize("path", sorted(REPOSITORY.glob("presets/*.yaml")), ids=lambda path: path.stem)
def test_each_preset_has_every_condition_of_both_papers(path):
    def main(plan):
        return [(c.task_label, c.label) for c in plan.conditions if c.role != "gain_sweep"]

    assert main(plan_of(path.read_text())) == main(plan_of("name: quick"))
    assert read_config(path)["name"] == path.stem


def test_ppo_settings_have_sb3s_names_and_defaults():
    theirs = inspect.signature(stable_baselines3.PPO).parameters
    ours = Ppo().model_dump(exclude={"policy_kwargs"})
    assert ours == {name: theirs[name].default for name in ours}


@pytest.mark.parametrize("name", [name for name, task in TASKS.items() if not task.robot_task])
def test_the_catalogue_agrees_with_the_simulators(name):
    simulator = Task(name).simulator(1)
    assert TASKS[name].horizon == simulator.horizon
    assert TASKS[name].joints == sum(simulator.action_space.shape)


def test_the_docs_describe_every_key():
    docs = (REPOSITORY / "docs/configuration.md").read_text()

    def keys_of(kind):
        inner = [
            part for field in kind.model_fields.values() for part in (field.annotation, *get_args(field.annotation))
        ]
        return set(kind.model_fields).union(
            *(keys_of(k) for k in inner if inspect.isclass(k) and issubclass(k, Section))
        )

    keys = keys_of(Variant) | keys_of(schema.Comparison) | keys_of(schema.Study)
    assert len(keys) > 50
    assert not {key for key in keys if not re.search(rf"`[\w.]*\b{key}`", docs)}


def test_the_schemas_defaults_are_those_that_config_yaml_shows():
    shown = {
        key: value for key, value in read_config(REPOSITORY / "config.yaml").items() if key in Budgets.model_fields
    }
    assert Budgets(**shown).model_dump() == Budgets().model_dump()
