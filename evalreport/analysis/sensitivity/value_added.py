"""Forecast value added: each model against the naive one, and overrides against what they overrode."""

from collections.abc import Mapping

import numpy as np

from evalreport.analysis.decision.criteria import against_baseline
from evalreport.analysis.decision.evidence import OneDataset
from evalreport.analysis.inference.scorer import Scorer
from evalreport.analysis.ranking import best_first
from evalreport.analysis.scores import undefined_scores
from evalreport.analysis.study import Study
from evalreport.plan.model import Decision, Model
from evalreport.results.forecasts import Overrides, ValueAdded
from evalreport.results.verdict import BaselineTest, Verdict
from evalreport.sample import Ints, Sample


def value_added(
    study: Study, primary: Scorer, verdict: Verdict, decision: Decision, models: Mapping[str, Model]
) -> ValueAdded | None:
    naive = [name for name in verdict.ranking if models[name].naive or "naive" in name.lower()]
    over_naive = None
    if decision.baseline in naive:
        over_naive = verdict.baseline_test
    elif naive and len(models) > 1:
        over_naive = _against(study, primary, decision, naive[0], candidate=None)
    overrides = {
        name: _overrides(study, primary, decision, name, model.fallback)
        for name, model in models.items()
        if model.fallback and study.shape.filled is not None
    }
    return ValueAdded(over_naive=over_naive, overrides=overrides) if over_naive or overrides else None


def _against(study: Study, scorer: Scorer, decision: Decision, rival: str, candidate: str | None) -> BaselineTest:
    as_test = decision.model_copy(update={"baseline": rival, "margin": "0", "candidate": candidate})
    order, baseline = best_first(scorer.losses, study.models), study.models.index(rival)
    gaps = OneDataset(scorer).over_baseline(order[order != baseline], baseline, as_test)
    return against_baseline(gaps, study.names(order), as_test)


def _overrides(study: Study, primary: Scorer, decision: Decision, name: str, fallback: str) -> Overrides:
    model = study.models.index(name)

    def own_cases(part: Sample) -> Ints:
        assert part.filled is not None
        return np.flatnonzero(~part.filled[model])

    cases, own = study.parts.merged(lambda part: len(own_cases(part))), study.subset(own_cases)
    if not cases or any(undefined_scores(own, primary.metric)):
        return Overrides(fallback=fallback, cases=cases, score=None, fallback_score=None, gain=None)
    scorer = own.scorer(primary.metric)
    return Overrides(
        fallback=fallback,
        cases=cases,
        score=scorer.values[model],
        fallback_score=scorer.values[study.models.index(fallback)],
        gain=_against(own, scorer, decision, fallback, candidate=name).models[name],
    )
