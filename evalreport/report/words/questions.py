"""Page one's three checks: another metric, the registration, and the cases."""

from evalreport.report.view import DatasetView, Report, known
from evalreport.report.view.names import column_name
from evalreport.report.words.answer import Answer
from evalreport.report.words.digits import opening, rough
from evalreport.report.words.metrics import supposing
from evalreport.report.words.other_metrics import another_metric
from evalreport.report.words.registration import fixed_in_advance
from evalreport.support.phrases import agree, count, listing, sentences

_LEFT_OUT = {
    "missing_outcome": "no outcome",
    "absent_outcome": "no outcome",
    "not_yet_due": "not yet due",
    "missing_prediction": "a missing prediction",
    "zero_weight": "a weight of 0",
    "flat_history": "a flat or short history",
}
_LONGEST_ADJUSTMENT = 120
_HARDER = 1.1  # times the usual miss


def questions(report: Report) -> list[Answer]:
    return list(filter(None, [another_metric(report), fixed_in_advance(report.results), same_cases(report)]))


def without_a_dataset(report: Report) -> str:
    leader, without = report.verdict.leader, report.across.without
    changes = [(name, sorted(rest.leaders)) for name, rest in without.items() if leader not in rest.leaders]
    if not changes:
        return f"{report.name(leader)} still leads with any one dataset left out."
    name, ahead = changes[0]
    if len(rest := [one for one in report.deciding if one.key != name]) == 1:
        return f"On the dataset {rest[0].name} alone, {report.names(ahead)} would lead."
    more = f" Leaving out {count(len(changes) - 1, 'other dataset')} changes the lead too." if changes[1:] else ""
    return f"Without the dataset {report.datasets[name].name}, {report.names(ahead)} would lead.{more}"


def same_cases(report: Report) -> Answer:
    datasets, is_alone = [dataset.at(None) for dataset in report.deciding], len(report.verdict.ranking) == 1
    filtered = " that the declared filter keeps" if any(dataset.result.declared.where for dataset in datasets) else ""
    cases, left_out, filled = sum(dataset.cases for dataset in datasets), _left_out(datasets), _filled(report)
    every = "all " if cases > 2 and not left_out else "the "
    text = sentences(
        f"On {every}{count(cases, 'case')} in the data{filtered}."
        if not left_out
        else f"On {count(cases, 'case')}; {left_out}",
        next((difficulty(dataset) for dataset in datasets if _left_out_harder_cases(dataset)), ""),
        filled,
        _weighting(datasets[0]) if report.main else "",
        _adjustments(report),
    )
    if is_alone:
        return Answer("Was every case scored?", "No." if left_out else "Yes.", text)
    short = "Yes, on those kept." if left_out else "Yes, with gaps filled." if filled else "Yes."
    return Answer("Were all models scored on the same cases?", short, text)


def _left_out(datasets: list[DatasetView]) -> str:
    if not (excluded := sum(dataset.result.excluded for dataset in datasets)):
        return ""
    notes = [note for dataset in datasets for note in dataset.result.exclusions]
    causes = listing(dict.fromkeys(_LEFT_OUT.get(note.code, "another cause") for note in notes), last="or")
    report = datasets[0].report
    lacking = [
        model for model in report.verdict.ranking if any(dataset.result.coverage[model].missing for dataset in datasets)
    ]
    why = f" ({causes})"
    if lacking and causes == _LEFT_OUT["missing_prediction"]:
        why = f", as {report.names(lacking, 2, 'or')} did not predict {agree(excluded, 'it', 'them')}"
    return f"another {excluded:,} {agree(excluded, 'was', 'were')} left out{why}."


def _filled(report: Report) -> str:
    counts = {
        model: sum(dataset.result.coverage[model].filled for dataset in report.deciding)
        for model in report.verdict.ranking
    }
    if not (models := [model for model, number in counts.items() if number]):
        return ""
    first, *others = models
    fallback = report.name(known(report.results.models[first].fallback))
    also = f" So were some of {report.names(others, 2)}." if others else ""
    predictions = f"{opening(counts[first])} {agree(counts[first], 'prediction', 'predictions')}"
    filled = f"{predictions} of {report.name(first)} {agree(counts[first], 'was', 'were')}"
    return f"{filled} filled in from {fallback}.{also}"


def _adjustments(report: Report) -> str:
    declared = [note for dataset in report.deciding for note in dataset.result.adjustments]
    notes = [note.message for note in declared if note.code not in ("naive", "fallback") and note.cases != 0]
    if len(notes) == 1 and len(notes[0]) <= _LONGEST_ADJUSTMENT:
        return report.shortened(notes[0])
    return f"The config declares {count(len(notes), 'adjustment')}." if notes else ""


def _weighting(dataset: DatasetView) -> str:
    declared, effective = dataset.result.declared, dataset.result.design.effective_cases
    weights = [f"cases are weighted by {column_name(declared.weight)}"] if declared.weight else []
    if declared.average == "per_group":
        weights.append(f"all {dataset.groups} count alike")
    uneven = f", so the data counts as about {rough(effective)} cases" if effective < dataset.cases / 2 else ""
    return f"In every average, {' and '.join(weights)}{uneven}." if weights else ""


def _left_out_harder_cases(dataset: DatasetView) -> bool:
    found = (dataset.result.excluded_difficulty or {}).values()
    return any(own.holds_hardest or known(own.mae_excluded) > _HARDER * known(own.mae_scored) for own in found)


def difficulty(dataset: DatasetView) -> str:
    """Whether the excluded cases were harder, judged by the models that did predict them."""
    report, found = dataset.report, dataset.result.excluded_difficulty
    if not found:
        return ""
    models = [model for model in dataset.ranking if model in found]
    if hardest := [model for model in models if found[model].holds_hardest]:
        what = "The excluded case was" if dataset.result.excluded == 1 else "The excluded cases include"
        return f"{what} the hardest for {report.names(hardest)}."
    misses = {model: (known(found[model].mae_excluded), known(found[model].mae_scored)) for model in models}
    model = next((model for model, (there, here) in misses.items() if there > _HARDER * here), models[0])
    there, here = misses[model]
    kind = "harder than" if there > _HARDER * here else "easier than" if there < here / _HARDER else "about as hard as"
    return (
        f"For {report.name(model)} the excluded cases were {kind} the rest: it missed them by "
        f"{dataset.amount(there)} on average, against {dataset.amount(here)}."
    )


def objection(report: Report) -> str:
    choice = report.results.metric_choice
    by_it, ahead = supposing(None, report.metrics[choice.suggested[0]]), sorted(choice.would_lead or [])
    if report.verdict.status == "single_model":
        return str(choice.objection)
    if not ahead:
        outcome = "That metric is undefined on this data."
    elif ahead == [report.verdict.leader]:
        outcome = f"{by_it}, {report.names(ahead)} would lead too."
    else:
        outcome = f"{by_it}, {report.names(ahead)} would {agree(ahead, 'lead instead', 'share the lead')}."
    return sentences(choice.objection, outcome, "The declared metric still decides.")
