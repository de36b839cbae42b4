"""Bringing a result back from the archive. Run as a module, which starts faster than a script of Snakemake's."""

import sys
from pathlib import Path

from actionscape.store.archive import Place

if __name__ == "__main__":
    source, path, *receipt = sys.argv[1:]
    Place(path).restore(Path(source))
    Place(path).sign(next(iter(receipt), None))
    print(f"Taken from {source}.")
