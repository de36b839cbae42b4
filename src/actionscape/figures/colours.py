"""How each condition's lines look, in every figure of a study."""

from actionscape.catalog import LAWS
from actionscape.config.conditions import Condition

# Okabe and Ito's palette for the modes; Paul Tol's muted one for a study's own variants.
MODES = ("#0072B2", "#009E73", "#D55E00", "#CC79A7", "#E69F00", "#444444", "#56B4E9", "#8C510A", "#B8A600")
_VARIANTS = ("#332288", "#999933", "#882255", "#44AA99", "#CC6677", "#88CCEE", "#AA4499", "#117733")
_DASHES = ("-", "-.", ":")


def looks(conditions: list[Condition]) -> dict[Condition, tuple[str, str]]:
    """A colour and dashes. What an extra added has its base's colour."""
    variants = sorted({condition.base for condition in conditions} - set(LAWS))
    known = {
        name: (palette[number % len(palette)], _DASHES[number // len(palette) % len(_DASHES)])
        for names, palette in ((LAWS, MODES), (variants, _VARIANTS))
        for number, name in enumerate(names)
    }
    return {c: known[c.base] if c.role == "main" else (known[c.base][0], "--") for c in conditions}
