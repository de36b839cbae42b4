import re

import pandas as pd
import pytest
from studies import REPOSITORY

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").rglob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_every_link_leads_to_a_file_and_a_heading(page):
    for name, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_reproduction_shows_the_verdicts_that_the_pipeline_computed():
    page = (REPOSITORY / "docs/reproduction.md").read_text()
    shown = re.findall(r"^\| ([AC]\d+) \|[^|]*\| (\w*) \| (\w+) \| \W*(\w+)", page, re.MULTILINE)
    computed = pd.read_csv(REPOSITORY / "docs/reproduction/claims.csv", keep_default_na=False)
    assert shown == list(computed[["id", "term", "gains", "verdict"]].itertuples(index=False, name=None))
