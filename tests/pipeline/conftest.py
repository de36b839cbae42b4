import shutil

import pytest
from studies import REPOSITORY


@pytest.fixture
def edit(study, tmp_path):
    """Makes the study use a copy of the library, and edits that. Without `old`, it adds a file."""
    library = tmp_path / "library/src"
    shutil.copytree(REPOSITORY / "presets", library.parent / "presets")
    shutil.copytree(REPOSITORY / "src", library, ignore=shutil.ignore_patterns("__pycache__"))
    study.environment |= {"PYTHONPATH": str(library), "NUMBA_CACHE_DIR": str(tmp_path / "compiled")}

    def edit(file, old, new):
        path = library / "actionscape" / file
        assert old is None or old in path.read_text()
        path.write_text(new if old is None else path.read_text().replace(old, new))

    return edit
