"""The ledger's findings in words: page one's answer, and the audit trail."""

from dataclasses import dataclass

from evalreport.metrics.catalogue import METRICS
from evalreport.report.sections.audit_trail import Trail, build_trail
from evalreport.report.words.answer import Answer
from evalreport.report.words.dates import day
from evalreport.report.words.plan_changes import changed_parts, outcome_of, rule_of
from evalreport.results.audit import DeclarationEvent, EarlierVerdict, OtherDecision
from evalreport.results.evaluation import Evaluation
from evalreport.support.phrases import agree, capital, count, listing, marked, sentences, shorten

QUESTION = "Was the metric fixed in advance?"

_MOST_WORDS, _MOST_LETTERS = 60, 420
_IN_FULL = 10


def fixed_in_advance(results: Evaluation) -> Answer:
    """Page one has room for about 60 words, so names give way to counts until it fits."""
    for named in (3, 2, 1, 0):
        findings = _Findings(results, named)
        short, opening = findings.opening()
        text = sentences(opening, *findings.details(), findings.evidence())
        if len(text.split()) <= _MOST_WORDS and len(text) <= _MOST_LETTERS:
            break
    return Answer(QUESTION, short, text)


def trail(results: Evaluation) -> Trail:
    """What the templates of the audit show. They have room for every finding that page one may have shortened."""
    findings = _Findings(results, _IN_FULL)
    return build_trail(results, [findings.opening()[1], *findings.details()], signatures(results))


def signatures(results: Evaluation) -> list[str]:
    return [
        sentences(
            f"{'Approved' if one.decision == 'approve' else 'Rejected'} by {marked(one.by)}, {marked(one.role)}, "
            f"on {day(one.time)}.",
            one.conditions and f"Conditions: “{one.conditions}”",
        )
        for one in results.audit.signatures
    ]


