"""Columns that are sides of one forecast, and so no rivals: its point, quantiles, bounds, draws and `sd`."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from evalreport.cases.distributions.patterns import matching_columns
from evalreport.starter.dialogue.asking import undecided
from evalreport.starter.guessing import names
from evalreport.starter.guessing.columns import File, without
from evalreport.starter.guessing.names import named, unnamed, words
from evalreport.tables.wording import quoted

PROPHET_INTERVAL = 80.0  # its default `interval_width`, which its tables do not state

_STEM = r"(?P<stem>|.*?[\W_])"
_QUANTILE = re.compile(
    r"(?P<stem>.*?)(?<![a-z\d.])(?P<mark>ql?|quantile|percentile|pct|p)?[-_ =]?"
    r"(?P<level>\d*\.\d+|\d+)(?P<percent>%)?[\])]?",
    re.IGNORECASE,
)
_BOUND = re.compile(
    _STEM + r"(?P<side>lo|hi|lower|upper|lwr|upr)(_bound)?[\W_]?(?P<percent>\d+(\.\d+)?)?%?", re.IGNORECASE
)
_DRAW = re.compile(rf"(?P<prefix>{_STEM}(draw|sample|sim|member)[\W_]?)\d+", re.IGNORECASE)
_SD = re.compile(_STEM + r"(sd|std|stdev|std_?dev|sigma)", re.IGNORECASE)
# The likeliest point forecast first.
_CENTRES = ("", "mean", "mu", "point", "point_forecast", "prediction", "predictions", "predicted", "pred", "forecast")
_PROPHET_PARTS = ("trend", "additive_terms", "multiplicative_terms", "daily", "weekly", "yearly", "cap", "floor")


@dataclass(frozen=True)
class Forecast:
    """One model's columns."""

    name: str
    column: str | None = None
    quantiles: dict[float, str] = field(default_factory=dict)
    samples: str | None = None
    sd: str | None = None
    sides: tuple[str, ...] = ()  # the columns of its distribution
    remark: str = ""


def forecasts_in(file: File, columns: Sequence[str], interval: float | None = None) -> list[Forecast]:
    """In the file's order. `interval` is the percentage between bounds whose names state none."""
    columns = without(columns, _prophet_parts(file))
    found: list[Forecast] = []
    for family in (*_quantiles(file, columns, interval), *_draws(file, columns), *_normals(columns)):
        taken = {name for other in found for name in (other.column, *other.sides)}
        if forecast := _with_centre(file, family, without(columns, [*taken, *family.sides])):
            found.append(forecast)
    left = without(columns, (name for forecast in found for name in (forecast.column, *forecast.sides)))
    left = [name for name in unnamed(f"{names.INTERVAL}|{names.WEIGHT}", left) if not _BOUND.fullmatch(name)]
    # `cost_forecast` is a prediction and `holding_cost` is not. Where nothing else is left, the outcome is a cost.
    points = without(left, named(names.BYPRODUCT, unnamed(names.PREDICTION, left)))
    found += [Forecast(name, name) for name in (points if points or found else left)]
    return sorted(found, key=lambda forecast: columns.index(forecast.column or forecast.sides[0]))


def _with_centre(file: File, family: Forecast, others: list[str]) -> Forecast | None:
    """None for columns that are no distribution without a point: an `sd`, or a model that aims at one quantile."""
    by_words = {words(name): name for name in others}
    spellings = (words(f"{family.name} {word}") for word in (*_CENTRES, "yhat", "y_pred", "median"))
    centres = [by_words[spelling] for spelling in spellings if spelling in by_words]
    if not centres and len(family.sides) == 1:
        return None
    quantiles = family.quantiles
    if quantiles and (median := by_words.get(words(f"{family.name} median"))):
        quantiles = dict(sorted(({0.5: median} | quantiles).items()))
    column = centres[0] if centres else quantiles.get(0.5)
    name = family.name or "forecast"
    if column is None and file.find(name):  # a column of the model's name would be read as its point forecast
        name = f"{name} range"
    return replace(family, name=name, column=column, quantiles=quantiles, sides=(*family.sides, *centres[1:]))


