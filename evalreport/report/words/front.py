"""All the words of page one, which the terminal and the summary repeat."""

from dataclasses import dataclass

from evalreport.report.view import Report
from evalreport.report.words.answer import Answer
from evalreport.report.words.headline import headline, question
from evalreport.report.words.questions import cautions, questions, saving
from evalreport.report.words.verdict import VerdictWords


@dataclass(frozen=True)
class Front:
    question: str
    headline: str
    paragraphs: list[str]
    questions: list[Answer]
    cautions: list[str]

    @classmethod
    def of(cls, report: Report) -> "Front":
        decision = VerdictWords(report, report.verdict, report.main)
        result, sureness = decision.explanation()
        paragraphs = list(filter(None, (result, sureness, saving(report, decision.subject))))
        return cls(question(report), headline(decision), paragraphs, questions(report), cautions(report))
