"""For the statistician: formulas, methods, Murphy diagrams and references."""

from evalreport.metrics.catalogue import METRICS
from evalreport.report.layout.blocks import Block, Bullets, Chapter, Figure, Header, Heading, TableBlock, Text, cells
from evalreport.report.layout.charts import Lines
from evalreport.report.sections.parts import model_line
from evalreport.report.view import DatasetView, Report, known
from evalreport.results.diagnostics import Misses
from evalreport.support.phrases import capital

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
    "ruled out if a rival beats it at level 1 − α/(K − 1). "
    "A margin is tested at that level too and a target at 1 − α/K; with one "
    "candidate both use 1 − α. Claims about segments are Holm-adjusted over every segment and rival.",
    "Verdict.",
)
_ACROSS = Text(
    "The log ratios of scores are averaged over the datasets. So are their bounds, which is safe if they share cases, "
    "unless the plan declares them independent: then the half-widths add in squares. For datasets declared a sample "
    "of other tasks, the interval is also at least the t interval over their log ratios.",
    "Several datasets.",
)
_REFERENCES = (
    "Ehm, Gneiting, Jordan and Krüger (2016). Of quantiles and expectiles. J. R. Stat. Soc. B 78.",
    "Gneiting (2011). Making and evaluating point forecasts. J. Am. Stat. Assoc. 106.",
    "Holm (1979). A simple sequentially rejective multiple test procedure. Scand. J. Stat. 6.",
    "Hyndman and Koehler (2006). Another look at measures of forecast accuracy. Int. J. Forecast. 22.",
    "Woodruff (1952). Confidence intervals for medians and other position measures. J. Am. Stat. Assoc. 47.",
)


def section(report: Report, diagrams: list[Block]) -> Chapter:
    datasets = report.datasets.values()
    used = [metric for key, metric in METRICS.items() if any(key in dataset.metrics for dataset in datasets)]
    rows = [cells(metric.label, capital(metric.words.name), metric.words.formula) for metric in used]
    note = "y is the actual, p the prediction and e = y − p the error. Means and sums use the case weights."
    methods = [_INTERVALS, _QUANTILES]
    if any("time" in dataset.result.design.dependence for dataset in datasets):
        methods.append(_TIME)
    if len(report.verdict.ranking) > 1:
        methods.append(_VERDICT)
    if report.main is None:
        methods.append(_ACROSS)
    blocks: list[Block] = [
        Bullets(methods),
        TableBlock("The metrics' formulas", [Header("Metric"), Header("Name"), Header("Formula")], rows, note, "prose"),
        *diagrams,
        Text(" ".join(_REFERENCES), "References."),
    ]
    return Chapter("Appendix", "How the numbers were computed", blocks)


def murphy_diagrams(dataset: DatasetView, misses: Misses) -> list[Block]:
    report = dataset.report
    if not misses.thresholds or len(dataset.ranking) == 1:
        return []
    where = f" in {dataset.name}" if len(report.datasets) > 1 else ""
    blocks: list[Block] = [
        Heading("Murphy diagrams show who is better for a decision at each threshold"),
        Text(
            "Someone who acts when the prediction passes a threshold loses whenever the outcome falls on its other "
            "side. Each line is that average loss, so lower is better. Where lines cross, the better model depends on "
            "the threshold that matters."
        ),
    ]
    for_median = {model: own.murphy_median for model, own in misses.models.items()}
    for_mean = {model: own.murphy_mean for model, own in misses.models.items()}
    for aim, curves in (("median", for_median), ("mean", for_mean)):
        lines = [model_line(report, model, known(curve)) for model, curve in curves.items()]
        chart = Lines(misses.thresholds, lines, dataset.titled("Threshold"), "Mean elementary score").svg()
        caption = f"Murphy diagram for predictions of the {aim}{where}"
        blocks.append(Figure(caption, chart, f"{caption}: a line for each of {report.names(dataset.featured, 5)}."))
    return blocks
