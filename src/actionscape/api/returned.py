"""What the Python functions return: the arrays of a stored file, able to draw and save themselves."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from actionscape.store import hdf5
from actionscape.store.files import Header

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Analysis(Mapping[str, np.ndarray]):
    """Index it with the names of the file's arrays, such as `surface["return"]`."""

    def __init__(self, arrays: dict[str, np.ndarray], header: Header) -> None:
        self._arrays, self.header = arrays, header

    def __getitem__(self, name: str) -> np.ndarray:
        return self._arrays[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._arrays)

    def __len__(self) -> int:
        return len(self._arrays)

    def save(self, path: str | Path) -> None:
        hdf5.write(path, self.header, self._arrays)

    def plot(self) -> "Figure":
        """A pyplot figure: a notebook shows it, and so does `matplotlib.pyplot.show()`."""
        from matplotlib import pyplot

        from actionscape.figures.style import THEME

        with pyplot.rc_context(THEME):
            return pyplot.figure(self._draw())

    def _draw(self) -> Any:
        raise NotImplementedError


class Surface(Analysis):
    def __repr__(self) -> str:
        centre = len(self["x"]) // 2
        values = (f"{name} {self[name][centre, centre]:.4g}" for name in ("return", "loss") if name in self)
        return f"<Surface of {len(self['x'])}×{len(self['y'])} points; at the centre: {', '.join(values)}>"

    def _draw(self) -> "Figure":
        from actionscape.figures.stored import SURFACES
        from actionscape.figures.surfaces import Panel, draw_panels

        return draw_panels(
            [[Panel("", surface, self, "#0072B2", {}) for surface, name in SURFACES.items() if name in self]]
        )[0]


class Quality(Analysis):
    def __repr__(self) -> str:
        cosines = (f"{term} {self[f'cosine/{term}'][0]:.3f}" for term in ("total", "policy", "value"))
        return f"<Quality from {self['samples'][0]:,} samples; mean cosine: {', '.join(cosines)}>"

    def _draw(self) -> "Figure":
        from actionscape.figures.batch_size import one_checkpoint

        return one_checkpoint(self)
