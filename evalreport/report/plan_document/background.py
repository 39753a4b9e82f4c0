"""What the rule rests on: the metric and the costs, the models, and the data."""

from collections.abc import Iterator
from pathlib import PureWindowsPath

from evalreport.audit.standing import Standing
from evalreport.metrics.of_points import COST
from evalreport.plan.metric_choice import objection
from evalreport.plan.model import CostColumn, Dataset, Tier
from evalreport.plan.sources import conditions_of, fill
from evalreport.plan.values import Between
from evalreport.report.layout.blocks import Block, Bullets, Chapter, Text
from evalreport.report.plan_document.terms import Terms, named
from evalreport.report.words.digits import exact
from evalreport.support.phrases import capital, count, listing, sentences, shorten

_MOST_MODELS, _MOST_DATASETS = 8, 3
_COSTS = {
    "proportional": "A miss twice as large is twice as bad.",
    "disproportionate": "A miss twice as large is more than twice as bad.",
    "units": "Misses count in units.",
    "ratios": "Misses count as ratios.",
}


def metric(terms: Terms) -> Chapter:
    plan, chosen = terms.plan, terms.plan.metric
    words = chosen.words
    better = f"{'Higher' if chosen.higher_is_better else 'Lower'} is better."
    meaning = f"{chosen.label} is {words.meaning}."
    blocks: list[Block] = [Text(sentences(meaning, terms.setting(chosen), better, f"It rewards {words.rewards}."))]
    rationale = plan.decision.rationale
    blocks.append(Text(words.caution, "What it misses."))
    blocks.append(Text(f"“{rationale}”" if rationale else "None is given yet. Registering needs one.", "Our reason."))
    blocks.append(Text(sentences(*_costs(terms)) or "None are declared.", "Costs of error."))
    if objected := objection(plan):
        blocks.append(Text(objected, "Caution."))
    return Chapter("", f"Why {chosen.term} decides", blocks)


def _costs(terms: Terms) -> Iterator[str]:
    if (costs := terms.plan.costs) is None:
        return
    yield from (_COSTS[answer] for answer in (costs.large_errors, costs.measured_in) if answer)
    for rate, direction in ((costs.under, "low"), (costs.over, "high")):
        if rate is not None:
            yield f"Predicting too {direction} costs {_price(terms, rate)}."
    if costs.priced and terms.unit:
        yield f"Misses are measured in {terms.unit}."
    if costs.cases_per_year:
        yield f"A year has {exact(costs.cases_per_year)} cases."
    yield shorten(costs.notes or "", 400)


def _price(terms: Terms, rate: float | CostColumn | tuple[Tier, ...]) -> str:
    def tier(one: Tier) -> str:
        fee = f"plus a fee of {terms.amount(one.fee, COST)}" if one.fee else ""
        start = f"beyond {exact(one.beyond)}" if one.beyond else "at first"
        return sentences(f"{terms.amount(one.per_unit, COST)} a unit", fee, start)

    if isinstance(rate, CostColumn):
        return f"each case's own rate, from the column {named(rate.column)}"
    return ", then ".join(map(tier, rate)) if isinstance(rate, tuple) else f"{terms.amount(rate, COST)} a unit"


def models(terms: Terms) -> Chapter:
    plan, decision = terms.plan, terms.plan.decision
    heading = f"The {count(len(plan.models), 'model')}" if len(plan.models) > 1 else "The model"
    names = sorted(plan.models, key=lambda name: name not in (decision.baseline, decision.candidate))
    notes = {name: _about_model(terms, name) for name in names}
    described = [name for name in names if notes[name]][:_MOST_MODELS]
    items = [Text(notes[name], f"{terms.model(name)}.") for name in described]
    if rest := [terms.model(name) for name in names if name not in described]:
        items.append(Text(f"{listing(rest, 30)}.", "Also compared:" if described else ""))
    return Chapter("", heading, [Bullets(items)])


