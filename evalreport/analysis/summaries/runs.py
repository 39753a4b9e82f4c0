"""A mean of roots, one for each series and origin, written as a mean of per-case losses."""

from dataclasses import replace

import numpy as np

from evalreport.analysis.summaries.losses import LossTable, totals_by
from evalreport.sample import Floats, Labels, Sample


def _runs_of(part: Sample) -> Labels:
    assert part.run is not None
    return part.run


@np.errstate(all="ignore")
def roots_per_run(squares: LossTable) -> LossTable:
    """A case's loss is the tangent to its run's root, whose mean over the run is that root exactly.

    Leaving out whole runs is therefore exact, and leaving out parts of runs is the delta method.
    """
    runs = squares.labelled(_runs_of)
    roots, sizes = np.sqrt(runs.sums.loss / runs.sums.weight), totals_by(squares.parts, _runs_of, weighted=False)

    def numbered_alike(part: Sample) -> Sample:
        """Each run counts as its cases' mean weight, however long it is."""
        own = _runs_of(part)
        codes = runs.labels.searchsorted(own.indices)[own.codes]
        weight = 1 / sizes[codes] if part.weight is None else part.weight / sizes[codes]
        return replace(part, run=Labels(codes, own.names), weight=weight)

    def tangent(part: Sample, models: slice, cases: slice) -> Floats:
        root = roots[models].take(_runs_of(part).codes[cases], axis=1)
        return (squares.loss(part, models, cases) / np.where(root > 0, root, 1) + root) / 2

    return LossTable(squares.parts.map(numbered_alike), tangent, squares.rows)
