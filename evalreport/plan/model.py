"""The config's model: the one source of its validation, its JSON Schema and the plan's canonical form."""

from itertools import pairwise
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Discriminator, Field, Tag, field_validator, model_validator
from pydantic_core import PydanticCustomError

from evalreport.metrics.catalogue import METRICS
from evalreport.metrics.record import Metric, Requirement, Settings
from evalreport.plan.allowance import Allowance, spelled_allowance
from evalreport.plan.breakdowns import Binned, Level, Segments, column_of
from evalreport.plan.guardrails import Guardrail
from evalreport.plan.roles import Filled, Label, Storage, key
from evalreport.plan.values import Amount, Codes, FilePath, Filter, Keyword, Name, Names, Section, Text

MAX_MODELS = 500
MAX_DATASETS = 500

Transform = Literal["expm1", "exp"]
Axis = Literal["time", "group"]


def deciding_metrics() -> list[str]:
    return [metric.key for metric in METRICS.values() if metric.ranks]


class Outcome(Section):
    name: Name | None = key("What is predicted, such as 'delivery time'.")
    unit: Name | None = key("Its unit, such as 'minutes'.")


class Decision(Section):
    question: Text | None = key("The question that heads the report.")
    primary_metric: Keyword[str] = key(
        "The metric that decides, chosen before seeing any score.",
        ...,
        json_schema_extra=lambda schema: schema.update(enum=deciding_metrics()),
    )
    rationale: Text | None = key("Why this metric. Required to register.")
    baseline: Name | None = key("The model in use today.")
    margin: Filled[str] = key("The least gain worth a switch: '2%' of the baseline's score, or a number.", "0")
    target: float | None = key("The score that is good enough.")
    candidate: Name | None = key("The one model on trial. Left out, all are.")
    confidence: Filled[float] = key("The level of the intervals.", 0.95, ge=0.5, le=0.9999)
    dataset: Name | None = key("With several datasets, the one that decides, or 'all'.")
    across: Keyword[Literal["independent", "sampled"]] | None = key(
        "With `dataset: all`: the datasets share no cases or shocks, or are also a sample of other tasks like them."
    )
    level: Name | None = key("The level of aggregation that decides. Default: the cases as given.")
    guardrails: tuple[Guardrail, ...] = key("Conditions that a model must also meet to qualify.", (), max_length=100)

    @field_validator("primary_metric")
    @classmethod
    def _can_decide(cls, name: str) -> str:
        if name not in deciding_metrics():
            raise PydanticCustomError("primary_metric", "it is not a metric that can decide")
        return name

    @field_validator("margin", json_schema_input_type=str | float, mode="before")
    @classmethod
    def _spell_margin(cls, value: Any) -> str:
        spelled = spelled_allowance(value)
        return spelled if Allowance.of(spelled).amount else "0"

    @property
    def margin_amount(self) -> float:
        return Allowance.of(self.margin).amount

    @property
    def margin_is_percent(self) -> bool:
        return Allowance.of(self.margin).is_percent

    def carried_over(self, percentages_compare: bool) -> "Decision":
        """For another metric, or sums of another size, of which a target or a margin in units says nothing."""
        margin = self.margin if self.margin_is_percent and percentages_compare else "0"
        return self.model_copy(update={"target": None, "margin": margin})


class Tier(Section):
    beyond: Filled[Amount] = key("The size of miss at which this tier starts.", 0.0)
    per_unit: Filled[Amount] = key(
        "The cost of each unit of the miss between this tier's start and the next one's.", 0.0
    )
    fee: Filled[Amount] = key("Charged once when the miss exceeds `beyond`.", 0.0)


class CostColumn(Section):
    column: Name = key("The dataset's column that holds each case's cost per unit.", ...)


def _rate_form(value: Any) -> str:
    if isinstance(value, list | tuple):
        return "<tiers>"
    return "<column>" if isinstance(value, dict | CostColumn) else "<number>"