def _about_model(terms: Terms, name: str) -> str:
    model = terms.plan.models[name]
    settings = {key: getattr(model, key) for key in ("transform", "scale", "offset", "floor")}
    adjusted = [f"{key} {value}" for key, value in settings.items() if value is not None]
    facts = [f"{named(fact)} {shorten(value, 40)}" for fact, value in model.facts.items()]
    return sentences(
        "The baseline." if name == terms.plan.decision.baseline else "",
        shorten(model.description or "", 160),
        model.naive and f"A naive forecast ({model.naive}), made from the history.",
        model.fallback and f"Where it has no prediction, that of {terms.model(model.fallback)} counts.",
        f"Its predictions are adjusted: {listing(adjusted)}." if adjusted else "",
        f"Declared, not measured: {listing(facts, 6)}." if facts else "",
    )


def data(terms: Terms, standing: Standing) -> Chapter:
    plan = terms.plan
    blocks: list[Block] = [
        Text(sentences(*_about_dataset(terms, name)), f"{named(name)}.") for name in plan.deciding[:_MOST_DATASETS]
    ]
    if more := plan.deciding[_MOST_DATASETS:]:
        blocks.append(Text(f"Also deciding: {listing(map(named, more), 20)}."))
    if others := [name for name in plan.datasets if name not in plan.deciding]:
        blocks.append(Text(f"Results on {listing(map(named, others))} do not count toward the decision."))
    blocks.append(_pinned(terms, standing))
    return Chapter("", "The data that decides", blocks)


def _about_dataset(terms: Terms, name: str) -> Iterator[str]:
    dataset, outcome = terms.plan.datasets[name], terms.plan.outcome_of(name)
    column = f"the column {named(dataset.actual)} of {named(PureWindowsPath(fill(dataset.path, name)).name)}"
    yield f"The outcome is {outcome.name}, in {column}." if outcome.name else f"The outcome is {column}."
    if dataset.origin:
        yield f"It is a backtest, of forecasts made at each {named(dataset.origin)}."
    if filters := [f"{named(column)} is {_allowed(values)}" for column, values in conditions_of(dataset.where, name)]:
        yield f"Only rows where {listing(filters, 10)} count."
    if dataset.weight:
        yield f"Cases are weighted by {named(dataset.weight)}."
    if dataset.average == "per_group":
        yield "Every group counts the same."
    yield _dependence(dataset)
    if dataset.absent:
        yield "A forecast with no row of outcomes had an outcome of 0."
    if dataset.missing == "common":
        yield "A case that any model lacks is left out for all, so a model can avoid a case by not predicting it."
    else:
        yield "A missing prediction stops the run."
    if dataset.segments:
        yield f"Scores are also given by {listing(map(named, dataset.segment_columns), 8)}."


def _allowed(values: tuple[str, ...] | Between) -> str:
    if isinstance(values, Between):
        return sentences(values.low and f"from {values.low}", values.high and f"up to {values.high}")
    return listing(map(named, values), 6, "or")


def _dependence(dataset: Dataset) -> str:
    alike = []
    if "time" in dataset.axes:
        alike.append(f"are close in time ({named(str(dataset.time))})")
    if "group" in dataset.axes:
        alike.append(f"have the same {named(str(dataset.group))}")
    if not alike:
        return "The intervals treat the cases as independent."
    return f"The intervals allow for likeness among cases that {' or '.join(alike)}."


def _pinned(terms: Terms, standing: Standing) -> Text:
    if standing.declaration is None:
        return Text("Registering pins the outcomes, if they exist by then.", "Not pinned yet.")
    pins = standing.declaration.pinned
    unpinned = [named(name) for name in terms.plan.deciding if name not in pins]
    lacking = f"nothing will show whether cases were taken out of {listing(unpinned)} before the run."
    if not pins:
        return Text(f"No outcomes were recorded with the plan, so {lacking}", "Not pinned.")
    outcomes = count(sum(pin.cases for pin in pins.values()), "outcome")
    text = (
        f"A fingerprint of the {outcomes} is on record. If one is added, removed or altered, a run stops until an "
        "amendment gives the reason. The predictions were not opened, and are not pinned."
    )
    return Text(sentences(text, capital(lacking) if unpinned else ""), "Pinned.")
