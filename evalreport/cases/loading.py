"""One part of a dataset on its way from tables to cases, and the steps that it takes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from evalreport.cases.adjustments import converted
from evalreport.cases.alignment.align import Aligned, Findings, align, collecting
from evalreport.cases.alignment.outcomes import OFFER_COMMON
from evalreport.cases.alignment.predictions import ModelFindings
from evalreport.cases.assembly import assemble
from evalreport.cases.checks.dependence import CaseValues
from evalreport.cases.checks.pairs import Pair
from evalreport.cases.distributions.together import level_problems
from evalreport.cases.forecasting.derive import Derived, TimeSettings, derive
from evalreport.cases.forecasting.history import observed_of
from evalreport.cases.levels import with_levels
from evalreport.cases.model import CasesPart, Note
from evalreport.cases.reading.cache import Tables
from evalreport.cases.selection import Selection
from evalreport.errors import DataError, Problem
from evalreport.plan.model import Dataset, Plan
from evalreport.plan.sources import fill
from evalreport.sample import Flags
from evalreport.support import overall
from evalreport.support.phrases import count
from evalreport.tables.arrays import Names
from evalreport.tables.parsing.numbers import LARGEST
from evalreport.tables.table import at_rows
from evalreport.tables.wording import listing, quoted


@dataclass
class Loading:
    """Each step may be run again, as `overall` describes, on a fresh copy of what the last one left."""

    plan: Plan
    aligned: Aligned
    findings: Findings
    selection: Selection
    derived: Derived | None = None

    @classmethod
    def of(cls, plan: Plan, name: str, tables: Tables) -> "Loading":
        findings = Findings()
        aligned = align(plan, name, tables, findings)
        if aligned is None:
            raise DataError(*findings.problems, *findings.questions)
        return cls(plan, aligned, findings, Selection(aligned.outcomes, plan.name_cases))

    @property
    def problems(self) -> list[Problem]:
        return [*self.findings.problems, *(one for found in self.aligned.findings.values() for one in found.problems)]

    def with_derived(self) -> "Loading":
        """Also judges the cases that each model lacks, now that it is known which are scored."""
        plan, aligned, findings = self.plan, self.aligned, self.findings
        self.selection.exclude_unusable()
        findings.problems += level_problems(plan, aligned.dataset, aligned.findings)
        if not overall.some("problems", findings.problems):
            with collecting(findings.problems):
                self.derived = _derive(plan, aligned, self.selection, findings)
        for name, found in aligned.findings.items():
            for finding in _about_rows(name, found, plan.datasets[aligned.dataset], self.selection):
                if isinstance(finding, Problem):
                    found.problems.append(finding)
                else:
                    found.notices.append(finding)
        return self

    def pair(self, model: str) -> Pair:
        row = self.aligned.predictions[list(self.plan.models).index(model)]
        usable = self.selection.scored & ~np.isnan(row)
        cases = None if usable.all() else np.flatnonzero(usable)
        return Pair(at_rows(self.aligned.outcomes.actual, cases), at_rows(row, cases))

    def values(self, above: float = -np.inf) -> CaseValues:
        """Of the scored cases with an outcome above this."""
        outcomes, predictions = self.aligned.outcomes, self.aligned.predictions
        is_whole = [not model.fallback for model in self.plan.models.values()]
        chosen = self.selection.scored & (outcomes.actual > above)
        kept = None if chosen.all() else np.flatnonzero(chosen)
        return CaseValues.of(outcomes, predictions if all(is_whole) else predictions[is_whole], kept)

    def assembled(self, notices: Sequence[Note]) -> CasesPart:
        assert self.derived is not None
        cases = assemble(self.plan, self.aligned, self.derived, self.selection, notices)
        cases = with_levels(cases, self.plan, self.aligned.outcomes, self.derived, self.selection.scored)
        if not overall.is_divided():
            return cases
        levels = {name: sample.with_own_labels() for name, sample in cases.levels.items()}
        return replace(cases, sample=cases.sample.with_own_labels(), levels=levels)


def _derive(plan: Plan, aligned: Aligned, selection: Selection, findings: Findings) -> Derived:
    """Leaves out the groups that MASE cannot scale, if the plan says so, and fills in the naive models."""
    dataset, observed = plan.datasets[aligned.dataset], observed_of(aligned.outcomes)
    derived = derive(observed, aligned.history, TimeSettings.of(plan, aligned.dataset))
    findings.notices += derived.notes
    if derived.mase_scale is not None and dataset.history and dataset.history.flat == "exclude":
        selection.exclude_flat(derived.mase_scale, observed.series)
    place = fill(dataset.history.path, aligned.dataset) if dataset.history else ""
    for position, (name, model) in enumerate(plan.models.items()):
        if model.naive is None:
            continue
        if model.naive not in derived.naive:
            message = f"the seasonal naive model {name!r} needs each case's time"
            findings.questions.append(Problem(message, f"dataset {aligned.dataset!r}", "Add `time: COLUMN`."))
            continue
        row = aligned.writable_predictions()[position]
        row[:] = converted(derived.naive[model.naive].values, None, model.scale, model.offset)
        if (np.abs(row) > LARGEST).any():
            message = f"{name!r} is beyond {LARGEST:.0e} after its `scale`"
            findings.problems.append(Problem(message, place, "Check the scale."))
        if dataset.missing == "error" and not model.fallback and (lacking := np.isnan(row) & selection.scored).any():
            findings.problems += _lacking_history(name, aligned, lacking, place)
    return derived


def _lacking_history(model: str, aligned: Aligned, lacking: Flags, place: str) -> Iterator[Problem]:
    history, group = aligned.history, aligned.outcomes.group
    if history and group and (absent := lacking & ~np.isin(group.codes, history.group)).any():
        codes = np.unique(group.codes[absent])
        names = listing((quoted(group.names[int(code)].as_py()) for code in codes), len(codes))
        message = (
            f"the history has no rows for {count(len(codes), 'group')} that the naive model {model!r} needs: {names}"
        )
        remedy = "Add their history."
        if strangers := len(history.strangers):
            message += f". It has {listing(map(quoted, Names(history.strangers)), strangers)}, which the dataset lacks"
            remedy = "Spell each group the same way in both files, or add its history."
        yield Problem(message, place, f"{remedy} {OFFER_COMMON}")
        lacking = lacking & ~absent
    if lacking.any():
        message = (
            f"the naive model {model!r} has too little history from before {count(int(lacking.sum()), 'case')}: "
            f"{aligned.outcomes.examples(lacking)}"
        )
        yield Problem(message, place, f"Add earlier history. {OFFER_COMMON}")


def _about_rows(name: str, found: ModelFindings, dataset: Dataset, selection: Selection) -> Iterator[Problem | Note]:
    if later := overall.total((name, "not yet due"), found.not_yet_due):
        message = f"{name} has {count(later, 'forecast')} for after the last outcome, not yet due and so not scored."
        yield Note("not_yet_due", message, name, later)
    holes = len(found.holes.rows) if found.holes else 0
    if elsewhere := overall.total((name, "elsewhere"), found.extra - found.not_yet_due - holes):
        message = f"{name} has predictions for {count(elsewhere, 'id')} without an outcome. They were not scored."
        yield Note("extra_ids", message, name, elsewhere)
    if found.unpredicted:
        yield from found.unpredicted.judge(dataset, selection.outcomes, selection.scored)
