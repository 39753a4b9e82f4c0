"""What would change the ranking."""

from pydantic import Field

from evalreport.results.base import Estimate, Number, Record, Score


class Flip(Record):
    rival: str
    first_cases: list[str]  # empty without `name_cases`


class Choice(Record):
    """What the same rule and guardrails decide under another metric. A target, or a margin in units, is left out."""

    leader: str
    qualified: list[str]
    choice: str | None


class Sensitivity(Record):
    """What can be said of any kind of forecast."""

    leaders: dict[str, list[str]]  # by metric
    ranks: dict[str, dict[str, int]]
    choices: dict[str, Choice] = Field(default_factory=dict)  # for each other family of metrics that rank alike
    cases_to_flip: int | None
    flip: Flip | None


class Crossover(Record):
    at: float
    before: str
    after: str


class Direction(Record):
    """Each model's mean error on either side."""

    too_low: dict[str, Number]
    too_high: dict[str, Number]
    declared_ratio: Number


class PowerCurves(Record):
    powers: list[float]
    models: dict[str, list[Number]]


class Dominance(Record):
    leader_dominates: list[str]
    dominate_leader: list[str]
    same_errors: list[str]


class WorstMisses(Record):
    """How much of each model's error its largest misses hold."""

    cases: int
    share_of_absolute: dict[str, Number]
    share_of_squared: dict[str, Number]


class CloserOn(Record):
    model: str
    closer_on: int


class MaeAgainstRmse(Record):
    """The leaders under the two, where they differ."""

    mae: CloserOn
    rmse: CloserOn


class PointSensitivity(Sensitivity):
    """With what only a point forecast's errors can show."""

    cost_ratio_crossovers: list[Crossover]
    direction: Direction
    power_crossovers: list[Crossover]
    power_curves: PowerCurves
    dominance: Dominance
    worst: WorstMisses
    mae_against_rmse: MaeAgainstRmse | None


class Segment(Record):
    cases: int
    scores: dict[str, Score]  # the primary metric, by model
    leaders: list[str]
    beat_leader: list[str]
    share_of_gap: Number
    leaders_without: list[str] | None
    gaps: dict[str, Estimate] = Field(default_factory=dict)  # by how much the overall leader beats each rival here
    bias: dict[str, Number] = Field(default_factory=dict)  # by model, where it has a point forecast
    bias_percent: dict[str, Number] = Field(default_factory=dict)


class Stretch(Record, validate_by_name=True, serialize_by_alias=True):
    """Some neighbouring periods."""

    start: str = Field(validation_alias="from", serialization_alias="from")
    to: str
    cases: int
    scores: dict[str, Number]
    leaders: list[str]
    bias: dict[str, Number] = Field(default_factory=dict)
    bias_percent: dict[str, Number] = Field(default_factory=dict)


class Timeline(Record):
    periods: int
    stretches: list[Stretch]
    cumulative_gap: dict[str, list[Number]] | None
