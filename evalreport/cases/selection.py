"""Which cases are scored, and the account of the rest."""

from collections.abc import Callable, Mapping

import numpy as np

from evalreport.cases.alignment.outcomes import Outcomes
from evalreport.cases.model import Note
from evalreport.errors import DataError, Problem
from evalreport.sample import Flags, Floats, Ints
from evalreport.support import overall
from evalreport.support.phrases import count
from evalreport.tables.table import Rows
from evalreport.tables.wording import listing


class Selection:
    """The cases still to be scored. Each of the others is counted under the first reason that applies to it."""

    def __init__(self, outcomes: Outcomes, name_cases: bool) -> None:
        self.outcomes, self.name_cases = outcomes, name_cases
        # A row of totals is already a problem, which would echo as every model's missing case.
        self.scored: Flags = np.ones(len(outcomes), bool) if outcomes.totals is None else ~outcomes.totals
        self.notes: list[Note] = []

    def exclude_unusable(self) -> None:
        outcomes = self.outcomes
        if outcomes.not_yet_due is not None:
            self.exclude("not_yet_due", outcomes.not_yet_due, "as not yet due, being after the last outcome")
        self.exclude("missing_outcome", np.isnan(outcomes.actual), "for want of an outcome")
        if outcomes.weight is not None:
            self.exclude("zero_weight", outcomes.weight == 0, "for a weight of 0")

    @property
    def kept(self) -> Rows:
        return None if self.scored.all() else np.flatnonzero(self.scored)

    def exclude(self, code: str, cases: Flags, reason: str) -> Flags:
        cases = cases & self.scored
        if number := overall.count(code, cases):
            self.scored = self.scored & ~cases
            self.account_for(code, number, reason, lambda: self.outcomes.examples_overall(code, cases, number))
        return cases

    def account_for(self, code: str, number: int, reason: str, examples: Callable[[], str]) -> None:
        message = f"{count(number, 'case')} {'was' if number == 1 else 'were'} left out {reason}"
        self.notes.append(Note(code, f"{message}: {examples()}." if self.name_cases else f"{message}.", cases=number))

    def exclude_flat(self, mase_scale: Floats, series: Ints) -> None:
        unscaled = ~(mase_scale > 0) & self.scored
        groups = count(overall.total("flat groups", len(np.unique(series[unscaled]))), "group")
        self.exclude("flat_history", unscaled, f"with {groups} whose history is flat or too short for MASE")

    def exclude_incomplete(self, lacking: Mapping[str, Flags], place: str) -> Flags:
        costs = {model: overall.count((model, "lacks"), cases & self.scored) for model, cases in lacking.items()}
        worst = sorted(filter(costs.__getitem__, costs), key=costs.__getitem__, reverse=True)
        culprits = listing((f"{model} lacks {costs[model]:,}" for model in worst), len(worst))
        incomplete = np.zeros(len(self.scored), bool)
        for cases in lacking.values():
            incomplete |= cases
        incomplete = self.exclude("missing_prediction", incomplete, f"for want of a prediction ({culprits})")
        overall.require_some("scored cases", self.scored.any())
        if not self.scored.any():
            if worst:
                message = f"`missing: common` leaves no case. Of {count(len(self.scored), 'case')}, {culprits}"
                raise DataError(
                    Problem(message, place, "Complete the predictions, or leave out the models that lack most.")
                )
            raise DataError(Problem("no case is left to score", place, " ".join(note.message for note in self.notes)))
        return incomplete
