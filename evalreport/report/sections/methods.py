"""For the statistician: methods, formulas and references."""

from evalreport.report.layout.blocks import Block, Bullets, Chapter, Text
from evalreport.report.sections.metric import glossary
from evalreport.report.sections.parts import scores_ranges
from evalreport.report.view import Report
from evalreport.results.evaluation import METHOD

_INTERVALS = Text(
    "Losses are summed for each independent unit (a case, a group or a block of periods), and each unit is left out in "
    "turn. The jackknife's standard error gives a t interval on the effective number of units less one. A "
    "Cornish–Fisher term for skew widens it on one side and never narrows it. Gaps are paired. Nothing is resampled. "
    "The bad side of a model's own score also allows for one unit worse than any seen, and may have no bound.",
    "Intervals.",
)
_TIME = Text(
    "Two models are compared by the log of the ratio of their mean losses, over 3 to 6 contiguous blocks of periods, "
    "none shorter than the horizon. The variance is widened, at most twofold, for overlap and autocorrelation, and "
    "is also taken from the three slowest waves across 5 or 6 blocks. With groups as well, there are intervals over "
    "time, over groups and over both, and on each side the widest stands.",
    "Time.",
)
_QUANTILES = Text(
    "Quantiles of the error are interpolated between the midpoints of the cumulative weights, rescaled to run "
    "from 0 to 1. Their bounds are read off the quantile function, and their gaps use Woodruff's linearisation.",
    "Quantiles.",
)
_VERDICT = Text(
    "A lead is clear when its interval excludes 0 against every rival that is not ruled out. One of K models is "
    "ruled out if a rival beats it at level 1\u00a0−\u00a0α/(K\u00a0−\u00a01). "
    "A margin is tested at that level too and a target at 1\u00a0−\u00a0α/K; with one "
    "candidate both use 1\u00a0−\u00a0α. Claims about segments are Holm-adjusted over every segment and rival.",
    "Verdict.",
)
_ACROSS = Text(
    "The log ratios of scores are averaged over the datasets. So are their bounds, which is safe if they share cases, "
    "unless the plan declares them independent: then the half-widths add in squares. For datasets declared a sample "
    "of other tasks, the interval is also at least the t interval over their log ratios.",
    "Several datasets.",
)
_CALIBRATION = Text(
    "The best rescaling is the isotonic regression of the outcomes on the predictions. Miscalibration is what it "
    "saves, and discrimination is what the rescaled predictions save against the mean outcome.",
    "Calibration.",
)
_REFERENCES = (
    "Gneiting (2011). Making and evaluating point forecasts. J. Am. Stat. Assoc. 106.",
    "Holm (1979). A simple sequentially rejective multiple test procedure. Scand. J. Stat. 6.",
    "Hyndman and Koehler (2006). Another look at measures of forecast accuracy. Int. J. Forecast. 22.",
    "Woodruff (1952). Confidence intervals for medians and other position measures. J. Am. Stat. Assoc. 47.",
)


def section(report: Report) -> Chapter:
    datasets = report.datasets.values()
    methods = [_INTERVALS, _QUANTILES]
    if any("time" in dataset.result.design.dependence for dataset in datasets):
        methods.append(_TIME)
    if len(report.verdict.ranking) > 1:
        methods.append(_VERDICT)
    if report.main is None:
        methods.append(_ACROSS)
    elif report.main.result.calibration and not scores_ranges(report.main):
        methods.append(_CALIBRATION)
    if report.results.method != METHOD:
        older = f"These results come from method {report.results.method}: see the manual of the release that made them."
        methods = [Text(older)]
    blocks: list[Block] = [Bullets(methods), glossary(report), Text(" ".join(_REFERENCES), "References.")]
    return Chapter("Methods", "How the numbers were computed", blocks)
