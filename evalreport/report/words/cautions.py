"""What is amiss with the comparison itself: its metric, its inputs, its datasets and its intervals."""

from collections.abc import Iterator

from evalreport.metrics.catalogue import METRICS
from evalreport.report.view import DatasetView, Report
from evalreport.report.words.catch import Bearing, Catch
from evalreport.report.words.certainty import scope
from evalreport.report.words.findings import perfect_scores
from evalreport.report.words.metrics import stance
from evalreport.report.words.questions import objection, without_a_dataset
from evalreport.report.words.verdict import VerdictWords
from evalreport.results.evaluation import Notice
from evalreport.support.phrases import count

_LIMITS = {
    "few_periods": ("The test has only {periods}.", "The gaps may not last."),
    "drift": ("The errors drift over time.", "The intervals may be too narrow as a guide to other periods."),
    "large_misses": ("A few large misses dominate.", "The intervals are only a rough guide."),
    "best_of_many": ("Luck plays a part.", "It probably flatters {leader}, the best of several close models."),
}
_OF_THE_INTERVALS = ("few_periods", "drift", "large_misses")  # so a model that passed may not have deserved to
# These matter whichever model they concern.
_GRAVE = {
    "equals_outcomes": "Too good to be true.",
    "mostly_zeros": "Most outcomes are 0.",
    "ids_differ": "Check the inputs.",
    "looks_scaled": "Check the units.",
}
_OF_A_MODEL = {
    "equals_outcomes": "{} equals the outcome on every case. Check that the outcomes did not leak into it.",
    "worse_than_mean": "By squared error, {} is worse than always predicting the average outcome.",
    "constant_predictions": "{} predicts the same value for every case.",
}


def cautions(decision: VerdictWords) -> Iterator[Catch]:
    report = decision.report
    yield from _earlier_choice(report)
    if report.results.metric_choice.objection:
        differs = report.results.metric_choice.would_lead not in (None, [report.verdict.leader])
        bearing = Bearing.REVERSES if differs else Bearing.QUALIFIES
        yield Catch("metric", bearing, "The metric does not fit the costs.", objection(report))
    if report.main is None and decision.rival:
        if any(report.verdict.leader not in rest.leaders for rest in report.across.without.values()):
            yield Catch("datasets", Bearing.REVERSES, "The choice of datasets matters.", without_a_dataset(report))
        if perfect := perfect_scores(report):
            yield Catch("perfect_score", Bearing.WEIGHS, "A score is perfect.", perfect)


def dataset_cautions(decision: VerdictWords, dataset: DatasetView) -> Iterator[Catch]:
    for notice in dataset.notices:
        if notice.code in _GRAVE:
            yield Catch(notice.code, Bearing.DECIDES, _GRAVE[notice.code], _said(dataset, notice))
        elif notice.code == "worse_than_mean" and notice.model == decision.favoured:
            if not (notice.model == decision.report.baseline and decision.report.baseline_is_naive):
                yield Catch(notice.code, Bearing.WEIGHS, "The predictions are poor.", _said(dataset, notice))
        elif _bears_on(decision, notice):
            yield Catch(notice.code, Bearing.QUALIFIES, "Check the inputs.", _said(dataset, notice))
    for limit in dataset.scoring.limits:
        if limit.code in _LIMITS:
            lead, text = _LIMITS[limit.code]
            undermines = limit.code in _OF_THE_INTERVALS and decision.qualified
            bearing = Bearing.WEIGHS if undermines else Bearing.QUALIFIES
            noun = "forecast origin" if dataset.period == "origin" else dataset.period
            lead = lead.format(periods=count(dataset.scoring.design.periods or 0, noun))
            yield Catch(limit.code, bearing, lead, text.format(leader=dataset.report.name(dataset.leader)))
        else:
            yield Catch(limit.code, Bearing.QUALIFIES, "Take care.", limit.message)
    if decision.dataset is None and (reach := scope(dataset)):
        yield Catch("scope", Bearing.QUALIFIES, "The verdict is narrow.", reach)


def _bears_on(decision: VerdictWords, notice: Notice) -> bool:
    if notice.code == "history_gaps":
        return "history" in decision.report.metric.needs
    return notice.code not in ("extra_ids", "not_yet_due") and notice.model in (None, decision.subject, *decision.best)


def _said(dataset: DatasetView, notice: Notice) -> str:
    """The results' own sentences know no labels, and set no name apart."""
    report, model = dataset.report, notice.model
    if model and notice.code in _OF_A_MODEL:
        return _OF_A_MODEL[notice.code].format(report.name(model))
    if model and notice.code == "identical_predictions":
        scores = dataset.result.scores
        twins = [other for other in dataset.ranking if scores[other] == scores[model]]
        if len(twins) > 1:
            return f"{report.names(twins)} make the same prediction on every case."
    return report.quoted(notice.message, model)


def _earlier_choice(report: Report) -> Iterator[Catch]:
    """Where the metric was changed after results were seen, and that changed the choice."""
    for earlier in report.results.registration.earlier_verdicts:
        before = earlier.decision if earlier.config == report.results.audit.config else None
        if before and before.qualified[:1] != report.verdict.qualified[:1]:
            chosen = report.name(before.qualified[0]) if before.qualified else "no model"
            over = " over the baseline" if before.action else ""
            rule = stance(None, METRICS[earlier.primary_metric])
            text = f"By the earlier rule, in which {rule}, {chosen} would have been chosen{over}."
            yield Catch("earlier_choice", Bearing.DECIDES, "The rule changed the choice.", text)
            return
