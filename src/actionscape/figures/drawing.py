"""Calling a figure's or a table's function, and turning what it returns into files."""

import importlib
import io
import textwrap
from typing import Any

import pandas as pd

from actionscape.figures.budgets import describe_budget
from actionscape.figures.series import Series


def render(job: dict[str, Any]) -> list[bytes]:
    """The contents of the exhibit's files: PDF, PNG and CSV for a figure; else one file."""
    module, name = job["function"].split(":")
    function = getattr(importlib.import_module(f"actionscape.{module}"), name)
    series = [Series(**entry) for entry in job["series"]]
    if job["kind"] == "report":
        return [function(series, **job["options"]).encode()]
    if job["kind"] == "table":
        return [_csv(function(series, **job["options"]))]

    from matplotlib import rc_context

    from actionscape.figures.style import THEME

    with rc_context(THEME):
        figure, numbers = function(series, **job["options"])
        note = textwrap.fill(describe_budget(job["study"], series), int(figure.get_figwidth() * 17))
        figure.supxlabel(note, fontsize=7, color="0.3")
        pdf, png = io.BytesIO(), io.BytesIO()
        figure.savefig(png, format="png", dpi=200)
        # The layout is done, and it is half the cost of saving.
        figure.set_layout_engine("none")
        figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    return [pdf.getvalue(), png.getvalue(), _csv(numbers)]


def _csv(table: pd.DataFrame) -> bytes:
    text = table.to_csv(index=False, float_format="%.8g")
    # Without the mark, Excel garbles an accented label.
    return text.encode("ascii" if text.isascii() else "utf-8-sig")
