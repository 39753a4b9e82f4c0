"""Which columns of which files a dataset reads."""

from dataclasses import dataclass, replace

from evalreport.cases.distributions.quantile_levels import Levels, declared_levels
from evalreport.plan.model import CostColumn, Dataset, Format, Plan
from evalreport.plan.sources import Condition, Source, conditions_of, fill, format_of, source_of
from evalreport.tables.table import Table

OUTPUT_TYPE = "output_type"  # a hubverse file's column that tells quantiles from rows of other kinds


@dataclass(frozen=True)
class TableRequest:
    path: str
    format: Format
    textual: list[str]
    numeric: list[str]
    optional_textual: tuple[str, ...] = ()
    optional_numeric: tuple[str, ...] = ()
    preview: bool = False
    pattern: str | None = None  # of further numeric columns

    @property
    def named(self) -> set[str]:
        return {*self.textual, *self.numeric, *self.optional_textual, *self.optional_numeric}

    def required_of(self, table: Table) -> list[str]:
        """The columns that must be there once and only once."""
        return [*self.textual, *self.numeric, *filter(table.has, self.optional_textual)]


@dataclass(frozen=True)
class DatasetRequests:
    where: list[Condition]
    outcomes: TableRequest
    history: TableRequest | None
    models: dict[str, TableRequest]
    sources: dict[str, Source]
    inline: set[str]  # the models whose predictions stand in the very rows of the outcomes
    with_fallback: set[str]
    quantile_levels: Levels | None  # on which distributions are compared, unless only the files can tell
    attributes: TableRequest | None = None
    joinable: tuple[str, ...] = ()  # the columns that either the outcomes or the attributes must have

    @property
    def all(self) -> list[TableRequest]:
        return [self.outcomes, *self.models.values(), *filter(None, [self.history, self.attributes])]

    @property
    def long_inline(self) -> list[str]:
        """The models that give a case several rows in the table of outcomes."""
        return [name for name, own in self.sources.items() if name in self.inline and (own.where or is_long(own))]

    def where_in(self, table: Table) -> list[Condition]:
        """The dataset's conditions, as far as this table has their columns."""
        return [condition for condition in self.where if table.has(condition[0])]

    def named_in(self, path: str) -> set[str]:
        """The columns of this file that are read by name."""
        return set().union(*(one.named for one in self.all if one.path == path))


def is_long(source: Source) -> bool:
    """Whether each forecast takes several rows."""
    return bool(source.quantile_column or source.sample_column)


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
    elif dataset.match == "id" and dataset.time and dataset.time not in dataset.id:
        # These tell whether a forecast without an outcome lies among the cases.
        labels = _given(dataset.time, dataset.group if filters else None)
    models, inline = {}, set()
    for model, source in sources.items():
        selectors = [column for column, _ in source.where]
        ids, hints = ((), source.id) if dataset.match == "position" else (source.id, ())
        may_lack_point = bool(source.quantiles or source.samples) and not source.column_is_given
        models[model] = TableRequest(
            source.path,
            source.format,
            _given(*ids, *selectors, source.quantile_column, source.sample_column),
            _given(None if may_lack_point else source.column, source.sd, *(column for _, column in source.quantiles)),
            optional_textual=(
                *filters,
                *hints,
                *labels,
                *_given(dataset.origin, OUTPUT_TYPE if is_long(source) else None),
            ),
            optional_numeric=(dataset.actual, *amounts, *_given(source.column if may_lack_point else None)),
            pattern=source.samples,
        )
        same_table = (source.path, source.format, source.id) == (outcomes.path, outcomes.format, dataset.id)
        if same_table and set(selectors).isdisjoint(filters):
            inline.add(model)
    if dataset.origin and dataset.id and dataset.match == "id" and models and not inline:
        # Outcomes that are stored apart from the forecasts may lack it.
        required = [column for column in outcomes.textual if column != dataset.origin]
        outcomes = replace(outcomes, textual=required, optional_textual=(*outcomes.optional_textual, dataset.origin))
    with_fallback = {model for model, settings in plan.models.items() if settings.fallback}
    requests = DatasetRequests(
        where, outcomes, history, models, sources, inline, with_fallback, declared_levels(plan, name)
    )
    return _with_attributes(plan, name, requests)


def _with_attributes(plan: Plan, name: str, requests: DatasetRequests) -> DatasetRequests:
    dataset, own = plan.datasets[name], requests.outcomes
    if dataset.attributes is None:
        return requests
    fixed = [column for column in own.textual if column in (*dataset.id, dataset.time, dataset.origin)]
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