Rate = Annotated[
    Annotated[Amount, Tag("<number>")]
    | Annotated[CostColumn, Tag("<column>")]
    | Annotated[tuple[Tier, ...], Field(min_length=1, max_length=100), Tag("<tiers>")],
    Discriminator(_rate_form),
]


class Costs(Section):
    large_errors: Keyword[Literal["proportional", "disproportionate"]] | None = key(
        "Whether a miss twice as large is twice as bad, or worse than that."
    )
    measured_in: Keyword[Literal["units", "ratios"]] | None = key("Whether a miss counts in units or as a ratio.")
    over: Rate | None = key("The cost of each unit predicted too high: a number, {column: NAME} or tiers.")
    under: Rate | None = key("The cost of each unit predicted too low: a number, {column: NAME} or tiers.")
    currency: Label[Name | None] = key("The currency of `over` and `under`.")
    cases_per_year: float | None = key("Turns the cost per case into a cost per year.", gt=0, le=1e18)
    notes: Label[Text | None] = key("Where the costs come from.")

    @field_validator("over", "under")
    @classmethod
    def _tiers_ascend(cls, rate: Any) -> Any:
        if isinstance(rate, tuple) and any(first.beyond >= second.beyond for first, second in pairwise(rate)):
            raise ValueError("list the tiers by rising `beyond`, each with a value of its own")
        return rate

    @property
    def priced(self) -> bool:
        return self.over is not None and self.under is not None


