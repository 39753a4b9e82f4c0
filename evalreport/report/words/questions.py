"""Page one's questions after the answer, and its cautions."""

from evalreport.metrics.catalogue import METRICS
from evalreport.metrics.of_points import COST
from evalreport.report.view import DatasetView, Report, known
from evalreport.report.words import findings
from evalreport.report.words.answer import Answer
from evalreport.report.words.certainty import scope
from evalreport.report.words.digits import money, rough
from evalreport.report.words.registration import fixed_in_advance
from evalreport.results.evaluation import Notice
from evalreport.support.phrases import agree, count, sentences, shorten

_MOST_CAUTIONS = 4
# These matter whichever model they concern; any other notice only if it concerns the leader or the choice.
_ALWAYS_ON_PAGE_ONE = ("equals_outcomes", "mostly_zeros", "ids_differ", "looks_scaled")
_NEVER_ON_PAGE_ONE = ("extra_ids",)


def questions(report: Report) -> list[Answer]:
    several = report.verdict.status != "single_model"
    return [*([another_metric(report)] if several else []), fixed_in_advance(report.results), fairness(report)]


def another_metric(report: Report) -> Answer:
    dataset, primary = report.main, report.metric.key
    leaders = report.leaders
    dissent = findings.dissenting(leaders, primary)
    if not dissent:
        text = findings.agreement(report, leaders, " that can rank these models") + "."
    else:
        first, *others = dissent
        metric, ahead = report.metrics[first], leaders[first]
        across = f"If {metric.words.stance} ({metric.term}), {report.names(ahead)} {agree(ahead, 'leads', 'lead')}."
        also = f"{findings.change(report.verdict, 'also ')} under {findings.labels(others, 3)}." if others else ""
        text = sentences(findings.under_metric(dataset, first) if dataset else across, also)
    rest = _narrow_lead(dataset) if dataset else without_a_dataset(report)
    return Answer("Would another metric choose differently?", "Yes." if dissent else "No.", sentences(text, rest))


def _narrow_lead(dataset: DatasetView) -> str:
    """Equal models are about √n cases apart, so a far larger count would only alarm."""
    cases = dataset.sensitivity.cases_to_flip
    if cases is None or cases > 1.5 * dataset.cases**0.5 or dataset.verdict.tied:
        return ""
    return findings.flip(dataset, f"Under {dataset.report.metric.term} itself, removing")


def without_a_dataset(report: Report) -> str:
    leader, without = report.verdict.leader, report.across.without
    changes = [(name, sorted(rest.leaders)) for name, rest in without.items() if leader not in rest.leaders]
    if not changes:
        return f"{report.name(leader)} still leads with any one dataset left out."
    name, ahead = changes[0]
    more = f" Leaving out {count(len(changes) - 1, 'other dataset')} changes the lead too." if changes[1:] else ""
    return (
        f"The choice of datasets matters: without {report.datasets[name].name}, {report.names(ahead)} would lead.{more}"
    )


def fairness(report: Report) -> Answer:
    datasets, models = report.deciding, len(report.verdict.ranking)
    cases = sum(dataset.cases for dataset in datasets)
    excluded = sum(dataset.result.excluded for dataset in datasets)
    who = "The model was" if models == 1 else "Both models were" if models == 2 else f"All {models} models were"
    same = "the same " if models > 1 else ""
    which = (
        (f"{same}{cases:,} cases" if cases > 1 else f"{same or 'one '}case")
        if report.main
        else f"{same}cases in each dataset, {cases:,} in all"
    )
    adjusted = [note.message for dataset in datasets for note in dataset.result.adjustments if note.code != "naive"]
    adjustments = (
        adjusted[0] if len(adjusted) == 1 else adjusted and f"The config declares {len(adjusted)} adjustments."
    )
    weighting = _weighting(report.main) if report.main else ""
    question = "Was the comparison fair?" if models > 1 else "Was every case scored?"
    if not excluded:
        filtered = any(dataset.result.declared.where for dataset in datasets)
        beyond = ", beyond the declared filter," if filtered else ""
        text = f"{who} scored on {which}, and{beyond} none was left out."
        return Answer(question, "Yes.", sentences(text, weighting, adjustments or ""))
    text = f"{who} scored on {which}."
    # A note gives its count and cause, and after a colon some ids, for which page one has no room.
    notes = [note.message.partition(": ")[0] for dataset in datasets for note in dataset.result.exclusions]
    why = report.shortened(sentences(*(f"{note.rstrip('.')}." for note in notes)))
    if report.main is None or not 0 < len(why) < 260:
        why = f"{count(excluded, 'other case')} {agree(excluded, 'was', 'were')} left out."
    harder = next(filter(None, map(difficulty, datasets)), "")
    short = "Only on the cases kept." if models > 1 else "No."
    return Answer(question, short, sentences(text, why, harder, weighting, adjustments or ""))


def _weighting(dataset: DatasetView) -> str:
    declared, effective = dataset.result.declared, dataset.result.design.effective_cases
    weights = [f"cases are weighted by {shorten(declared.weight, 30)}"] if declared.weight else []
    if declared.average == "per_group":
        weights.append(f"each of the {dataset.groups} counts the same")
    uneven = f", so the data counts as about {rough(effective)} cases" if effective < dataset.cases / 2 else ""
    return f"In every average, {' and '.join(weights)}{uneven}." if weights else ""


