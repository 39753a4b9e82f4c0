"""The groups one by one: how many each model wins, and where the chosen one loses most."""

import numpy as np

from evalreport.analysis.inference.design import groups_of
from evalreport.analysis.inference.scorer import Scorer
from evalreport.analysis.ranking import tied
from evalreport.analysis.sensitivity.segments import LEAST_SHOWN
from evalreport.analysis.study import Study
from evalreport.analysis.summaries.extremes import largest
from evalreport.analysis.summaries.losses import totals_by
from evalreport.plan.model import Decision
from evalreport.results.forecasts import SeriesLoss, SeriesRecord
from evalreport.results.guardrails import GuardedVerdict

_GAIN_EDGES = np.arange(-50.0, 51, 10)
_LISTED = 5


@np.errstate(all="ignore")
def series_record(
    study: Study, primary: Scorer, verdict: GuardedVerdict, decision: Decision, name_cases: bool
) -> SeriesRecord | None:
    groups = study.shape.group
    if groups is None or len(groups.names) < 2 or len(study.models) < 2 or primary.metric.quantile:
        return None
    in_order = [*verdict.qualified, decision.candidate, *verdict.stopped, *verdict.ranking]
    chosen = next(name for name in in_order if name and name != decision.baseline)
    rival = decision.baseline or next(name for name in verdict.ranking if name != chosen)
    ours, theirs = study.models.index(chosen), study.models.index(rival)

    sums = primary.table.by(groups_of)
    best = tied(sums.loss, sums.loss.min(axis=0))
    wins = (best & (best.sum(axis=0) == 1)).sum(axis=1)
    lost = np.where(tied(sums.loss[ours], sums.loss[theirs]), 0, sums.loss[ours] - sums.loss[theirs])

    scores = primary.score(sums)
    # Where a group has no score, as a percentage of outcomes that are all 0, its losses still have a ratio.
    errors = np.where(np.isfinite(scores) & (not primary.metric.higher_is_better), scores, sums.loss)
    gains = np.where(lost == 0, 0, 100 * (1 - errors[ours] / errors[theirs]))
    counts = np.bincount(_GAIN_EDGES.searchsorted(gains.round(6), "right"), minlength=len(_GAIN_EDGES) + 1)

    sizes = totals_by(study.parts, groups_of, weighted=False)
    listable = lost if name_cases else np.where(sizes >= LEAST_SHOWN, lost, 0)
    losses = [
        SeriesLoss(
            series=groups.names[group] if name_cases else None,
            cases=int(sizes[group]),
            score=scores[ours, group],
            rival_score=scores[theirs, group],
        )
        for group in largest(listable, _LISTED).tolist()
        if listable[group] > 0
    ]
    return SeriesRecord(
        count=len(lost),
        wins=dict(zip(study.models, wins.tolist(), strict=True)),
        model=chosen,
        rival=rival,
        ahead_in=int((lost < 0).sum()),
        behind_in=int((lost > 0).sum()),
        gain_edges=_GAIN_EDGES.tolist(),
        gain_counts=counts.tolist(),
        largest_losses=losses,
    )
