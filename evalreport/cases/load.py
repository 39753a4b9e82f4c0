"""From a plan's files or data frames to the cases that are scored, or to every problem with them.

Each dataset is read and aligned, has what follows from time derived, is checked, and is assembled.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from evalreport.cases.adjustments import converted
from evalreport.cases.alignment.align import Aligned, Findings, align, collecting
from evalreport.cases.alignment.holes import holes_problem
from evalreport.cases.alignment.outcomes import OFFER_COMMON
from evalreport.cases.assembly import assemble
from evalreport.cases.checks.dependence import copy_questions
from evalreport.cases.checks.units import is_plausible_quantile, unit_finding
from evalreport.cases.distributions.record import Distribution
from evalreport.cases.distributions.together import level_problems
from evalreport.cases.forecasting.derive import Derived, TimeSettings, derive
from evalreport.cases.forecasting.history import observed_of
from evalreport.cases.levels import with_levels
from evalreport.cases.model import Cases, Note
from evalreport.cases.reading.cache import TableCache
from evalreport.cases.selection import Selection
from evalreport.errors import ConfigError, DataError, Problem
from evalreport.plan.model import Plan
from evalreport.plan.sources import fill
from evalreport.sample import Flags, Floats
from evalreport.support.phrases import count
from evalreport.tables.arrays import Names
from evalreport.tables.parsing.numbers import LARGEST
from evalreport.tables.table import at_rows
from evalreport.tables.wording import listing, quoted


def load_cases(
    plan: Plan,
    names: Sequence[str],
    base: Path,
    frames: Mapping[str, Any] | None = None,
    progress: Callable[[str], None] = lambda step: None,
) -> list[Cases]:
    tables = TableCache(plan, names, base, frames or {})
    loaded: list[Cases] = []
    problems: list[Problem] = []
    questions: list[Problem] = []
    for name in names:
        progress(f"Reading {name}")
        findings = Findings()
        with collecting(findings.problems):
            if cases := _load(plan, name, tables, findings):
                loaded.append(cases)
        problems += findings.problems
        questions += findings.questions
    del tables
    pa.default_memory_pool().release_unused()
    if problems:
        raise DataError(*problems, *questions)
    if questions:
        raise ConfigError(*questions)
    return loaded


def _load(plan: Plan, name: str, tables: TableCache, findings: Findings) -> Cases | None:
    """None after a problem, or where the config must first answer a question."""
    aligned = align(plan, name, tables, findings)
    if aligned is None:
        return None
    selection = Selection.of(aligned.outcomes, plan.name_cases)
    findings.problems += level_problems(plan, name, aligned.findings)
    derived = None
    if not findings.problems:
        with collecting(findings.problems):
            derived = _derive(plan, aligned, selection, findings)
    for finding in _check_models(plan, aligned, selection.scored):
        if isinstance(finding, Problem):
            findings.problems.append(finding)
        else:
            findings.notices.append(finding)
    if findings.problems or derived is None:
        return None
    dataset = plan.datasets[name]
    if dataset.missing == "error" and aligned.holes is not None:
        findings.problems.append(holes_problem(aligned.holes, aligned.place))
    elif not findings.questions:
        is_whole = [not model.fallback for model in plan.models.values()]
        predictions = aligned.predictions if all(is_whole) else aligned.predictions[is_whole]
        findings.questions += copy_questions(name, dataset, aligned.outcomes, predictions, selection.scored)
    if findings.problems or findings.questions:
        return None
    cases = assemble(plan, aligned, derived, selection, findings.notices)
    return with_levels(cases, plan, aligned.outcomes, derived, selection.scored)


def _derive(plan: Plan, aligned: Aligned, selection: Selection, findings: Findings) -> Derived:
    """Leaves out the groups that MASE cannot scale, if the plan says so, and fills in the naive models."""
    dataset, observed = plan.datasets[aligned.dataset], observed_of(aligned.outcomes)
    derived = derive(observed, aligned.history, TimeSettings.of(plan, aligned.dataset))
    findings.notices += derived.notes
    if derived.mase_scale is not None and dataset.history and dataset.history.flat == "exclude":
        selection.exclude_flat(derived.mase_scale, observed.series)
    place = fill(dataset.history.path, aligned.dataset) if dataset.history else ""
    for (name, model), row in zip(plan.models.items(), aligned.predictions, strict=True):
        if model.naive is None:
            continue
        if model.naive not in derived.naive:
            message = f"the seasonal naive model {name!r} needs each case's time"
            findings.questions.append(Problem(message, f"dataset {aligned.dataset!r}", "Add `time: COLUMN`."))
            continue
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


def _check_models(plan: Plan, aligned: Aligned, scored: Flags) -> Iterator[Problem | Note]:
    dataset, outcomes = plan.datasets[aligned.dataset], aligned.outcomes
    for (name, model), row in zip(plan.models.items(), aligned.predictions, strict=True):
        found = aligned.findings[name]
        told: list[Problem | Note] = [*found.problems]
        if later := found.not_yet_due:
            message = (
                f"{name} has {count(later, 'forecast')} for after the last outcome, not yet due and so not scored."
            )
            told.append(Note("not_yet_due", message, name, later))
        if elsewhere := found.extra - found.not_yet_due - (len(found.holes.rows) if found.holes else 0):
            message = f"{name} has predictions for {count(elsewhere, 'id')} without an outcome. They were not scored."
            told.append(Note("extra_ids", message, name, elsewhere))
        if found.unpredicted:
            told += found.unpredicted.judge(dataset, outcomes, scored)
        yield from told
        if found.place and not any(isinstance(finding, Problem) for finding in told):
            usable = scored & ~np.isnan(row)
            cases = None if usable.all() else np.flatnonzero(usable)
            actual, predicted = at_rows(outcomes.actual, cases), at_rows(row, cases)
            finding = unit_finding(name, model, actual, predicted, bool(dataset.transform), found.place)
            if finding and _stands(finding, found.distribution, actual, predicted):
                yield finding


def _stands(finding: Problem | Note, distribution: Distribution | None, actual: Floats, centre: Floats) -> bool:
    """Without a point forecast the check saw only a stand-in, whose mere bias says nothing of the model."""
    if distribution is None or distribution.has_point:
        return True
    level = distribution.centre_level
    return isinstance(finding, Problem) and (level == 0.5 or not is_plausible_quantile(actual, centre, level))
