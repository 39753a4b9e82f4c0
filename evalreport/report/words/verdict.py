"""The sentences that explain a verdict."""

from evalreport.report.view import DatasetView, Report, known
from evalreport.report.words.certainty import certainty, record, scope, too_few
from evalreport.report.words.digits import level, percent, rough
from evalreport.report.words.thresholds import Margin, others_against_target, segments_off_target, target_sentence
from evalreport.results.verdict import Verdict
from evalreport.support.phrases import agree, count, sentences

_MANY_TIMES = 3


class VerdictWords:
    """The words for one verdict: a dataset's, or with no dataset the one across them."""

    def __init__(self, report: Report, verdict: Verdict, dataset: DatasetView | None) -> None:
        self.report, self.verdict, self.dataset = report, verdict, dataset
        self.status = verdict.status
        self.qualified: list[str] = verdict.qualified
        self.margin = Margin(report, verdict.baseline_test, dataset) if verdict.baseline_test else None
        challengers = [model for model in verdict.ranking if model != report.baseline] or verdict.ranking
        self.on_trial = [report.candidate] if report.candidate else challengers
        # The model that the words are about: the chosen one, or else the one that came nearest.
        self.subject: str = (self.qualified or self.on_trial)[0]

    def explanation(self) -> list[str]:
        """The result, and then how sure it is."""
        report, verdict, dataset = self.report, self.verdict, self.dataset
        reach = sentences(segments_off_target(dataset, self.subject), scope(dataset)) if dataset else ""
        if self.status == "single_model":
            return [sentences(*self._alone_explained()), sentences(too_few(report, verdict, dataset), reach)]
        if self.status == "too_few":
            result = sentences(self._scores(), record(dataset) if dataset else self._others())
        else:
            tests = self.tests(self.subject, with_margin=bool(self.margin and self.margin.is_negotiable(self.subject)))
            result = sentences(self._scores(), tests, self._others())
        overlap = "The ranges allow for datasets that share cases, so more datasets do not narrow them."
        reach = overlap if dataset is None and self.status == "too_close" else reach
        return [result, sentences(certainty(report, verdict, dataset), self._beside_a_clear_lead(), reach)]

    def _beside_a_clear_lead(self) -> str:
        """A clear lead and the test against the baseline can seem to disagree."""
        report, margin, leader = self.report, self.margin, self.verdict.leader
        if margin is None or self.status != "clear":
            return ""
        if self.qualified and leader == report.baseline:
            return f"Against {report.name(self.subject)}, that lead is within the margin."
        if leader == self.subject and margin.is_stricter and not margin.is_better(leader):
            needed = level(margin.test.level)
            return f"But with several models tried, the test against {margin.baseline} needs {needed}."
        return ""

    def tests(self, model: str, with_margin: bool = True) -> str:
        """How a model did in each declared test, and at what margin it would have passed."""
        against_baseline = ""
        if self.margin and model != self.report.baseline:
            against_baseline = sentences(
                self.margin.sentence(model), self.margin.supported(model) if with_margin else ""
            )
        against_target = target_sentence(self.dataset, model) if self.dataset and self.verdict.target else ""
        return sentences(against_baseline, against_target)

    def _alone_explained(self) -> list[str]:
        dataset = self.dataset
        if dataset is None:
            return [f"Its scores on the {len(self.report.deciding)} datasets follow."]
        alone, own = "It is the only model, so nothing is ranked.", dataset.entry(self.subject)
        if self.verdict.target:
            return [self._scores(), "" if self.verdict.shortfalls else self.tests(self.subject), alone]
        span = dataset.digits().span(own.low, own.high)
        interval = span and f", with a {self.report.confidence} interval of {dataset.with_unit(span)}"
        return [f"That is on {count(dataset.cases, 'case')}{interval}.", alone]

    def _scores(self) -> str:
        report, dataset, name = self.report, self.dataset, self.report.name(self.subject)
        other = report.baseline or next((model for model in self.verdict.ranking if model != self.subject), None)
        if dataset is None:
            return self._scores_across(other or self.subject)
        cases = count(dataset.cases, "case")
        if len(report.datasets) > 1:
            cases += f" of {dataset.name},"
        opening = f"On {cases} {name} {dataset.reading(self.subject)}"
        if other is None or other == self.subject:
            return f"{opening}."
        own, theirs = dataset.value(self.subject), dataset.value(other)
        named = (
            f"the naive forecast ({report.name(other)})"
            if report.role(other) == "naive baseline"
            else report.name(other)
        )
        if dataset.figure(self.subject) == dataset.figure(other):
            return f"{opening}, the same as {named}."
        change = "" if report.metric.higher_is_better or not theirs else f": {_change(own / theirs)}"
        return f"{opening}, against {dataset.score(other)} for {named}{change}."

    def _scores_across(self, other: str) -> str:
        report, relative = self.report, self.report.across.relative
        measure = report.metric.words.loss_name or f"error ({report.metric.term})"
        ratio = known(relative[self.subject]) / known(relative[other])
        compared = (
            "the same as" if abs(ratio - 1) <= 1e-9 else _change(ratio) + (" as" if ratio >= _MANY_TIMES else " than")
        )
        return (
            f"Averaged over {len(report.deciding)} datasets, the {measure} of {report.name(self.subject)} is "
            f"{compared} that of {report.name(other)}."
        )

    def _others(self) -> str:
        """The models that a reader would otherwise wonder about."""
        report, leader, dataset = self.report, self.verdict.leader, self.dataset
        also, parts = self.qualified[1:], []
        if leader not in (self.subject, report.baseline) and self.subject not in self.verdict.tied:
            best = f"{report.name(leader)} has the best score" + (f" ({dataset.score(leader)})" if dataset else "")
            why = (
                "it is not the declared candidate"
                if report.candidate
                else "its results vary too much to be shown to pass"
            )
            parts.append(f"{best}." if self.status == "too_few" else f"{best}, but {why}.")
        if also and self.margin:
            parts.append(f"{report.names(also)} also {agree(also, 'passes', 'pass')}.")
        elif dataset and self.verdict.target:
            parts.append(others_against_target(dataset, self.subject))
        return sentences(*parts)


def _change(ratio: float) -> str:
    if ratio >= _MANY_TIMES:
        return f"{rough(ratio)} times as much"
    return f"{percent(abs(1 - ratio))} {'less' if ratio < 1 else 'more'}"


def requirement(report: Report, model: str) -> str:
    """Why `--require` passed or failed."""
    decision, name = VerdictWords(report, report.verdict, report.main), report.name(model)
    verdict = report.verdict
    if model in verdict.qualified:
        return sentences(f"{name} qualifies.", decision.tests(model) or certainty(report, verdict, report.main))
    if verdict.shortfalls:
        why = too_few(report, verdict, report.main)
    elif model == report.baseline:
        why = "It is the baseline, which the other models are tested against."
    elif report.candidate not in (None, model):
        why = f"Only the candidate, {report.name(decision.subject)}, was on trial."
    elif verdict.status == "single_model" and not verdict.target:
        why = "It is the only model and there is no target, so it has no test to pass."
    else:
        only_leader = "With no baseline and no target, only a clear leader qualifies."
        why = decision.tests(model) or sentences(only_leader, certainty(report, verdict, report.main))
    return f"{name} does not qualify. {why}"
