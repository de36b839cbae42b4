"""Accepting stored results as made by today's code."""

from dataclasses import replace

from actionscape.store import gains, hdf5


def keep_results(digests: list[tuple[str, str]]) -> None:
    for path, digest in digests:
        store = gains if path.endswith(".yaml") else hdf5
        store.write(path, replace(store.read_header(path), digest=digest), store.read(path))
        print(f"Kept {path}")