def _stem(found: re.Match[str]) -> str:
    return found["stem"].rstrip("-_ .[(=:")


def _quantiles(file: File, columns: list[str], interval: float | None) -> Iterator[Forecast]:
    families: dict[str, dict[str, float]] = defaultdict(dict)
    plainly_marked, remarks = set(), {}
    for name in columns:
        if found := _BOUND.fullmatch(name):
            stem, percent = _stem(found), float(found["percent"]) if found["percent"] else interval
            if not percent and name in ("yhat_lower", "yhat_upper") and file.find("ds"):
                percent = PROPHET_INTERVAL
                remarks[stem] = (
                    f"Assumed: 'yhat_lower' and 'yhat_upper' bound an {percent:g}% interval, as they do by default "
                    "in Prophet. If you set `interval_width`, correct `quantiles`, or give --interval."
                )
            if percent and percent < 100:
                tail = (1 - (percent if percent < 1 else percent / 100)) / 2
                families[stem][name] = round(tail if found["side"].lower().startswith("l") else 1 - tail, 8)
                plainly_marked.add(stem)
        elif (found := _QUANTILE.fullmatch(name)) and (level := _level(found)):
            stem, mark = _stem(found), (found["mark"] or "").lower()
            families[stem][name] = level
            if (mark not in ("", "p") and len(found["level"]) > 1) or not (stem or mark):
                plainly_marked.add(stem)
    for stem, levels in families.items():
        # `p1` and `ridge_0.1` may as well be models, unless each row rises with the number.
        if stem in plainly_marked or _rise(file, levels):
            quantiles = dict(sorted((level, name) for name, level in levels.items()))
            yield Forecast(stem, quantiles=quantiles, sides=tuple(levels), remark=remarks.get(stem, ""))


def _level(found: re.Match[str]) -> float | None:
    digits = found["level"]
    is_fraction = digits.startswith(("0.", ".")) and not found["percent"]
    if not (is_fraction or found["mark"] or found["percent"]):
        return None
    in_thousandths = len(digits) == 3 and digits.isdigit() and digits != "100"  # q975 and q025
    level = float(digits) if is_fraction else float(digits) / (1000 if in_thousandths else 100)
    return round(level, 8) if level < 1 else None


def _rise(file: File, levels: dict[str, float]) -> bool:
    if len(levels) < 2 or max(levels.values()) < 0.5:
        return False
    values = [file.table.numbers(name).values for name in sorted(levels, key=levels.__getitem__)]
    return bool(np.mean(values[0] > values[-1]) < 0.02)


def _draws(file: File, columns: list[str]) -> Iterator[Forecast]:
    families = defaultdict(list)
    for found in filter(None, map(_DRAW.fullmatch, columns)):
        families[_stem(found), f"{found['prefix']}*"].append(found[0])
    for (stem, pattern), draws in families.items():
        if len(draws) > 1:
            if others := without(matching_columns(pattern, file.amounts), draws):
                question = f"In {file.path}, the pattern {quoted(pattern)} for the draws also fits {quoted(others[0])}."
                raise undecided(question, "Rename that column.")
            yield Forecast(stem, samples=pattern, sides=tuple(draws))


def _normals(columns: list[str]) -> Iterator[Forecast]:
    for found in filter(None, map(_SD.fullmatch, columns)):
        remark = "Assumed: a forecast with a standard deviation is a normal distribution. If not, remove `sd`."
        yield Forecast(_stem(found), sd=found[0], sides=(found[0],), remark=remark)


def _prophet_parts(file: File) -> list[str]:
    """Its components, holidays and regressors, each of which it gives with bounds."""
    if not all(map(file.find, ("ds", "yhat", "trend"))):
        return []
    bounded = without((name for name in file.cells if file.find(f"{name}_lower")), ["yhat"])
    return [f"{name}{bound}" for name in (*_PROPHET_PARTS, *bounded) for bound in ("", "_lower", "_upper")]


def has_unsized_bounds(columns: Sequence[str]) -> bool:
    return any(not found["percent"] for found in filter(None, map(_BOUND.fullmatch, columns)))
