"""What would change the decision: another metric, other prices, or a few cases."""

from evalreport.report.layout.blocks import Block, Cell, Chapter, Header, NumberHeader, TableBlock, bullets, paragraph
from evalreport.report.sections import point_errors
from evalreport.report.sections.parts import foremost, left_out, model_cell, scores_ranges, where
from evalreport.report.view import DatasetView, Report, known
from evalreport.report.words.metrics import supposing
from evalreport.report.words.other_metrics import rule_carries_over
from evalreport.results.sensitivity import Choice
from evalreport.support.phrases import agree, capital, count, listing, marked, sentences, shorten

_TOPIC = "What other metrics say"
_FRAGILE = 0.25  # times the root of the number of cases, which is about how far apart equal models are


def section(report: Report) -> Chapter | None:
    if len(report.verdict.ranking) == 1:
        return None
    leaders, dataset = _by_family(report), report.main
    dissent = [key for key, ahead in leaders.items() if report.verdict.leader not in ahead]
    if dataset is None:
        return Chapter(_TOPIC, _finding(report, leaders, dissent), _across(report, leaders, dissent))
    as_given = dataset.at(None)
    blocks = [
        *paragraph(*_decided_otherwise(report, list(leaders)), _first_dissent(dataset, dissent)),
        *_ranks(dataset, list(leaders)),
    ]
    lines, changes = [_by_cases(as_given)], []
    if (point := as_given.point) and not scores_ranges(dataset):
        changes = point_errors.changes(as_given, point)
        lines = [*point_errors.in_a_line(as_given, point), *lines]
    if dataset.level:
        lines = [f"With nothing added up: {line}" for line in lines if line]
    return Chapter(_TOPIC, _finding(report, leaders, dissent), [*blocks, *bullets(list(filter(None, lines))), *changes])


def _by_family(report: Report) -> dict[str, list[str]]:
    """The leaders under one metric of each family that always ranks alike, the primary one first."""
    firsts: dict[str, str] = {}
    for key in (report.metric.key, *report.leaders):
        firsts.setdefault(report.metrics[key].family, key)
    return {key: report.leaders[key] for key in firsts.values() if key in report.leaders}


def _choices(report: Report) -> dict[str, Choice]:
    """What the same rule decides under each family of metrics, where the rule has a meaning under them."""
    return report.main.sensitivity.choices if report.main and rule_carries_over(report) else {}


def _other_choices(report: Report, keys: list[str]) -> list[str]:
    choices = {key: _choices(report).get(report.metrics[key].family) for key in keys}
    return [key for key, other in choices.items() if other and other.choice != report.verdict.choice]


def _finding(report: Report, leaders: dict[str, list[str]], dissent: list[str]) -> str:
    leader, others = report.name(report.verdict.leader), len(leaders) - 1
    if not others:
        return "No other metric can rank these models"

    def tally(keys: list[str]) -> str:
        if len(keys) == others:
            return "every other metric"
        return report.metrics[keys[0]].term if len(keys) == 1 else f"{len(keys)} of the {others} other metrics"

    if differing := _other_choices(report, list(leaders)):
        return f"The same rule would decide otherwise under {tally(differing)}"
    if report.verdict.tied:
        breaking = [key for key, ahead in leaders.items() if not set(leaders[report.metric.key]) <= set(ahead)]
        return f"The tie is broken under {tally(breaking)}" if breaking else "No metric breaks the tie"
    if not dissent:
        but = ", but it fails a guardrail" if report.breaks_guardrail(report.verdict.leader) else ""
        return f"No model is ahead of {leader} under any of the {len(leaders)} metrics{but}"
    stands = ", but the decision stands" if _choices(report) else ""
    return f"Another model has the best score under {tally(dissent)}{stands}"


def _decided_otherwise(report: Report, keys: list[str]) -> list[str]:
    """A decision can change where the ranks do not, since the intervals differ."""
    by_outcome: dict[str, list[str]] = {}
    for key in _other_choices(report, keys):
        metric = report.metrics[key]
        qualified = _choices(report)[metric.family].qualified
        outcome = f"{report.name(qualified[0])} would be chosen" if qualified else "no model would qualify"
        by_outcome.setdefault(outcome, []).append(metric.term)
    return [f"Under {listing(terms, 12)}, {outcome}." for outcome, terms in by_outcome.items()]


