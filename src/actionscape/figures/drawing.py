"""Calling a figure's or a table's function, and turning what it returns into files."""

import io
import textwrap
from collections.abc import Callable
from typing import Any

import pandas as pd

from actionscape.figures.budgets import describe_budget
from actionscape.figures.stored import StoredCondition


def render(
    kind: str, draw: Callable[..., Any], conditions: list[StoredCondition], study: str, note: str = ""
) -> list[bytes]:
    """The contents of an exhibit's files: PDF, PNG and CSV for a figure; else one file."""
    if kind != "figure":
        made = draw(conditions)
        return [made.encode() if isinstance(made, str) else _csv(made)]

    from matplotlib import rc_context

    from actionscape.figures.style import THEME

    with rc_context(THEME):
        figure, numbers = draw(conditions)
        note = textwrap.fill(f"{describe_budget(study, conditions)} {note}", int(figure.get_figwidth() * 17))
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
