"""A condition: a task and a variant, with every setting resolved. Everything that is trained is one."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from actionscape.config.fields import Section, SeededSection
from actionscape.config.settings import ConditionSettings, RunSettings
from actionscape.config.training import Training
from actionscape.errors import InputError

if TYPE_CHECKING:
    from actionscape.config.resolving import Entry
    from actionscape.config.schema import Variant


@dataclass(frozen=True, eq=False)
class Condition:
    #: Folder names.
    task_label: str
    label: str
    #: As the config gives it; then what of that decides its gains and its runs.
    variant: Variant
    settings: ConditionSettings
    training: Training
    #: The label of the variant from which an extra derived it, or else its own.
    base: str
    #: Its place in the config, for messages.
    where: str
    #: `main` for what `modes` lists, or the extra that added it.
    role: str = "main"
    is_compared: bool = True

    def runs(self, analysis: type[SeededSection] | None = None) -> list[RunSettings]:
        """All, or those that get this analysis."""
        variant, seeds = self.variant, self.variant.seeds
        if analysis:
            seeds = variant.seeds_of(variant.section(analysis)) if analysis.key in variant.analyses else 0
        return [RunSettings(**dict(self.settings), seed=seed, training=self.training) for seed in range(seeds)]


@dataclass(frozen=True)
class Extra:
    """Further variants, which an entry of `compare` asks for by this name."""

    name: str
    variants: Callable[[Entry], Iterable[Condition]]
    section: type[Section] | None = None
    #: Whether the general figures and tables show them beside the modes.
    is_compared: bool = False


@contextmanager
def located(where: str) -> Iterator[None]:
    """Say where in the config an error arose."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{where}: {error}") from None
