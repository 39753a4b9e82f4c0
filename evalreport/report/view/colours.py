"""One colour for each model, in every chart and table."""

from collections.abc import Iterable

# Okabe and Ito's colour-blind-safe set, with a darker yellow, and indigo from Paul Tol's.
PALETTE = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#332288")
BASELINE_COLOUR = "#3d4147"
OTHER_COLOUR = "#a3a9b1"


def colours_of(models: Iterable[str], baseline: str | None) -> dict[str, str]:
    """Of the baseline, and of as many of the first models as there are colours."""
    colours = dict(zip((model for model in dict.fromkeys(models) if model != baseline), PALETTE, strict=False))
    return colours if baseline is None else colours | {baseline: BASELINE_COLOUR}