def _blank_entries_dropped(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    return {name: _blank_entries_dropped(item) for name, item in value.items() if item is not None}


# By metric, then by parameter. The rules check them against the catalogue.
MetricSettings = Annotated[dict[str, dict[str, float]], BeforeValidator(_blank_entries_dropped)]


def _describe_metric_settings(schema: dict[str, Any]) -> None:
    def closed(properties: dict[str, Any]) -> dict[str, Any]:
        return {"type": ["object", "null"], "properties": properties, "additionalProperties": False}

    parameters = {metric.key: metric.parameter for metric in METRICS.values() if metric.parameter}
    numbers = {key: {one.name: {"type": "number", "description": one.description}} for key, one in parameters.items()}
    schema["anyOf"] = [closed({key: closed(number) for key, number in numbers.items()})]


class Format(Section):
    delimiter: Storage[str | None] = key("The character between fields.", min_length=1, max_length=1)
    decimal: Storage[Literal[".", ","] | None] = key("The decimal mark.")
    thousands: Storage[str | None] = key("The thousands mark.", min_length=1, max_length=1)
    encoding: Storage[Name | None] = key("The text encoding, such as cp1252. Default: UTF-8.")
    sheet: Storage[Name | None] = key("The workbook's sheet.")
    date_format: Storage[Name | None] = key("How dates are written, such as '%d/%m/%Y'.")
    totals: Storage[Keyword[Literal["skip", "keep"]] | None] = key("What to do with a row that looks like a total.")
    blank: Codes | None = key("Codes that stand for no value, such as [-999].")
    across: Storage[Name | None] = key(
        "Makes a row of every cell of a sheet with periods across; names their new column."
    )

    @field_validator("delimiter", mode="before")
    @classmethod
    def _spelled_tab(cls, value: Any) -> Any:
        return "\t" if value in ("\\t", "tab") else value

    @model_validator(mode="after")
    def _marks_differ(self) -> Self:
        if self.decimal is not None and self.decimal == self.thousands:
            raise ValueError("`decimal` and `thousands` must be different marks")
        return self


def _quantile_level(level: float) -> float:
    if not 0 < level < 1:
        raise ValueError("a quantile level lies between 0 and 1, so write 0.1 for 10%")
    return round(level, 8)


QuantileLevel = Annotated[float, AfterValidator(_quantile_level)]
DISTRIBUTION_KEYS = ("quantiles", "quantile_column", "samples", "sample_column", "sd")


class Predictions(Section):
    path: Storage[FilePath | None] = key("The file with the predictions. Default: the dataset's own file.")
    column: Name | None = key("The column with the predictions. Default: '{model}'.")
    where: Filter | None = key("The rows that belong to a model, in one long table: {team: '{model}'}.")
    quantiles: dict[QuantileLevel, Name] | None = key("A column for each quantile level.", min_length=1, max_length=999)
    quantile_column: Name | None = key("The column of quantile levels, where there is a row for each.")
    samples: Name | None = key("A pattern for the columns of draws, such as 'draw_*'.")
    sample_column: Name | None = key("The column that numbers the draws, where there is a row for each.")
    sd: Name | None = key("The column of standard deviations of a normal distribution around `column`.")
    id: Names | None = key("The id columns of this file. Default: the dataset's.")
    format: Storage[Format | None] = key("How this file is written. Default: the dataset's format.")


class Attributes(Section):
    path: Storage[FilePath] = key("A file with more columns, and some of the id or group columns to join them on.", ...)
    format: Storage[Format | None] = key("How this file is written. Default: the dataset's format.")


class History(Section):
    path: Storage[FilePath] = key("The file of past outcomes, with the dataset's group and actual columns.", ...)
    time: Name | None = key("Its time column. Default: the dataset's.")
    season: Filled[int] = key("The length of a season, in periods.", 1, ge=1, le=10**9)
    flat: Filled[Keyword[Literal["undefined", "exclude"]]] = key(
        "What becomes of groups that MASE cannot scale.", "undefined"
    )
    format: Storage[Format | None] = key("How this file is written. Default: the dataset's format.")


def _axes(value: Any) -> Any:
    if isinstance(value, str):
        return [] if value.strip().lower() == "none" else [value]
    return value


Dependence = Annotated[
    tuple[Keyword[Axis], ...],
    BeforeValidator(_axes, json_schema_input_type=Literal["none", Axis] | list[Axis]),
]


class Dataset(Section):
    path: Storage[FilePath] = key("The file of outcomes, relative to the config.", ...)
    actual: Name = key("The column of outcomes.", ...)
    id: Names = key("The column, or columns, that identify a case.", ())
    outcome: Label[Outcome | None] = key("This dataset's outcome, where it differs from the config's.")
    transform: Keyword[Transform] | None = key("Undoes a log in the outcomes, the history and the predictions.")
    match: Filled[Keyword[Literal["id", "position"]]] = key("How predictions in other files find their case.", "id")
    where: Filter = key("Keeps the rows with these values.", {})
    predictions: Predictions | None = key("Where the predictions are.")
    missing: Filled[Keyword[Literal["error", "common"]]] = key(
        "'common' scores only the cases that every model has.", "error"
    )
    absent: Keyword[Literal["zero"]] | None = key("'zero' says that a forecast with no row here had an outcome of 0.")
    time: Name | None = key("The column of dates or whole numbers that orders the cases in time.")
    horizon: int | None = key("How many periods ahead the forecasts reach. Default: 1.", ge=1, le=10**9)
    origin: Name | None = key("In a backtest, the column that says when each forecast was made.")
    group: Name | None = key("The column of series, stores or patients, whose cases are not independent.")
    dependence: Dependence | None = key("What the intervals allow for: time, group, both or none.")
    weight: Name | None = key("The column of case weights.")
    average: Filled[Keyword[Literal["per_case", "per_group"]]] = key(
        "'per_group' counts every group the same.", "per_case"
    )
    attributes: Attributes | None = key("More columns for the cases, from another file.")
    segments: Segments = key("Columns to break the scores down by: a name, or {column, bins}.", ())
    levels: dict[Name, Level] = key("Levels of aggregation to score as well, by name.", {}, max_length=50)
    history: History | None = key("Past outcomes, for MASE and naive models.")
    format: Storage[Format | None] = key("How the dataset's files are written, where that cannot be told from them.")

    @property
    def segment_columns(self) -> tuple[str, ...]:
        return tuple(map(column_of, self.segments))

    @property
    def bins(self) -> dict[str, tuple[float, ...]]:
        """The declared edges, by column."""
        return {segment.column: segment.bins for segment in self.segments if isinstance(segment, Binned)}

    @property
    def axes(self) -> tuple[Axis, ...]:
        """The dependence that the intervals allow for, with its default filled in."""
        given: dict[Axis, str | None] = {"time": self.time, "group": self.group}
        if self.dependence is None:
            return tuple(axis for axis, column in given.items() if column)
        return tuple(axis for axis in given if axis in self.dependence)


class Model(Predictions):
    label: Label[Name | None] = key("What the report calls it. Default: its name.")
    facts: Label[dict[Name, Name]] = key("What you declare of it, such as its latency or owner.", {}, max_length=50)
    fallback: Name | None = key("The model whose predictions fill the cases that this one lacks.")
    description: Label[Text | None] = key("A line about the model, for the report.")
    unit: Label[Name | None] = key("The unit of its predictions, where it differs from the outcome's.")
    transform: Keyword[Transform] | None = key("Undoes a log in its predictions. Applied first.")
    scale: float | None = key("Multiplies its predictions. Applied second.", ge=-1e100, le=1e100)
    offset: float | None = key("Is added to its predictions. Applied third.", ge=-1e100, le=1e100)
    floor: float | None = key("Raises lower predictions to this value. Applied last.", ge=-1e100, le=1e100)
    naive: Keyword[Literal["mean", "median", "last", "seasonal", "zero"]] | None = key("Makes it from the history.")

    def fact(self, name: str) -> float:
        """NaN unless it is declared as a number."""
        try:
            return float(self.facts[name])
        except (KeyError, ValueError):
            return float("nan")

    @property
    def is_converted(self) -> bool:
        return any(setting is not None for setting in (self.transform, self.scale, self.offset))


class Plan(Section):
    title: Label[Text | None] = key("The report's title.")
    outcome: Label[Outcome | None] = key("What is predicted, and its unit.")
    decision: Decision = key("What is to be decided, and by which metric.", ...)
    costs: Costs | None = key("What errors cost.")
    metrics: MetricSettings | None = key(
        "Turns on the metrics that need a setting.", json_schema_extra=_describe_metric_settings
    )
    datasets: dict[Name, Dataset] = key("The datasets, by name.", ..., min_length=1, max_length=MAX_DATASETS)
    models: dict[Name, Model] = key("The models: names, or settings by name.", ..., min_length=1, max_length=MAX_MODELS)
    name_cases: Label[bool] = key("Lets the report name single cases, and show segments of under 5.", False)

    @field_validator("models", mode="before", json_schema_input_type=list[str | float] | dict[str, Model | None])
    @classmethod
    def _names_alone(cls, value: Any) -> Any:
        if not isinstance(value, list | tuple):
            return value
        models: dict[str, Any] = {}
        for name in value:
            if not isinstance(name, str | int | float):
                raise ValueError("a list of models holds names only; to give settings, write a mapping with no dashes")
            if str(name) in models:
                raise ValueError(f"{name!r} is listed twice")
            models[str(name)] = {}
        return models

    @property
    def deciding(self) -> tuple[str, ...]:
        """The datasets that the decision rests on."""
        named = self.decision.dataset
        return (named,) if named is not None and named in self.datasets else tuple(self.datasets)

    @property
    def metric(self) -> Metric:
        return METRICS[self.decision.primary_metric]

    @property
    def parameters(self) -> dict[str, float]:
        """By metric."""
        return {key: value for key, given in (self.metrics or {}).items() for value in given.values()}

    @property
    def declared_quantile(self) -> float | None:
        quantiles = (value for key, value in self.parameters.items() if METRICS[key].rewards == "declared quantile")
        return next(quantiles, None)

    def settings_of(self, dataset: str) -> Settings:
        prices = self.costs if self.costs and self.costs.priced else None
        given: dict[Requirement, object] = {"prices": prices, "history": self.datasets[dataset].history}
        available = frozenset(name for name, value in given.items() if value)
        return Settings(self.parameters, prices, available, self.declared_quantile)

    def outcome_of(self, dataset: str) -> Outcome:
        own, shared = self.datasets[dataset].outcome or Outcome(), self.outcome or Outcome()
        return Outcome(name=own.name or shared.name, unit=own.unit or shared.unit)
