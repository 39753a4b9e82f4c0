"""All the words of page one, which the terminal and the summary repeat."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from evalreport.report.view import Report
from evalreport.report.words.answer import Answer
from evalreport.report.words.catch import Bearing, Catch, compete
from evalreport.report.words.catches import model_catches, single_cases
from evalreport.report.words.cautions import cautions, dataset_cautions
from evalreport.report.words.guardrails import guardrail_catches, what_stopped_it
from evalreport.report.words.headline import headline, question
from evalreport.report.words.questions import questions
from evalreport.report.words.verdict import VerdictWords
from evalreport.support.phrases import count

_WORDS = 190  # and the pointer to the rest
FURTHER_TITLE = "Limits and sign-off"  # as the contents list it


@dataclass(frozen=True)
class Front:
    question: str
    headline: str  # what to do
    paragraphs: list[str]  # how large the difference is, and how sure
    catches: list[Catch]  # what could change the reader's mind
    further: list[Catch]  # those that found no room, for the body
    questions: list[Answer]

    @classmethod
    def of(cls, report: Report) -> "Front":
        decision = VerdictWords(report, report.verdict, report.main)
        found = [*guardrail_catches(decision), *cautions(decision), *_in_datasets(decision)]
        answer = headline(decision, _use(report, found))
        guardrail = what_stopped_it(decision) if decision.is_stopped else ""
        paragraphs, answers = list(filter(None, decision.explanation(answer, guardrail))), questions(report)
        said = [answer, *paragraphs, *(f"{asked.question} {asked.short} {asked.text}" for asked in answers)]
        catches, further = compete(found, _WORDS - len(" ".join(said).split()))
        return cls(question(report), answer, paragraphs, catches, further, answers)

    @property
    def pointer(self) -> str:
        """To the catches that found no room."""
        if not (left := [catch for catch in self.further if catch.bearing > Bearing.BACKGROUND]):
            return ""
        kind = "more caution" if left[0].bearing >= Bearing.WEIGHS else "minor caution"
        return f"See “{FURTHER_TITLE}” in the report for {count(len(left), kind)}."


def _in_datasets(decision: VerdictWords) -> Iterator[Catch]:
    """Across datasets each kind of catch is told once, for the first dataset that has it."""
    kinds: dict[str, list[tuple[str, Catch]]] = {}
    for dataset in decision.report.deciding:
        catches = [*model_catches(decision, dataset), *dataset_cautions(decision, dataset)]
        if any(catch.code == "level_bias" for catch in catches):
            catches = [catch for catch in catches if catch.code != "bias"]
        if decision.dataset:
            yield from catches
            return
        for catch in catches:
            kinds.setdefault(catch.code, []).append((dataset.name, catch))
    for found in kinds.values():
        name, catch = max(found, key=lambda pair: pair[1].bearing)
        others = len({dataset for dataset, _ in found}) - 1
        more = f" There is a like finding in {count(others, 'other dataset')}." if others else ""
        yield replace(catch, text=f"Dataset {name}: {catch.text}{more}")


def _use(report: Report, catches: list[Catch]) -> str:
    """A recommendation names its level where that is declared, or where it fails at another."""
    dataset = report.deciding[0]
    if dataset.sums:
        return f" for forecasts {dataset.added_up}"
    fails_elsewhere = any(catch.code in ("level", "level_bias") for catch in catches)
    return f" for {single_cases(dataset)}" if fails_elsewhere else ""
