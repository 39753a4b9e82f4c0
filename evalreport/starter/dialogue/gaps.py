"""What becomes of cases that a model or the outcomes lack. It changes the comparison, so it is never a guess."""

from evalreport.cases.model import Cases
from evalreport.errors import ConfigError, DataError, Problem
from evalreport.plan.rules import nearest
from evalreport.starter.dialogue.asking import choose, listed, settle, undecided
from evalreport.starter.draft import AS_GIVEN, Draft
from evalreport.support.phrases import count
from evalreport.tables.wording import listing, quoted

_ABSENT, _COMMON, _FALLBACK, _MEND = "--absent zero", "--missing common", "--fallback MODEL", "--missing error"
_ANSWERS = {
    _ABSENT: "Count an outcome that has no row as 0",
    _COMMON: "Score only the cases that all have",
    _FALLBACK: "Fill the gaps from another model, such as the baseline",
    _MEND: "List the gaps and mend the files",
}


def settle_gaps(draft: Draft, common: Cases, faults: DataError) -> bool:
    """False if the files are to be mended."""
    complete = [model for model, own in common.coverage.items() if not own.missing and not own.filled]
    holes = [problem for problem in faults.problems if "absent: zero" in problem.remedy]
    if holes:
        question = f"In {holes[0].where or 'the files'}, {holes[0].message}."
        options = [_ABSENT, _COMMON, _MEND]
    else:
        question = f"{count(common.excluded, 'case')} cannot be scored for every model. {_gaps(common)}"
        options = [_COMMON, _FALLBACK, _MEND] if complete and _lacking(common) else [_COMMON, _MEND]
    position = choose(question, [_ANSWERS[option] for option in options])
    if position is None:
        choices = [f"{option} to {_ANSWERS[option][0].lower()}{_ANSWERS[option][1:]}" for option in options]
        fallbacks = f" The models that have every case are {listed(complete)}." if _FALLBACK in options else ""
        raise undecided(question, f"Give {', or '.join(choices)}.{fallbacks}")
    if options[position] == _ABSENT:
        draft.set("absent", "zero", AS_GIVEN)
    elif options[position] == _COMMON:
        score_only_common(draft)
    elif options[position] == _FALLBACK:
        fill_gaps(draft, common, settle("Which model shall fill them?", complete, "--fallback"))
    return options[position] != _MEND


def score_only_common(draft: Draft) -> None:
    draft.set("missing", "common", f"{AS_GIVEN}: only the cases that the outcomes and every model have")


def require_model(draft: Draft, fallback: str) -> None:
    if fallback not in draft.models:
        raise ConfigError(Problem(f"there is no model {fallback!r}", "--fallback", nearest(fallback, draft.models)))


def fill_gaps(draft: Draft, common: Cases, fallback: str) -> None:
    for model in _lacking(common):
        if model != fallback:
            draft.models[model]["fallback"] = fallback
            draft.remarks.append(f"Where {quoted(model)} has no forecast, it gets that of {quoted(fallback)}.")


def _lacking(cases: Cases) -> list[str]:
    return [model for model, own in cases.coverage.items() if own.missing]


def _gaps(cases: Cases) -> str:
    lacking = [f"{quoted(model)} lacks {cases.coverage[model].missing:,}" for model in _lacking(cases)]
    return f"{listing(lacking, len(lacking))}." if lacking else "Their outcomes are blank."
