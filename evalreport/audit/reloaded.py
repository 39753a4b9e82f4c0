"""Sets today's data and scores beside those of a recorded run, which may have used an older method."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from evalreport.audit.claim import Claim
from evalreport.audit.differences import RECOMPUTED, UNEDITED, differences, refuse
from evalreport.audit.entries import Inputs, Run
from evalreport.audit.scored import Scored
from evalreport.errors import Problem
from evalreport.plan.model import Plan
from evalreport.results.evaluation import METHOD, Comparison, ResultsFile
from evalreport.results.verdict import VerdictSummary

if TYPE_CHECKING:
    from evalreport.cases.model import Cases


@dataclass(frozen=True)
class Reloaded:
    """Today's data, beside the run that it should be the inputs of."""

    run: Run
    plan: Plan  # as that run spelled it
    cases: Sequence["Cases"]
    inputs: dict[str, Inputs]

    def pairs(self) -> list[tuple[Scored, Scored]]:
        """Each dataset then and now."""
        today = self.run.model_copy(update={"inputs": self.inputs, "method": METHOD})
        return [(Scored(self.run, name), Scored(today, name)) for name in self.inputs]


def changed_inputs(today: Reloaded) -> Iterator[Problem]:
    for then, now in today.pairs():
        changes = then.changes_from(now)
        if changes.outcomes:
            parts = ["cases or outcomes"]
        elif _ids_differ(then.inputs, now.inputs):
            parts = ["ids"]
        elif then.inputs.excluded != now.inputs.excluded:
            parts = ["cases left out"]
        else:
            parts = changes.columns + [f"predictions of {model!r}" for model in changes.models]
        for part in parts:
            yield Problem(f"the {part} differ from what the run of {then.run.time} scored", f"dataset {then.name!r}")


def _ids_differ(then: Inputs, now: Inputs) -> bool:
    """Format 1 has only the SHA-256 of the ids, which cases in several parts lack."""
    if then.ids and now.ids and not then.ids.by_id and not now.ids.sha256:
        return False
    return bool(then.ids) and not then.has_ids_of(now)


def same_inputs(today: Reloaded) -> str:
    def exactly(inputs: Inputs) -> list[str | None]:
        return [inputs.outcomes.sha256, *(inputs.predictions[model].sha256 for model in today.plan.models)]

    line, pairs = f"Inputs: the values that the run of {today.run.time} scored", today.pairs()
    if any(then.differences_from(now) for then, now in pairs):
        return f"Inputs: the very files that the run of {today.run.time} read. Today's method derives other values."
    if any(None in exactly(one.inputs) for pair in pairs for one in pair):
        if all(_read_alike(then.inputs, now.inputs) for then, now in pairs):
            return f"{line}, from the very same files."
        return f"{line}, from other files. For data that a cluster divided, that rests on checksums and not on SHA-256."
    if any(exactly(then.inputs) != exactly(now.inputs) for then, now in pairs):
        return f"{line}, in another order. With no ids, that rests on checksums and not on SHA-256."
    return f"{line}."


def _read_alike(then: Inputs, now: Inputs) -> bool:
    return then.files == now.files and all(file.sha256 for file in now.files)


def check_scores(claim: Claim | None, today: Reloaded, comparison: Comparison) -> str:
    """Their values alone: intervals, and whether a score counts as defined, go with the method."""
    if claim is None:
        return "Scores: not compared, since the ledger holds none. To check a report, add --results FILE."
    recorded, compared, explained = ResultsFile(claim.results).evaluation.datasets, 0, 0
    for then, now in today.pairs():
        found: list[str] = []
        for model, scores in recorded[then.name].scores.items():
            for metric, score in scores.items():
                again = comparison.datasets[then.name].scores[model].get(metric)
                if again and None not in (score.value, again.value):
                    key = f"datasets.{then.name}.scores.{model}.{metric}.value"
                    found += differences(score.value, again.value, RECOMPUTED, UNEDITED, key)
                    compared += 1
        if then.differences_from(now):
            explained += len(found)
        else:
            refuse(found, str(claim.path))
    if explained:
        return f"Scores: recomputed. Of {compared:,} values, {explained:,} differ, so those are not confirmed."
    return f"Scores: recomputed, and all {compared:,} values agree to within rounding."


def decision_today(run: Run, comparison: Comparison) -> str:
    def decided(verdict: VerdictSummary) -> dict[str, object]:
        return {
            "status": verdict.status,
            "leader": sorted([verdict.leader, *verdict.tied]),
            "qualified models": sorted(verdict.qualified),
            "choice": verdict.choice,
            "action": verdict.action,
        }

    then, now = decided(run.verdict), decided(comparison.decision)
    if differing := [part for part in then if then[part] != now[part]]:
        return f"reaches another decision, which differs in its {', '.join(differing)}. Run again to see it"
    return "reaches the same decision"


def other_method(run: Run, outcome: str) -> str:
    return (
        f"Method: the run used method {run.method}, whose intervals and verdict cannot be recomputed. "
        f"Today's method, {METHOD}, {outcome.rstrip('.')}."
    )
