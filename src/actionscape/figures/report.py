"""The whole study on one page that needs no network."""

from __future__ import annotations

import base64
import re
from pathlib import Path
from typing import Any

import yaml

from actionscape.figures.stored import SURFACES, StoredCondition
from actionscape.figures.surfaces import NAMES, height
from actionscape.figures.tables import pairs_of
from actionscape.runtime.deferred import deferred
from actionscape.store import reader

with deferred():
    import jinja2
    import numpy as np
    import pandas as pd
    from plotly.offline import get_plotlyjs

#: Fewer seeds than this can all miss a way in which training fails.
FEWEST_SEEDS = 5


class _Dumper(yaml.SafeDumper):
    """Quotes also the text that only we would read as something else."""


_Dumper.add_implicit_resolver("!doubtful", re.compile(r"[-+.]?\d|None$|(?i:true|false|yes|no|on|off)$"), None)


def report(
    conditions: list[StoredCondition],
    study: str,
    folder: str,
    figures: list[dict[str, str]],
    tables: list[dict[str, str]],
    config: dict[str, Any],
) -> str:
    def table(name: str) -> pd.DataFrame:
        # A label such as "007", "NA" or "None" stays text.
        text = dict.fromkeys(("task", "mode", "other"), str)
        return pd.read_csv(Path(folder, "tables", f"{name}.csv"), dtype=text, keep_default_na=False, na_values="")

    listed = [one for one in conditions if one.role == "main"]
    pairs = pairs_of(listed, lambda one: one.evaluation["return"].mean(axis=1))
    pictures = {figure["name"]: Path(folder, "figures", f"{figure['name']}.png").read_bytes() for figure in figures}
    loader = jinja2.FileSystemLoader(Path(__file__).parents[1])
    page = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    page.filters["number"] = _number
    return page.get_template("figures/report.html").render(
        study=study,
        answers=answers(table("evaluation"), pairs, {(one.task, one.label) for one in listed}),
        sections=[one | {"table": table(one["name"])} for one in tables if one["template"]],
        figures=[figure | {"png": base64.b64encode(pictures[figure["name"]]).decode()} for figure in figures],
        surfaces=[_surfaces(one) for one in conditions if one.files["landscapes"]],
        surface_names=NAMES,
        tables=[one["name"] for one in tables],
        config=yaml.dump(config, Dumper=_Dumper, sort_keys=False, default_flow_style=None, allow_unicode=True),
        plotly=get_plotlyjs(),
        **_provenance(conditions),
    )


def answers(evaluation: pd.DataFrame, pairs: pd.DataFrame, main: set[tuple[str, str]]) -> list[dict[str, Any]]:
    """For each task, its modes from best to worst, and how surely the best beats its closest rival."""
    found = []
    listed = evaluation[[key in main for key in zip(evaluation["task"], evaluation["mode"], strict=True)]]
    for task, modes in listed.groupby("task", sort=False):
        ranked = modes.sort_values("return", ascending=False)
        best = ranked["mode"].iloc[0]
        rivals = pairs[(pairs["task"] == task) & (pairs["mode"] == best) & pairs["other"].isin(ranked["mode"])]
        place = {mode: number for number, mode in enumerate(ranked["mode"])}
        closest = min(
            rivals.to_dict("records"),
            # With one seed there is no interval, and NaN has no order.
            key=lambda r: (np.nan_to_num(r["probability_low"]), r["probability"], place[r["other"]]),
            default=None,
        )
        if ranked["return"].isna().any():
            sureness = "not every return is a number"
        elif closest is None:
            sureness = "the only mode"
        elif ranked["seeds"].min() < FEWEST_SEEDS:
            sureness = "too few seeds to be sure"
        else:
            sureness = "a clear win" if closest["probability_low"] > 0.5 else "not a clear win"
        best = best if ranked["return"].notna().any() else "none"
        found.append(
            {"task": task, "best": best, "sureness": sureness, "closest": closest, "modes": ranked.to_dict("records")}
        )
    return found


def _number(value: float) -> str:
    if not np.isfinite(value):
        return ""
    return format(value, ",.0f" if abs(value) >= 100 else ".3g").replace("-", "−")


def _surfaces(one: StoredCondition) -> dict[str, Any]:
    arrays = one.landscapes[0]
    heights = {surface: height(arrays, surface).T for surface, name in SURFACES.items() if name in arrays}
    return {
        "name": f"{one.task}, {one.label}",
        "colour": one.colour,
        "axis": arrays["x"].tolist(),
        "heights": {
            surface: [[float(f"{value:.6g}") if np.isfinite(value) else None for value in row] for row in z]
            for surface, z in heights.items()
        },
    }


def _provenance(conditions: list[StoredCondition]) -> dict[str, Any]:
    compute: dict[str, list[float]] = {}
    versions: dict[str, set[str]] = {}
    for one in conditions:
        for stage, paths in one.files.items():
            for header in map(reader.read_header, paths):
                compute.setdefault(stage, []).append(header.seconds)
                for package, version in header.versions.items():
                    versions.setdefault(package, set()).add(version)
    return {"compute": compute, "versions": versions}