def _first_dissent(dataset: DatasetView, dissent: list[str]) -> str:
    if not dissent:
        return ""
    report, metric, ahead = dataset.report, dataset.metrics[dissent[0]], dataset.leaders[dissent[0]]
    return (
        f"{supposing(dataset, metric)}, {report.names(ahead)} {agree(ahead, 'leads', 'lead')}, "
        f"with {dataset.score(ahead[0], metric)} against {dataset.score(dataset.leader, metric)} for "
        f"{report.name(dataset.leader)}."
    )


def _ranks(dataset: DatasetView, keys: list[str]) -> list[Block]:
    """Metrics that rank these models alike, and decide alike, share a column."""
    report, ranks, choices = dataset.report, dataset.sensitivity.ranks, _choices(dataset.report)
    wanted = {*foremost(report, dataset.verdict, 6), *(dataset.leaders[key][0] for key in keys)}
    wanted |= {choice.qualified[0] for choice in choices.values() if choice.qualified}
    models = [model for model in dataset.ranking if model in wanted]
    columns: dict[tuple[tuple[int, ...], tuple[str, ...]], list[str]] = {}
    for key in keys:
        choice = dataset.verdict if key == dataset.metric.key else choices.get(dataset.metrics[key].family)
        starred = tuple(choice.qualified[:1]) if choices and choice else ()
        columns.setdefault((tuple(ranks[key][model] for model in models), starred), []).append(key)
    if len(columns) == 1:
        alike = listing((dataset.metrics[key].term for key in keys), 12)
        return paragraph(f"{capital(alike)} put the models in the same order.") if keys[1:] else []
    headers = [Header("Model")]
    for first, *others in columns.values():
        headers.append(
            NumberHeader(dataset.metrics[first].label, ", ".join(dataset.metrics[key].term for key in others))
        )
    rows = []
    for place, model in enumerate(models):
        row = [model_cell(report, model)]
        for order, starred in columns:
            row.append(Cell(f"* {order[place]}" if model in starred else str(order[place]), strong=order[place] == 1))
        rows.append(row)
    has_stars = any(starred for _, starred in columns)
    note = sentences(
        "Metrics that agree share a column.",
        "* marks the model that the same rule would choose; with no star, none would qualify." if has_stars else "",
        "A model can rank first and not qualify."
        if any(_passes_over_first(models, *column) for column in columns)
        else "",
        f"Only {dataset.metric.term} decides.",
        left_out(models, dataset.verdict),
    )
    return [TableBlock(f"Each model's rank under each metric{where(dataset)}", headers, rows, note)]


def _passes_over_first(models: list[str], order: tuple[int, ...], starred: tuple[str, ...]) -> bool:
    return any(order[models.index(model)] > 1 for model in starred if model in models)


def _across(report: Report, leaders: dict[str, list[str]], dissent: list[str]) -> list[Block]:
    by_leader: dict[str, list[str]] = {}
    for key, ahead in leaders.items():
        by_leader.setdefault(report.names(ahead, 2), []).append(report.metrics[key].term)
    said = [f"{names} under {listing(terms, 12)}" for names, terms in by_leader.items()]
    stance = (
        f"{report.metrics[dissent[0]].label} is the choice if {report.metrics[dissent[0]].words.stance}."
        if dissent
        else ""
    )
    return paragraph(f"Averaged over the datasets, the best is {'; '.join(said)}.", stance)


def _by_cases(dataset: DatasetView) -> str:
    report, cases, leader = dataset.report, dataset.sensitivity.cases_to_flip, dataset.report.name(dataset.leader)
    if not dataset.metric.is_additive or dataset.verdict.tied:
        return ""
    if cases is None:
        return f"No rival does better than {leader} on any single case."
    flip = known(dataset.sensitivity.flip)
    removal = f"{count(cases, 'case')} out of {dataset.cases:,}"
    if cases > _FRAGILE * dataset.cases**0.5:
        return f"To put another model ahead of {leader}, {removal} would have to be picked out and removed."
    first = [marked(shorten(case, 60)) for case in flip.first_cases]
    which = agree(first, "That case is", "They are" if len(first) == cases else "The first are")
    return sentences(
        f"The lead rests on few cases: removing {removal} would put {report.name(flip.rival)} ahead of {leader}.",
        f"{which} {listing(first, 5)}." if first else "",
    )
