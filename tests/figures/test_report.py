import io
import os
import shutil
from pathlib import Path

import imageio.v3 as imageio
import numpy as np
import pandas as pd
import pytest
from made_up import MadeUpStudy, landscape, run
from playwright.sync_api import sync_playwright

from actionscape.figures.report import answers

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
needs_chromium = pytest.mark.skipif(not (CHROMIUM or os.getenv("CI")), reason="Chromium is not installed")


@pytest.fixture
def page():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=["--enable-unsafe-swiftshader"])
        page = browser.new_page(offline=True)
        page.complaints = []
        page.on("pageerror", lambda error: page.complaints.append(error))
        page.on("console", lambda message: message.type == "error" and page.complaints.append(message.text))
        page.on("request", lambda sent: sent.url.startswith(("file:", "data:")) or page.complaints.append(sent.url))
        yield page
        browser.close()


@needs_chromium
def test_the_page_opens_offline_and_its_surface_draws_switches_and_rotates(smoke, page):
    def picture():
        page.wait_for_timeout(500)
        return imageio.imread(io.BytesIO(page.locator("#surface").screenshot()))[..., :3].astype(int)

    page.goto((smoke.results / "report.html").as_uri())
    sections = page.locator("h2").evaluate_all("all => all.map(heading => heading.id)")
    assert sections == ["answer", "claims", "surfaces", "figures", "settings"]
    widths = page.locator("img").evaluate_all("all => all.map(image => image.naturalWidth)")
    assert len(widths) == len(list(smoke.results.glob("figures/*.png")))
    assert min(widths) > 0

    first = picture()
    is_torques_blue = first[..., 2] - first[..., 0] > 40
    assert is_torques_blue.mean() > 0.01
    page.select_option("#kind", "value")
    switched = picture()
    box = page.locator("#surface").bounding_box()
    page.mouse.move(box["x"] + 400, box["y"] + 200)
    page.mouse.down()
    page.mouse.move(box["x"] + 550, box["y"] + 230, steps=4)
    page.mouse.up()
    for before, after in ((first, switched), (switched, picture())):
        assert (np.abs(before - after).max(axis=-1) > 30).mean() > 0.01
    assert page.complaints == []


@needs_chromium
def test_text_from_the_config_stays_text(study, page):
    text = "</pre></script><img src=x onerror=alert(1)>"
    (study.folder / "labelled.py").write_text(
        "import gymnasium\ngymnasium.register('Labelled-v0', lambda text: gymnasium.make('CartPole-v1'))"
    )
    study.change(
        compare=[{"task": "labelled:Labelled-v0", "modes": ["native"], "kwargs": {"text": text}, "analyses": []}]
    )
    study.run()
    page.goto((study.results / "report.html").as_uri())
    assert text in " ".join(page.locator("pre").inner_text().split())
    assert page.complaints == []


@needs_chromium
@pytest.mark.slow
def test_the_winner_and_its_rival_are_named_whatever_their_labels_and_back_keeps_the_menus_true(page):
    config = """
    name: 1e3
    compare: [{task: pendulum, label: NA, modes: [nan, '007', None]}]
    variants: {None: {mode: native}, '007': {mode: native}, nan: {mode: native}}
    seeds: 1
    analyses: landscape
    """
    level = {"nan": 1, "007": 2, "None": 3}
    bowl = np.add.outer(*[np.linspace(-1, 1, 9) ** 2] * 2)
    study = MadeUpStudy(
        config,
        runs=lambda _, label, seed: run([level[label]] * 20, 300_000),
        landscapes=lambda _, label, seed: landscape(
            **{
                name: level[label] + 10 * n + bowl
                for n, name in enumerate(("return", "loss", "policy_loss", "value_loss"))
            }
        ),
    )
    page.goto(Path(study.report()).absolute().as_uri())
    task, best, sureness, returns, _ = page.locator("#answer ~ div td").all_inner_texts()[:5]
    assert (task, best, returns.split()) == ("NA", "None", ["None:", "3", "007:", "2", "nan:", "1"])
    assert "beats one of 007:" in sureness
    assert "name: '1e3'" in page.locator("pre").inner_text()

    page.select_option("#condition", "NA, None")
    page.select_option("#kind", "value")
    Path("other.html").write_text("<link rel=icon href=data:,>")
    page.goto(Path("other.html").absolute().as_uri())
    page.go_back()
    page.wait_for_timeout(300)
    named = level[page.input_value("#condition").removeprefix("NA, ")]
    centre = {"return": named, "value": -named - 30}[page.input_value("#kind")]
    assert page.evaluate("document.getElementById('surface').data[0].z[4][4]") == centre
    assert page.complaints == []


def test_snakemakes_own_report_works(study):
    study.run("--report", "made.html")
    assert "landscapes-pendulum" in (study.folder / "made.html").read_text()


@pytest.mark.parametrize(
    ("seeds", "low", "sureness"),
    [(10, 0.7, "a clear win"), (10, 0.4, "not a clear win"), (3, 1, "too few seeds to be sure")],
)
def test_the_answer_is_as_sure_as_its_closest_rival_allows(seeds, low, sureness):
    performance = pd.DataFrame({"task": "t", "mode": list("abcd"), "return": [1, 3, 2, 9], "seeds": seeds})
    pairs = pd.DataFrame(
        {"task": "t", "mode": "b", "other": list("acd"), "probability": 1, "probability_low": [1, low, 0]}
    )
    (answer,) = answers(performance, pairs, main={("t", "a"), ("t", "b"), ("t", "c")})
    assert (answer["best"], answer["sureness"]) == ("b", sureness)


def test_no_mode_wins_without_a_return():
    performance = pd.DataFrame({"task": "t", "mode": ["a", "b"], "return": np.nan, "seeds": 5})
    pairs = pd.DataFrame({"task": ["t"], "mode": "a", "other": "b", "probability": np.nan, "probability_low": np.nan})
    (answer,) = answers(performance, pairs, main={("t", "a"), ("t", "b")})
    assert (answer["best"], answer["sureness"]) == ("none", "not every return is a number")
