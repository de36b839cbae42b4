"""A config means what was written, in a file, on the command line and in a cluster job."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from studies import REPOSITORY, Study

from actionscape.config.overlays import given_config, layered_config
from actionscape.config.reading import read_config
from actionscape.errors import InputError
from actionscape.papers.departures import departures
from actionscape.pipeline.plan import Plan

PENDULUM = "compare: [{task: pendulum, modes: torque}]\n"


def planned(*arguments, **files):
    for name, text in files.items():
        Path(f"{name}.yaml").write_text(text, encoding="utf-8")
    given = given_config([f"{name}.yaml" for name in files], arguments)
    return Plan(layered_config(REPOSITORY / "config.yaml", given))


@pytest.fixture(params=["file", "command line"])
def plan_of(request):
    def plan_of(**keys):
        if request.param == "file":
            return planned(mine="\n".join(f"{key}: {value}" for key, value in keys.items()))
        return planned(*(f"{key}={value}" for key, value in keys.items()))

    return plan_of


def settings_of(plan):
    return next(result.settings.stored() for result in plan.results.values() if result.stage.name == "runs")


def with_kwarg(text):
    return f"[{{task: Own-v0, modes: native, kwargs: {{x: {text}}}}}]"


@pytest.mark.parametrize("text", ["010", "1.10", "1e3", "1_000", "0x1F", "no", "True", "None", "NA", "2027-01-05"])
def test_names_and_labels_stay_as_written(plan_of, text):
    entry = f"[{{task: pendulum, label: {text}, modes: [{text}]}}]"
    plan = plan_of(name=text, compare=entry, variants=f"{{{text}: {{mode: torque}}}}")
    assert list(plan.results)[:1] == [f"results/{text}/gains/{text}/{text}.yaml"]


@pytest.mark.parametrize("label", ["=1+1", "+1", "-1", "@x", "_hidden", "$x$", "a<b"])
def test_no_label_can_be_a_formula_in_a_spreadsheet_or_markup_in_a_figure(plan_of, label):
    with pytest.raises(InputError, match="must work as one folder's name"):
        plan_of(compare=f"[{{task: pendulum, modes: torque, label: '{label}'}}]")


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *((f"'{text}'", text) for text in ("007", "1.10", "1e-3", "True", "no", "12e345", "2024_01_05", "null", "")),
        *[("1e-3", 0.001), ("1e6", 10**6), ("1.0e+3", 1000.0), ("1_000", 1000), ("-0.50", -0.5), ("0", 0)],
        *[("12345678901234567891", 12345678901234567891), ("0x1F", 31), ("-.inf", float("-inf"))],
        *[("True", True), ("false", False), ("null", None), ("none", "none"), ("v1.10", "v1.10")],
        ("[1, '1', {b: 2e-1, '0': x}]", [1, "1", {"0": "x", "b": 0.2}]),
    ],
)
def test_quoted_kwargs_are_text_and_unquoted_ones_are_typed(plan_of, text, value):
    found = settings_of(plan_of(compare=with_kwarg(text)))["task"]["kwargs"]["x"]
    assert (type(found), repr(found)) == (type(value), repr(value))


@pytest.mark.parametrize("text", ["007", "1:30", "no", "On", "None", "12e345", "2024_01_05", "2024-01-05"])
def test_an_ambiguous_kwarg_is_refused(plan_of, text):
    with pytest.raises(InputError, match=rf"compare\[0\].kwargs.x: .*{text}.* in quotes"):
        plan_of(compare=with_kwarg(text))


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"seeds": "010"}, "seeds: 010 is ambiguous"),
        ({"max_job_minutes": "1:30"}, "max_job_minutes: 1:30 is ambiguous"),
        ({"training": "{steps: 300.000}"}, "training.steps: 300.000 is ambiguous; write 300_000 or 300"),
        ({"training": "{ppo: {learning_rate: lin_5e-4}}"}, "lin_5e-4 as {start: 5e-4, end: 0}"),
        ({"training": "{ppo: {normalize: true}}"}, "write it as training.normalize"),
        ({"training": "{ppo: {n_envs: 4}}"}, "write it as training.envs"),
        ({"n_timesteps": "1e6"}, "write it as training.steps"),
        ({"training": "{gamma: 0.9}"}, "write it as training.ppo.gamma"),
        ({"centre": "rest"}, "write it as centre, in a variant"),
        ({"variants": "{unused: {mode: torque, training: {step: 1}}}"}, "did you mean 'steps'?"),
        ({"variants": "{vpg: {training: {envs: 4}}}"}, "variants.vpg on cartpole: vpg learns from one episode"),
        ({"compare": "[{task: pendulum, modes: [null]}]"}, "if null is meant as text, put it in quotes"),
    ],
)
def test_a_refusal_shows_our_spelling(plan_of, keys, message):
    with pytest.raises(InputError, match=re.escape(message)):
        plan_of(**keys)


def test_shared_settings_need_to_suit_only_the_conditions_that_get_them():
    training = settings_of(planned(mine=PENDULUM + "training: {envs: 4, ppo: {clip_range: {start: 0.2}}}"))["training"]
    assert (training["envs"], training["ppo"]["clip_range"]) == (4, {"start": 0.2, "end": 0})
    envs = {c.label: c.variant.training.envs for c in planned("training={envs: 4}").conditions}
    assert (envs["torque"], envs["vpg"], envs["ppo"]) == (4, 1, 1)


def test_variants_that_differ_in_case_stay_apart():
    text = "compare: [{task: pendulum, modes: a}]\nvariants: {a: {mode: torque}, A: {mode: position}}"
    assert settings_of(planned(mine=text))["control"]["mode"] == "torque"


@pytest.mark.parametrize(
    ("files", "arguments", "name"),
    [
        ({"mine.v2": PENDULUM}, [], "mine.v2"),
        ({"first": PENDULUM, "second": "name:"}, [], "second"),
        ({"first": "name: a", "second": "name: b", "third": "name:"}, [], "b"),
        ({"first": PENDULUM}, ["name=c"], "c"),
        ({}, ["seeds=1"], "quick"),
    ],
)
def test_a_file_without_a_name_takes_its_own(files, arguments, name):
    assert planned(*arguments, **files).root == f"results/{name}"


def test_files_that_cannot_name_a_study_or_be_read_twice_are_refused():
    with pytest.raises(InputError, match=r"a \(1\).yaml needs a name"):
        planned(**{"a (1)": PENDULUM})
    os.mkfifo("pipe")
    with pytest.raises(InputError, match="pipe must be a file"):
        given_config(["pipe"])


def test_a_config_that_was_read_is_written_with_the_same_meaning():
    first = planned(mine="name: 010\ncompare: " + with_kwarg("[1e-3, '007', true, 5]"))
    again = planned(again=yaml.safe_dump(read_config("mine.yaml")))
    assert (again.root, settings_of(again)) == (first.root, settings_of(first))


@pytest.mark.slow
def test_a_job_in_another_process_gets_the_same_plan(tmp_path):
    study = Study(tmp_path / "study")
    (study.folder / "mine.yaml").write_text(PENDULUM)
    # Snakemake starts a `run:` rule as it starts a cluster job: through a shell, to parse the Snakefile again.
    with (study.folder / "Snakefile").open("a") as snakefile:
        snakefile.write(
            '\n\nrule show:\n    output: "seen.txt"\n    run:\n'
            "        given = {'010': build.plan.study.variants['010']}\n"
            "        Path(output[0]).write_text(repr([workflow.is_main_process, ROOT, given]))\n"
        )
    odd = """variants={010: {mode: "it's $HOME `x`.py:f", limit: '1'}}"""
    command = [sys.executable, "-m", "snakemake", "show", "-c1", "--configfile", "mine.yaml", "--config", odd]
    subprocess.run(command, cwd=study.folder, check=True, capture_output=True)
    expected = [False, "results/mine", {"010": {"mode": "it's $HOME `x`.py:f", "limit": "1"}}]
    assert (study.folder / "seen.txt").read_text() == repr(expected)


LAWS = """
def spring(target_position, position, velocity, kp, kd): ...
def damper(target_velocity, position, velocity, kd): ...
"""


def variant_on(task, body, label="v"):
    Path("laws.py").write_text(LAWS)
    return planned(mine=f"compare: [{{task: {task}, modes: {label}}}]\nvariants: {{{label}: {{{body}}}}}")


@pytest.mark.parametrize(
    ("task", "body", "stored", "shown"),
    [
        ("reacher", "mode: position", None, None),
        ("reacher", "mode: ideal_position, centre: Rest", "rest", "rest"),
        ("reacher", "mode: position, centre: [0, -1e-1]", [0.0, -0.1], [0.0, -0.1]),
        ("Hopper-v5", "mode: position", "rest", "rest"),
        ("Hopper-v5", "mode: position, centre: middle", None, "middle"),
        ("Hopper-v5", "mode: position, centre: -0.5", [-0.5], [-0.5]),
        ("Hopper-v5", "mode: 'laws.py:spring'", "rest", "rest"),
        ("Hopper-v5", "mode: 'laws.py:damper'", None, None),
        ("Hopper-v5", "mode: delta_position", None, None),
    ],
)
def test_the_centre_is_stored_only_where_it_is_not_the_middle(task, body, stored, shown):
    plan = variant_on(task, body)
    assert settings_of(plan)["control"]["centre"] == stored
    assert plan.resolved_config()["conditions"][f"{task}/v"].get("centre") == shown


@pytest.mark.parametrize(
    ("body", "message"),
    [
        *((f"mode: {mode}, centre: middle", "does not have") for mode in ("torque", "delta_position")),
        ("mode: native, centre: middle", "takes no centre"),
        ("mode: 'laws.py:damper', centre: rest", "does not have"),
        ("mode: position, centre: [1, 2, 3]", "centre has 3 numbers"),
        ("mode: position, centre: home", "variants.v.centre: should be rest, middle or numbers, not 'home'"),
        ("mode: position, centre: [0, .nan]", "variants.v.centre[1]: should be a finite number"),
    ],
)
def test_a_centre_without_meaning_is_refused(body, message):
    with pytest.raises(InputError, match=re.escape(message)):
        variant_on("reacher", body)


@pytest.mark.parametrize(("centre", "found"), [("middle", []), ("rest", ["centre"]), (0, ["centre"])])
def test_another_centre_departs_from_the_paper(centre, found):
    (condition,) = variant_on("reacher", f"mode: position, centre: {centre}", "position").conditions
    assert departures(condition.runs()[0], "position") == found


def law_with(gain, gains):
    Path("own.py").write_text(f"def law(target_position, position, velocity, kp, {gain}): ...")
    return variant_on("pendulum", f"mode: 'own.py:law', gains: {gains}")


@pytest.mark.parametrize("gain", ["saturation", "error", "step_response", "header"])
def test_a_gain_named_like_a_key_of_its_file_is_refused(gain):
    for gains in ("{}", f"{{kp: 1, {gain}: 2}}"):
        with pytest.raises(InputError, match=f"a gain cannot be named {gain}"):
            law_with(gain, gains)


@pytest.mark.parametrize(("gain", "value"), [("scale", 2), ("generations", 2), ("source", "tuned")])
def test_a_gain_named_like_a_setting_can_be_tuned_but_not_given(gain, value):
    assert settings_of(law_with(gain, "{}"))["gains"]["source"] == "tuned"
    for gains in (f"{{{gain}: {value}}}", "{kp: 1}"):
        with pytest.raises(InputError, match=f"rename the gain {gain}"):
            law_with(gain, gains)
