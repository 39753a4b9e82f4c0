"""What a verdict comes to, and the sentences that explain it."""

from functools import cached_property

from evalreport.report.view import DatasetView, Report, known
from evalreport.report.words import certainty, size
from evalreport.report.words.gaps import GapFigures
from evalreport.report.words.thresholds import Margin, others_against_target, target_sentence
from evalreport.results.guardrails import GuardedVerdict
from evalreport.support.phrases import agree, sentences


class VerdictWords:
    """The words for one verdict: a dataset's, or with no dataset the one across them."""

    def __init__(self, report: Report, verdict: GuardedVerdict, dataset: DatasetView | None) -> None:
        self.report, self.verdict, self.dataset = report, verdict, dataset
        self.status = verdict.status
        self.qualified: list[str] = verdict.qualified
        self.best = [verdict.leader, *verdict.tied]
        test = verdict.baseline_test  # which is empty where the baseline is the only model
        self.margin = Margin(report, test, dataset) if test and test.models else None
        challengers = [model for model in verdict.ranking if model != report.baseline] or verdict.ranking
        self.on_trial = [report.candidate] if report.candidate else challengers
        self.ruled_out = {model for guardrail in verdict.guardrails for model in guardrail.failed}
        # The model that the words are about: the chosen one, or else the one that came nearest.
        self.subject: str = (self.qualified or self._still_open() or verdict.stopped or self.on_trial)[0]
        others = [model for model in verdict.ranking if model != self.subject]
        allowed = [model for model in others if model not in self.ruled_out]
        # The model that the subject is measured against.
        self.rival = report.baseline if report.baseline in others else next(iter(allowed or others), None)

    def _still_open(self) -> list[str]:
        """The models that pass the guardrails, and that more data might show to qualify."""
        allowed = [model for model in self.on_trial if model not in self.ruled_out]
        if not self.ruled_out or self.margin is None:
            return allowed
        return [model for model in allowed if self.margin.may_pass(model)]

    @cached_property
    def keeps_baseline(self) -> bool:
        """Whether the evidence favours the baseline, and it does not merely stay for want of a successor."""
        margin, baseline, target = self.margin, self.report.baseline, self.verdict.target
        if self.qualified or margin is None or baseline is None or self.status == "too_few":
            return False
        if baseline in self.ruled_out or (target and target[baseline] == "missed"):
            return False
        allowed = [model for model in self.on_trial if model not in self.ruled_out]
        return all(not margin.is_ahead(model) or margin.outcome(model) == "falls_short" for model in allowed)

    @property
    def is_stopped(self) -> bool:
        """Whether the words are about a model that would have been chosen, but for a guardrail."""
        return self.verdict.stopped[:1] == [self.subject]

    @property
    def all_ruled_out(self) -> bool:
        return self.ruled_out >= set(self.verdict.ranking)

    @property
    def default(self) -> str | None:
        """The baseline, where it stays only for want of a successor."""
        report = self.report
        if self.qualified or self.keeps_baseline or report.baseline_is_naive or not report.results.is_final:
            return None
        return report.baseline

    @property
    def favoured(self) -> str:
        """The model that a reader would come away with, whose catches therefore matter."""
        baseline = self.report.baseline
        if self.qualified or baseline is None or self.margin is None:
            return self.subject
        stays = self.keeps_baseline or self.subject in self.ruled_out or not self.margin.is_ahead(self.subject)
        return baseline if stays else self.subject

    def explanation(self, headline: str, guardrail: str) -> list[str]:
        """How large the difference is, and then how sure. `guardrail` says what stopped the subject, if anything."""
        report, dataset = self.report, self.dataset
        if self.rival is None:
            return self._alone()
        meanwhile = "" if self.all_ruled_out and self.status != "too_few" else self._by_default()  # or the headline
        result = sentences(meanwhile, self._size(self.rival), self._saving(), self._leader_passed_over())
        if self.status == "too_few":
            too_few = certainty.too_few(report, self.verdict, dataset)
            return [sentences(result, guardrail), sentences(too_few, certainty.tested(dataset))]
        is_open = not self.qualified and self.subject not in self.ruled_out
        settling = certainty.more_data(report, self.verdict, self.subject) if is_open else ""
        tests = sentences(
            self.tests(self.subject),
            settling if self.margin else "",
            others_against_target(dataset, self.subject) if dataset and self.verdict.target else "",
        )
        rest = sentences(
            "" if self._tie_is_told(headline) else self.tie(),
            self.rivals(),
            "" if self.margin else settling,
            certainty.reach(report, dataset),
        )
        # A gain that came after the guardrail would read as the last word.
        return [sentences(result, tests), sentences(guardrail, rest)] if guardrail else [result, sentences(tests, rest)]

    def _size(self, rival: str) -> str:
        margin, subject = self.margin, self.subject
        # The very figure of the chart, where that has one.
        percent = ""
        if margin and margin.in_percent and rival == margin.test.baseline:
            percent = margin.figure(known(margin.gain(subject).value))
        if self.dataset is None:
            if margin is None and subject == self.verdict.leader:
                percent = GapFigures.to_leader(self.verdict, None)(known(self.verdict.gaps[rival].value))
                return size.scores_across(self.report, rival, subject, percent)
            return size.scores_across(self.report, subject, rival, percent)
        is_runner_up = len(self.on_trial) > 1 and self.verdict.ranking[:2] == [self.report.baseline, subject]
        scores = size.scores(self.dataset, subject, rival, "the best of the others" if is_runner_up else "", percent)
        if self.is_stopped or {subject, rival} <= set(self.best):
            return scores
        return sentences(scores, size.steadiness(self.dataset, subject, rival))

    def tie(self) -> str:
        tied = [model for model in self.best if model != self.report.baseline and model not in self.ruled_out]
        return f"{self.report.names(tied)} tie." if len(tied) > 1 else ""

    def _tie_is_told(self, headline: str) -> bool:
        """By the headline, or by the two equal scores."""
        is_pair = set(self.best) == {self.subject, self.rival}
        return is_pair or all(self.report.name(model) in headline for model in self.best)

    def tests(self, model: str) -> str:
        """How a model did in each declared test."""
        against_baseline = self.margin.sentence(model) if self.margin and model != self.report.baseline else ""
        against_target = target_sentence(self.dataset, model) if self.dataset and self.verdict.target else ""
        return sentences(against_baseline, against_target)

    def rivals(self) -> str:
        """The baseline is left to its own test, so that no comparison is judged twice."""
        report, verdict = self.report, self.verdict
        passing = [] if verdict.target else [model for model in self.qualified[1:] if model not in self.best]
        also = f"{report.names(passing)} also {agree(passing, 'passes', 'pass')}." if passing else ""
        if verdict.leader in self.ruled_out and self.subject != verdict.leader:
            if self.margin or verdict.target:
                return also
            return certainty.lead_among_allowed(report, verdict, self.subject, self.ruled_out)
        if self.margin and (verdict.leader == report.baseline or self.subject in self.ruled_out):
            return also
        rivals = [model for model in verdict.ranking[1:] if model not in {report.baseline, *self.ruled_out}]
        close, far = certainty.unbeaten(report, verdict, self.dataset, rivals)
        if not (close or far or set(rivals) & set(verdict.tied)):
            return sentences(certainty.clear_lead(report, verdict, rivals), also)
        return sentences(
            certainty.too_close(report, verdict, close, also_pass=close == passing),
            # Where no model is chosen over the baseline, none is claimed to be the best.
            certainty.not_ruled_out(report, far) if self.qualified or not self.margin else "",
            "" if close == passing else also,
            certainty.at_worst(report, verdict, self.dataset, close + far)
            if (close or far) and not self.margin
            else "",
        )

    def _leader_passed_over(self) -> str:
        report, leader = self.report, self.verdict.leader
        if self.subject in self.best or leader == report.baseline:
            return ""
        if leader in self.ruled_out:
            why = ", but fails a guardrail"
        elif report.candidate:
            why = ", but is not the declared candidate"
        else:
            why = ", but its results vary too much to be shown to pass"
        score = f" ({self.dataset.score(leader)})" if self.dataset and leader != self.rival else ""
        return f"{report.name(leader)} has the best score{score}{why}."

    def _by_default(self) -> str:
        return f"For now, {self.report.name(self.default)} stays by default." if self.default else ""

    def _saving(self) -> str:
        dataset = self.dataset
        costs = dataset.result.costs if dataset and not dataset.sums else None
        if dataset and costs and self.qualified and self.subject in costs.savings:
            return size.saving_of(dataset, self.subject)
        return ""

    def _alone(self) -> list[str]:
        report, dataset = self.report, self.dataset
        too_few = certainty.too_few(report, self.verdict, dataset)
        if dataset is None:
            return [f"Its scores on the {len(report.deciding)} datasets follow.", too_few]
        own, result = dataset.entry(self.subject), "It is the only model, so nothing is ranked."
        if self.verdict.target or self.ruled_out:  # else the headline gives the score
            result = sentences(size.scores(dataset, self.subject, None), result)
        if too_few:
            return [result, sentences(too_few, certainty.tested(dataset))]
        span = dataset.digits().span(own.low, own.high)
        interval = f"At {report.confidence} confidence, its score could be {dataset.with_unit(span)}."
        sureness = self.tests(self.subject) or (interval if span else "No bound can be given on its score.")
        return [result, sentences(sureness, certainty.reach(report, dataset))]
