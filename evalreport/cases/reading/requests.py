"""Which columns of which files a dataset reads."""

from dataclasses import dataclass, replace

from evalreport.plan.model import CostColumn, Dataset, Format, Plan
from evalreport.plan.sources import Condition, Source, conditions_of, fill, format_of, source_of


@dataclass(frozen=True)
class TableRequest:
    path: str
    format: Format
    textual: list[str]
    numeric: list[str]
    optional_textual: tuple[str, ...] = ()
    optional_numeric: tuple[str, ...] = ()
    preview: bool = False


@dataclass(frozen=True)
class DatasetRequests:
    where: list[Condition]
    outcomes: TableRequest
    history: TableRequest | None
    models: dict[str, TableRequest]
    sources: dict[str, Source]
    inline: set[str]  # the models whose predictions stand in the very rows of the outcomes
    attributes: TableRequest | None = None
    joinable: tuple[str, ...] = ()  # the columns that either the outcomes or the attributes must have

    @property
    def all(self) -> list[TableRequest]:
        return [self.outcomes, *self.models.values(), *filter(None, [self.history, self.attributes])]


def cost_columns(plan: Plan) -> dict[str, str]:
    rates = {side: getattr(plan.costs, side, None) for side in ("over", "under")}
    return {side: rate.column for side, rate in rates.items() if isinstance(rate, CostColumn)}


def label_columns(dataset: Dataset) -> list[str]:
    """The columns of the segments, and those that levels add up by."""
    summed_by = [column for level in dataset.levels.values() for column in level.by or () if column != dataset.group]
    return list(dict.fromkeys([*dataset.segment_columns, *summed_by]))


def requests_of(plan: Plan, name: str) -> DatasetRequests:
    dataset = plan.datasets[name]
    where = list(conditions_of(dataset.where, name))
    filters = tuple(dataset.where)
    history_time = (dataset.history.time or dataset.time) if dataset.history else None
    outcomes = TableRequest(
        fill(dataset.path, name),
        format_of(plan, name),
        _given(*dataset.id, *filters, dataset.time, dataset.origin, dataset.group, *label_columns(dataset)),
        _given(dataset.actual, dataset.weight, *cost_columns(plan).values()),
        optional_textual=tuple(_given(history_time)),
        preview=dataset.time is None and dataset.dependence is None,
    )
    history = None
    if past := dataset.history:
        path, written = fill(past.path, name), format_of(plan, name, past.format)
        history = TableRequest(path, written, _given(dataset.group, history_time), [dataset.actual], filters)
    sources = {model: source_of(plan, name, model) for model, settings in plan.models.items() if not settings.naive}
    # A case that has no row of outcomes may find these beside its forecast.
    labels, amounts = [], []
    if dataset.absent:
        labels = _given(dataset.time, dataset.origin, dataset.group, *label_columns(dataset))
        amounts = _given(dataset.weight, *cost_columns(plan).values())
    models, inline = {}, set()
    for model, source in sources.items():
        selectors = [column for column, _ in source.where]
        ids, hints = ((), source.id) if dataset.match == "position" else (source.id, ())
        models[model] = TableRequest(
            source.path,
            source.format,
            [*ids, *selectors],
            [source.column],
            optional_textual=(*filters, *hints, *labels),
            optional_numeric=(dataset.actual, *amounts),
        )
        same_table = (source.path, source.format, source.id) == (outcomes.path, outcomes.format, dataset.id)
        if same_table and set(selectors).isdisjoint(filters):
            inline.add(model)
    requests = DatasetRequests(where, outcomes, history, models, sources, inline)
    return _with_attributes(plan, name, requests)


def _with_attributes(plan: Plan, name: str, requests: DatasetRequests) -> DatasetRequests:
    dataset, own = plan.datasets[name], requests.outcomes
    if dataset.attributes is None:
        return requests
    fixed = _given(*dataset.id, dataset.time, dataset.origin)
    labels = tuple(column for column in own.textual if column not in fixed)
    amounts = tuple(column for column in own.numeric if column != dataset.actual)
    outcomes = replace(
        own,
        textual=fixed,
        numeric=[dataset.actual],
        optional_textual=(*own.optional_textual, *labels),
        optional_numeric=(*own.optional_numeric, *amounts),
    )
    path, written = fill(dataset.attributes.path, name), format_of(plan, name, dataset.attributes.format)
    if not dataset.attributes.format or not dataset.attributes.format.across:
        written = written.model_copy(update={"across": None})
    attributes = TableRequest(path, written, [], [], (*dataset.id, *labels), amounts)
    return replace(requests, outcomes=outcomes, attributes=attributes, joinable=(*labels, *amounts))


def _given(*columns: str | None) -> list[str]:
    return [column for column in columns if column]