@dataclass(frozen=True)
class _Findings:
    results: Evaluation
    named: int  # how many things of a kind there is room to name

    def opening(self) -> tuple[str, str]:
        registration, audit = self.results.registration, self.results.audit
        causes = set(registration.causes)
        if registration.time is None:
            return "No.", "The plan was not registered, so treat this comparison as exploratory."
        if not causes:
            return self._registered(f"The plan was registered on {day(registration.time)}")
        if "registered_after_look" in causes:
            return "No.", "The plan was registered only after the deciding data had been scored."
        declarations = (event for event in audit.history if event.kind == "registered")
        if "results_seen" in causes and next(declarations).seen_results:
            return "No.", "The plan was registered by someone who declared having seen results."
        amended_late = causes & {"amended_after_look", "results_seen"}
        if amended_late and any(earlier.config == audit.config for earlier in registration.earlier_verdicts):
            return "No.", "The plan was amended after results were seen."
        if "several_plans" in causes:
            return "No.", f"{len(registration.rival_plans) + 1} plans were registered and run on these outcomes."
        if "order_unknown" in causes:
            return "Not shown.", "The deciding data was scored on another branch, perhaps before the plan was fixed."
        if amended_late:
            return "Partly.", "The plan was registered, then amended after results were seen."
        return "Partly.", "The plan was registered in advance, but its inputs did not stay the same."

    def details(self) -> list[str]:
        registration = self.results.registration
        rivals = [
            self._other_decision(f"The plan in {self._name(one.config)}", one) for one in registration.rival_plans
        ]
        found = [*self._few(rivals), self._changes(), *self._earlier_verdicts(), self._other_models()]
        found += [*self._earlier_datasets(), self._reviews(), self._method()]
        return list(filter(None, found))

    def evidence(self) -> str:
        registration = self.results.registration
        stamp = registration.timestamp
        if registration.status == "unregistered":
            return ""
        if not self.named:
            return f"Evidence: local ledger{', timestamp' if stamp and stamp.covers_plan else ''}."
        if stamp is None:
            return "The evidence is a local ledger, which cannot show that nobody looked."
        of = f"of {day(stamp.time)}" if stamp.covers_plan else "on an earlier version"
        return f"The evidence is a local ledger and a timestamp token {of}; neither shows that nobody looked."

    def _registered(self, text: str) -> tuple[str, str]:
        early, late = self._amendments()
        if early:
            text += f" and amended {_times(len(early))}{self._amended_parts(early)}"
        if not self.results.audit.is_look:
            return "Yes.", f"{text}. This is a development run, which did not open the deciding data."
        text += ", before any recorded run on the deciding data."
        if late:
            which = "A later amendment" if len(late) == 1 else f"{len(late)} later amendments"
            text += f" {which}{self._amended_parts(late)} cannot change the decision."
        # Whoever withholds a prediction chooses the cases, and no registration can prevent that.
        coverage = [one for name in self.results.deciding for one in self.results.datasets[name].coverage.values()]
        left_out = sum(
            note.cases or 0
            for name in self.results.deciding
            for note in self.results.datasets[name].exclusions
            if note.code == "missing_prediction"
        )
        if left_out or any(one.filled for one in coverage):
            return "Yes, but not the cases.", f"{text} It could not fix which cases lack a prediction."
        return "Yes.", text

    def _amendments(self) -> tuple[list[DeclarationEvent], list[DeclarationEvent]]:
        """Those made before any results were seen, and the harmless ones made since."""
        early, late = list[DeclarationEvent](), list[DeclarationEvent]()
        is_seen = False
        for event in self.results.audit.history:
            is_seen |= event.kind == "look"
            if isinstance(event, DeclarationEvent) and event.kind == "amended":
                is_late = event.harmless and (is_seen or event.seen_results is not False)
                (late if is_late else early).append(event)
        return early, late

    def _amended_parts(self, amendments: list[DeclarationEvent]) -> str:
        parts = [
            f"the cases, from {one.before:,} to {one.after:,}" if one.before != one.after else f"the {one.part}"
            for event in amendments
            for one in event.changed_cases
        ]
        parts += changed_parts((change for event in amendments for change in event.changes), self._name)
        return f" ({self._listed(parts)})" if parts else ""

    def _changes(self) -> str:
        registration = self.results.registration
        if registration.status == "registered":
            return ""
        parts = changed_parts(registration.plan_changes, self._name)
        parts = [self._listed(parts)] if len(parts) > max(self.named, 2) else parts
        amendments = (event for event in self.results.audit.history if isinstance(event, DeclarationEvent))
        if registration.changed_outcomes or any(event.changed_cases for event in amendments):
            parts.append("the cases or outcomes")
        if columns := [f"the {shorten(change.column, 60)}" for change in registration.changed_columns]:
            parts += [column for column in columns if column not in parts][: self.named + 1]

        versions: dict[str, int] = {}
        for change in registration.replaced_predictions:
            versions[change.model] = max(change.versions, versions.get(change.model, 0))
        if len(versions) > max(self.named, 1):
            parts.append(f"{len(versions)} models' predictions (up to {max(versions.values())} versions scored)")
        elif versions:
            counted = [f"{self._name(model)} ({scored} versions scored)" for model, scored in versions.items()]
            parts.append(f"the predictions of {listing(counted, _IN_FULL)}")
        causes = set(registration.causes)
        if not parts or causes == {"several_plans"}:
            return ""
        when = "since then" if causes == {"amended_after_look"} else "since results were seen"
        when = "between runs" if "order_unknown" in causes or not self.named else when
        return f"Changed {when}: {listing(dict.fromkeys(parts), 30)}."

    def _other_models(self) -> str:
        if not (models := self.results.registration.other_models):
            return ""
        if not self.named:
            return "Other models were tried."
        listed = f" ({listing(map(self._name, models), _IN_FULL)})" if len(models) <= self.named else ""
        return f"Another config scored a different set of models{listed}."

    def _earlier_datasets(self) -> list[str]:
        registration = self.results.registration
        found = [
            self._other_decision(f"An earlier run on {self._listed(list(map(self._name, one.datasets)))}", one)
            for one in reversed(registration.earlier_decisions)
        ]
        if registration.earlier_datasets and registration.causes and not self.named:
            return ["Other data decided earlier."]
        if registration.earlier_datasets and not found:  # as in results of format 1
            return [
                f"An earlier run was decided on {self._listed(list(map(self._name, registration.earlier_datasets)))}."
            ]
        if len(found) > len(self._few(found)):
            return [*self._few(found), f"{len(found)} earlier runs decided on other data."]
        return found

    def _other_decision(self, subject: str, other: OtherDecision) -> str:
        return f"{subject}, by {rule_of(other, self._name, self.named)}, {outcome_of(other.decision, self._name)}."

    def _reviews(self) -> str:
        reviews = self.results.registration.reviews
        if not reviews:
            return ""
        if self.named < _IN_FULL:
            return f"{count(len(reviews), 'later review')} {agree(reviews, 'is', 'are')} listed in the audit trail."
        return sentences(
            *(
                f"Afterwards, a review under {self._name(one.config)} scored "
                f"{self._listed(list(map(self._name, one.models))) or 'other predictions'} on these outcomes, and "
                f"{self._name(one.leader)} ranked first."
                for one in reviews[-_IN_FULL:]
            )
        )

    def _method(self) -> str:
        then, now = self.results.registration.method, self.results.method
        if then is None or then == now:
            return ""
        return f"Method {now} of evalreport decided; the plan was registered under method {then}."

    def _earlier_verdicts(self) -> list[str]:
        registration = self.results.registration
        told = {rival.config for rival in registration.rival_plans}
        found = [self._earlier_verdict(one) for one in registration.earlier_verdicts if one.config not in told]
        if len(found) > len(self._few(found)):
            return [*self._few(found), f"{len(registration.earlier_verdicts) + 1} metrics were tried."]
        return found

    def _earlier_verdict(self, earlier: EarlierVerdict) -> str:
        metric, decision = METRICS[earlier.primary_metric], earlier.decision
        term = metric.term
        if earlier.primary_metric == self.results.primary_metric:
            term += " with other prices" if "prices" in metric.needs else " with another setting"
        which = "the earlier metric" if earlier.config == self.results.audit.config else "another config's metric"
        if decision is None:
            return f"{capital(which)}, {term}, cannot be computed on these inputs."
        leader = self._name(decision.leader)
        findings = {
            "clear": f"{leader} clearly leads",
            "too_close": f"{leader} leads, too narrowly to call",
            "too_few": f"{leader} leads, on too little data",
            "single_model": f"{leader} has no rival",
        }
        finding = f"{leader} ties for the lead" if decision.tied else findings[decision.status]
        if decision.qualified and (decision.action or decision.target):
            finding = f"{self._name(decision.qualified[0])} would be chosen"
        elif decision.status != "too_few" and decision.action:
            finding = "the baseline would not be replaced"
        elif decision.status != "too_few" and decision.target:
            finding = "no model would qualify"
        return f"Under {which}, {term}{'' if earlier.recomputed else ', as then scored'}, {finding}."

    def _few(self, findings: list[str]) -> list[str]:
        return findings[: _IN_FULL if self.named == _IN_FULL else 1]

    def _listed(self, parts: list[str]) -> str:
        return listing(dict.fromkeys(parts), max(self.named, 2))

    def _name(self, name: str | None) -> str:
        model = self.results.models.get(str(name))
        return marked(shorten((model and model.label) or str(name), 60 if self.named else 24))


def _times(number: int) -> str:
    return {1: "once", 2: "twice"}.get(number, f"{number} times")
