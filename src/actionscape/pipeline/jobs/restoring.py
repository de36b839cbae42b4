"""Bringing a result back from the archive. Run as a module, which starts faster than a script of Snakemake's."""

import sys
from pathlib import Path

from actionscape.store.archive import Place
from actionscape.store.receipts import note_held

if __name__ == "__main__":
    source, folder, path, *own_task = sys.argv[1:]
    Place(folder, path).restore(Path(source))
    note_held(Place(folder, path), next(iter(own_task), None))
    print(f"Taken from {source}.")
