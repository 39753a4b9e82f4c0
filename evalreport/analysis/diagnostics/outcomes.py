"""The outcomes themselves."""

import numpy as np

from evalreport.analysis.study import Study
from evalreport.analysis.summaries.ordered import Ordered
from evalreport.results.diagnostics import Actuals
from evalreport.sample import Sample
from evalreport.support.parts import Parts


def outcome_summary(study: Study) -> Actuals:
    ordered = Ordered.of(study.parts, lambda part: (part.actual.copy(), part.weight))
    low, median, high = ordered.quantiles(np.array([0.01, 0.5, 0.99]))
    zeros = study.design.cases - study.parts.merged(lambda part: int(np.count_nonzero(part.actual)))
    least, largest = ordered.edges[0], ordered.largest
    return Actuals(mean=study.outcomes.mean, min=least, p01=low, median=median, p99=high, max=largest, zeros=zeros)


def median_outcome(parts: Parts[Sample]) -> float:
    return float(Ordered.of(parts, lambda part: (part.actual.copy(), None)).quantiles(np.array([0.5]))[0])


def usual_span(actuals: Actuals) -> tuple[float, float]:
    assert actuals.min is not None and actuals.max is not None
    return (actuals.p01, actuals.p99) if actuals.p01 < actuals.p99 else (actuals.min, actuals.max)
