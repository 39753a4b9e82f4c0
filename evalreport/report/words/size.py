"""Sentences on how large the difference between two models is, and how steady."""

from evalreport.metrics.of_points import COST
from evalreport.report.view import DatasetView, Report, known
from evalreport.report.words.digits import PERCENT, money, percent, rough
from evalreport.report.words.metrics import reading
from evalreport.support.phrases import capital, listing, out_of, sentences

_MANY_TIMES = 3
_BEYOND_TELLING = 1000
_ALL_BUT_GONE = 0.005  # a smaller ratio would round to 100% less
_MOSTLY_LOST = 0.45  # above this share, it won about half
_TIE = 1e-9


def scores(dataset: DatasetView, model: str, rival: str | None, role: str = "", printed: str = "") -> str:
    """`printed` is the gap in percent as the chart gives it, if it does."""
    report, name = dataset.report, dataset.report.name(model)
    places = [f"in the dataset {dataset.name}" if len(report.datasets) > 1 else "", dataset.added_up]
    place = "".join(f"{part}, " for part in places if part)
    opening = capital(f"{place}{name}{role and f', {role},'} {reading(dataset, model)}")
    if rival is None:
        return f"{opening}."
    named = report.name(rival)
    if report.role(rival) == "naive baseline":
        named = f"the naive forecast ({named})"
    if dataset.figure(model) == dataset.figure(rival):
        return f"{opening}, the same as {named}."
    against = f"{opening}, against {dataset.score(rival)} for {named}"
    if dataset.metric.is_share or (ratio := error_ratio(dataset, model, rival)) is None:
        return f"{against}."
    of_what = "" if dataset.metric.rewards == "cheapest" else dataset.metric.words.loss_name or "error"
    return f"{against}: {sentences(change(ratio, printed), of_what)}."


def scores_across(report: Report, model: str, rival: str, printed: str) -> str:
    relative = report.across.relative
    measure = report.metric.words.loss_name or f"error ({report.metric.term})"
    ratio = known(relative[model]) / known(relative[rival])
    return (
        f"Averaged over {len(report.deciding)} datasets, the {measure} of {report.name(model)} is "
        f"{compared(ratio, printed)} that of {report.name(rival)}."
    )


def error_ratio(dataset: DatasetView, model: str, rival: str) -> float | None:
    """None against a rival that is all but perfect."""
    own, theirs = (dataset.error(dataset.value(one)) for one in (model, rival))
    return own / theirs if own < _BEYOND_TELLING * theirs else None


def change(ratio: float, printed: str = "") -> str:
    if ratio >= _MANY_TIMES:
        return f"{rough(ratio)} times as much"
    size = f"{printed.lstrip('−')}%" if printed and ratio > _ALL_BUT_GONE else percent(abs(1 - ratio))
    return f"{size} {'less' if ratio < 1 else 'more'}"


def compared(ratio: float | None, printed: str = "") -> str:
    """Such as "14% less than"."""
    if ratio is None:
        return "far more than"
    if abs(ratio - 1) <= _TIE:
        return "the same as"
    return f"{change(ratio, printed)} {'as' if ratio >= _MANY_TIMES else 'than'}"


def too_high_or_low(bias: float, size: str = "") -> str:
    return f"{(size or PERCENT(bias)).lstrip('−')}% too {'high' if bias > 0 else 'low'}"


def wins(won: int, whole: int, noun: str, plural: str = "") -> str:
    """Someone who skims must not take a model that mostly lost for one that won."""
    return sentences("only" if 0 < won < _MOSTLY_LOST * whole else "", out_of(won, whole, noun, plural))


def steadiness(dataset: DatasetView, model: str, rival: str) -> str:
    """In how many periods and series the model beat this very rival."""
    tallies = list(filter(None, [_periods_won(dataset, model, rival), _series_won(dataset, model, rival)]))
    return f"It was ahead {listing(tallies)}." if tallies else ""


def _periods_won(dataset: DatasetView, model: str, rival: str) -> str:
    timeline = dataset.scoring.timeline
    if timeline is None or not 1 < timeline.periods == len(timeline.stretches):
        return ""
    won = 0
    for stretch in timeline.stretches:
        own, theirs = stretch.scores[model], stretch.scores[rival]
        if own is None or theirs is None:
            return ""
        if dataset.error(own) < dataset.error(theirs) * (1 - _TIE):
            won += 1
    return f"in {wins(won, timeline.periods, 'forecast origin' if dataset.period == 'origin' else dataset.period)}"


def _series_won(dataset: DatasetView, model: str, rival: str) -> str:
    series = dataset.scoring.series
    if series is None or {series.model, series.rival} != {model, rival}:
        return ""
    won = series.ahead_in if series.model == model else series.behind_in
    return f"{dataset.in_groups} {wins(won, series.count, 'group', dataset.groups)}"


def saving_of(dataset: DatasetView, model: str) -> str:
    """Over the baseline, at the declared prices. Where cost decides, the baseline test has given its interval."""
    report, saved = dataset.report, known(dataset.result.costs).savings[model]
    amounts, per = (saved.per_year, "a year") if saved.per_year else (saved.per_case, "per case")
    value, name = known(amounts.value), report.name(model)
    size = f"{dataset.with_unit(money(abs(value), 2), COST)} {per}"
    test = dataset.verdict.baseline_test if dataset.metric.rewards == "cheapest" else None
    evidence = test.models[model] if test else amounts
    if evidence.high is not None and evidence.high < 0:
        return f"At the declared prices, though, {name} costs about {size} more."
    if evidence.low is None or evidence.low <= 0:
        return f"At the declared prices, {name} is not shown to save money."
    if test or amounts.low is None or amounts.high is None:
        return f"At the declared prices, {name} saves about {size}."
    span = f"{money(amounts.low, 2, toward=-1)} to {money(amounts.high, 2, toward=1)}"
    return f"At the declared prices, {name} saves about {size} ({report.confidence} interval: {span})."
