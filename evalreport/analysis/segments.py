"""The primary metric in each segment, and whether any segment really has another leader."""

import numpy as np

from evalreport.analysis.intervals import Estimates, joined
from evalreport.analysis.plain import Json, bounded, number
from evalreport.analysis.ranking import leaders, tied
from evalreport.analysis.scorer import Scorer
from evalreport.analysis.study import Study, positions_by
from evalreport.sample import Flags, Floats, Ints, Labels
from evalreport.support import parallel

# A quantile with one segment left out needs a sort of all the rest.
_MOST_QUANTILE_SEGMENTS = 12


def by_segment(study: Study, primary: Scorer, order: Ints) -> Json:
    """`order` is the overall ranking."""
    leader, rivals = int(order[0]), order[1:]
    tested: list[tuple[Json, Estimates]] = []
    columns = {}

    def score(cases: Ints) -> tuple[Json, Estimates | None]:
        part = study.subset(cases)
        if undefined := next(filter(None, part.undefined(primary.metric)), None):
            scores = {model: {"value": None, "reason": undefined[0]} for model in study.models}
            return {"cases": len(cases), "scores": scores, "leaders": [], "beat_leader": []}, None
        scorer = part.scorer(primary.metric)
        estimates = bounded(scorer.values, *scorer.own_bounds(study.confidence))
        segment = {
            "cases": len(cases),
            "scores": dict(zip(study.models, estimates, strict=True)),
            "leaders": study.names(leaders(scorer.losses)),
            "beat_leader": [],
        }
        return segment, scorer.plain_gaps(rivals, np.full_like(rivals, leader))

    for column, labels in study.sample.segments.items():
        typical = study.sample.predictions.size // len(labels.names)
        scored = parallel.each(score, positions_by(labels), typical)
        tested += [(segment, gaps) for segment, gaps in scored if gaps is not None and gaps.spreads]
        shares, without = _influence(study, primary, order, labels)
        columns[column] = {name: segment for name, (segment, _) in zip(labels.names, scored, strict=True)}
        for segment, share, rest in zip(columns[column].values(), shares, without, strict=True):
            segment.update(share_of_gap=number(share), leaders_without=rest)

    if tested:
        shown = holm(joined([gaps for _, gaps in tested]), study.confidence).reshape(len(tested), -1)
        for (segment, _), beats in zip(tested, shown, strict=True):
            segment["beat_leader"] = study.names(rivals[beats])
    return columns


def holm(gaps: Estimates, confidence: float) -> Flags:
    """Which gaps are shown to be positive, by Holm's step-down over all of them."""
    excluded = np.zeros(len(gaps.value), dtype=bool)
    while not excluded.all():
        low, high = gaps.bounds(1 - (1 - confidence) / int(np.count_nonzero(~excluded)))
        if not (newly := ((low > 0) | (high < 0)) & ~excluded).any():
            break
        excluded |= newly
    return excluded & (gaps.value > 0)


def _influence(study: Study, primary: Scorer, order: Ints, labels: Labels) -> tuple[Floats, list[list[str] | None]]:
    """Each segment's share of the gap to the runner-up, and who leads without it."""
    count = len(labels.names)
    shares = np.full(count, np.nan)
    if count == 1 or len(order) == 1 or (primary.metric.quantile and count > _MOST_QUANTILE_SEGMENTS):
        return shares, [None] * count
    if primary.metric.quantile:
        rests = (study.subset(np.flatnonzero(labels.codes != code)) for code in range(count))
        return shares, [study.names(leaders(rest.scorer(primary.metric).losses)) for rest in rests]
    sums = primary.columns.by(labels).loss
    if not tied(primary.losses[order[:1]], primary.losses[order[1:2]]).any():
        gaps = sums[order[1]] - sums[order[0]]
        shares = gaps / gaps.sum()
    # Added up from both ends, since subtracting from the total would leave rounding where the rest is 0.
    rest = np.zeros_like(sums)
    rest[:, 1:] += sums[:, :-1].cumsum(axis=1)
    rest[:, :-1] += sums[:, :0:-1].cumsum(axis=1)[:, ::-1]
    return shares, [study.names(leaders(losses)) for losses in rest.T]