def difficulty(dataset: DatasetView) -> str:
    """Whether the excluded cases were harder, judged by the models that did predict them."""
    report, found = dataset.report, dataset.result.excluded_difficulty
    if not found:
        return ""
    models = [model for model in dataset.ranking if model in found]
    if hardest := [model for model in models if found[model].holds_hardest]:
        what = "The excluded case was" if dataset.result.excluded == 1 else "The excluded cases include"
        return f"{what} the hardest for {report.names(hardest)}."
    model = models[0]
    there, here = known(found[model].mae_excluded), known(found[model].mae_scored)
    kind = "harder than" if there > 1.1 * here else "easier than" if there < here / 1.1 else "about as hard as"
    return (
        f"For {report.name(model)} the excluded cases were {kind} the rest: it missed them by "
        f"{dataset.amount(there)} on average, against {dataset.amount(here)}."
    )


def saving(report: Report, model: str) -> str:
    """What a model would save over the baseline, if it is chosen or if a year's money is what decides."""
    dataset = report.main
    if dataset is None or not dataset.result.costs or model not in dataset.result.costs.savings:
        return ""
    at_stake = "prices" in report.metric.needs and report.costs.cases_per_year
    return saving_of(dataset, model) if at_stake or report.verdict.action == "adopt" else ""


def saving_of(dataset: DatasetView, model: str) -> str:
    report, saved = dataset.report, known(dataset.result.costs).savings[model]
    amounts, per = (saved.per_year, "a year") if saved.per_year else (saved.per_case, "per case")
    name, baseline, value = report.name(model), report.name(known(report.baseline)), known(amounts.value)
    opening = f"At the declared prices, the errors of {name} cost"
    if value == 0:
        return f"{opening} the same as those of {baseline}."
    size = dataset.with_unit(money(abs(value)), COST)
    if amounts.low is None or amounts.high is None:
        doubt = "on these cases, with no interval"
    else:
        low, high = (amounts.low, amounts.high) if value > 0 else (-amounts.high, -amounts.low)
        doubt = f"{report.confidence} interval: {money(low, toward=-1)} to {money(high, toward=1)}"
    direction = "less" if value > 0 else "more"
    return f"{opening} {size} {per} {direction} than those of {baseline} ({doubt})."


def cautions(report: Report) -> list[str]:
    """Whatever else should change a reader's mind."""
    found = [objection(report)] if report.results.metric_choice.objection else []
    found += _other_choice(report)
    found += filter(None, [findings.perfect_scores(report)])
    found += filter(None, [findings.segment_reversal(report.main)] if report.main else [])
    for dataset in report.deciding:
        said = [notice.message for notice in dataset.notices if _concerns_the_verdict(report, notice)]
        said += [limit.message for limit in dataset.result.limits]
        if report.main is None:
            said = [f"In {dataset.name}: {text}" for text in (*said, scope(dataset)) if text]
        found += map(report.shortened, said)
    if len(found) > _MOST_CAUTIONS:
        rest = count(len(found) - _MOST_CAUTIONS + 1, "more caution")
        return [*found[: _MOST_CAUTIONS - 1], f"The sections on the cases and on the limits give {rest}."]
    return found


def _other_choice(report: Report) -> list[str]:
    """Where the metric was changed after results were seen, and that changed the choice."""
    for earlier in report.results.registration.earlier_verdicts:
        if (before := earlier.decision) and before.qualified[:1] != report.verdict.qualified[:1]:
            chosen = [report.shortened(model) for model in before.qualified[:1]]
            outcome = f"{chosen[0] if chosen else 'no model'} would have been chosen"
            outcome += " over the baseline" if before.action else ""
            return [f"Judged as it was earlier, by {METRICS[earlier.primary_metric].term}, {outcome}."]
    return []


def objection(report: Report) -> str:
    choice = report.results.metric_choice
    label, ahead = METRICS[choice.suggested[0]].term, sorted(choice.would_lead or [])
    if report.verdict.status == "single_model":
        return str(choice.objection)
    if not ahead:
        outcome = "That metric is undefined on this data."
    elif ahead == [report.verdict.leader]:
        outcome = f"Judged by {label}, {report.names(ahead)} would lead too."
    else:
        outcome = f"Judged by {label}, {report.names(ahead)} would {agree(ahead, 'lead instead', 'share the lead')}."
    return sentences(choice.objection, outcome, "The declared metric still decides.")


def _concerns_the_verdict(report: Report, notice: Notice) -> bool:
    decisive = (None, report.verdict.leader, report.verdict.choice, *report.verdict.tied)
    if notice.code == "worse_than_mean" and notice.model == report.baseline != report.verdict.leader:
        return report.verdict.action == "keep" and not report.baseline_is_naive
    return notice.code in _ALWAYS_ON_PAGE_ONE or (notice.model in decisive and notice.code not in _NEVER_ON_PAGE_ONE)
