"""Where the calibration study finds the intervals too narrow, and whether a dataset is such a place."""

from evalreport.analysis.plain import Json
from evalreport.analysis.scorer import Scorer

_FEW_CASES = 100


def limits(primary: Scorer) -> list[Json]:
    """One sentence for each limit that applies to the primary metric's intervals."""
    found = []
    if not primary.shortfalls and primary.metric.quantile and primary.design.effective_cases < _FEW_CASES:
        message = "With so few cases this metric rests on a handful of them, so its intervals may be too narrow."
        found.append({"code": "few_cases_for_quantile", "message": message})
    return found
