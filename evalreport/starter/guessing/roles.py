"""Which file and which columns hold the outcomes and the predictions.

Only names and structure are used. How close a column comes to the outcomes is a score, and is never looked at.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from evalreport.errors import ConfigError, DataError, Problem
from evalreport.plan.model import MAX_MODELS
from evalreport.starter.dialogue.asking import listed, settle, settle_several
from evalreport.starter.draft import AS_GIVEN, Setting
from evalreport.starter.guessing import names
from evalreport.starter.guessing.columns import File, without
from evalreport.starter.guessing.forecasts import Forecast, forecasts_in
from evalreport.starter.guessing.hubs import TARGET_DATA
from evalreport.starter.guessing.names import named, unnamed
from evalreport.starter.guessing.steps import refuse_steps
from evalreport.starter.options import Given


class Files(NamedTuple):
    outcomes: File
    predictions: list[File]  # empty when they are all in the file of outcomes
    history: File | None
    attributes: File | None


def sort_files(files: list[File], given: Given, remarks: list[str]) -> Files:
    by_path = {file.path.resolve(): file for file in files}
    own = by_path[given.outcomes.resolve()] if given.outcomes else None
    history = by_path[given.history.resolve()] if given.history else None
    attributes = by_path[given.attributes.resolve()] if given.attributes else None
    describing = [file for file in files if file not in (own, history, attributes) and _is_attributes(file, files)]
    if describing and not attributes:
        paths = [str(file.path) for file in describing]
        question = "Several files describe the series, and one can be joined. Which?"
        attributes = describing[paths.index(settle(question, paths, "--attributes")) if len(paths) > 1 else 0]
    if unused := [str(file.path) for file in describing if file is not attributes]:
        remarks.append(f"Left out, since one file of attributes can be joined: {listed(unused)}.")
    files = [file for file in files if file not in (attributes, *describing)]
    if not history:
        past = [file for file in files if file is not own and _is_history(file, files, own)]
        history = past[0] if len(past) == 1 else None
    if not (files := [file for file in files if file is not history]):
        message = f"the only file is the {'history' if history else 'attributes'}"
        raise ConfigError(Problem(message, "", "Give the outcomes and predictions too."))
    own = own or _outcomes_file(files, given)
    return Files(own, [file for file in files if file is not own], history, attributes)


def _is_attributes(file: File, files: list[File]) -> bool:
    """It has one row for each series or case of another file, and neither outcomes nor predictions."""
    others = [other for other in files if other is not file and other.amounts]
    telling = named(f"{names.PREDICTION}|{names.ALGORITHM}", [file.stem, *file.cells])
    is_like_another = any(set(other.cells) == set(file.cells) for other in others)
    if (telling and not named(names.ATTRIBUTES_FILE, [file.stem])) or is_like_another or named_actual(file):
        return False
    if file.amounts:  # such as a price, which might otherwise be the outcome
        has_outcomes_elsewhere = named(names.ATTRIBUTES_FILE, [file.stem]) or any(map(named_actual, others))
        if not has_outcomes_elsewhere or _has_time(file):
            return False
    for other in others:
        key = file.key([name for name in without(file.cells, [*file.amounts, *file.dates]) if other.find(name)])
        if key and len(file.cells) > len(key):
            is_per_series = other.combinations(key)[1] <= len(other.table) / 2
            if not file.amounts or (is_per_series and _has_time(other)):
                return True
    return False


def _has_time(file: File) -> bool:
    return bool(named(names.TIME, file.cells) or file.coded_periods or named(names.PERIOD, file.dates))


def _is_history(file: File, files: list[File], own: File | None) -> bool:
    """A training set is history only beside other outcomes. Beside out-of-fold predictions, it is the outcomes."""
    others = [other for other in files if other is not file]
    if not others or named(f"{names.PREDICTION}|{names.ALGORITHM}", [file.stem]):
        return False
    is_series = all(map(file.find, ("ds", "y"))) and not file.find("cutoff") and not _has_ranges(file)
    is_series = is_series and not named(names.PREDICTION, file.amounts)
    if is_series and any(all(map(other.find, ("ds", "y", "cutoff"))) for other in others):
        return True  # the table that a backtest of statsforecast or Prophet was made from
    has_outcomes = (
        other is own
        or named(names.OUTCOMES_FILE, [other.stem])
        or (len(others) > 1 and named(names.TEST_FILE, [other.stem]) and set(other.cells) == set(file.cells))
        or (len(other.amounts) > 1 and any(map(file.find, other.amounts)))
        for other in others
    )
    return bool(named(f"{names.HISTORY_FILE}|{names.TRAINING_FILE}", [file.stem])) and any(has_outcomes)


def is_backtest(file: File) -> bool:
    return all(map(file.find, ("unique_id", "ds", "cutoff")))


def _outcomes_file(files: list[File], given: Given) -> File:
    holders = [file for file in files if (file.find(given.actual) if given.actual else named_actual(file))]
    headers = Counter(frozenset(file.cells) for file in files)
    clues = (
        files,
        [file for file in files if file.path.resolve().parent.name == TARGET_DATA],
        holders,
        [file for file in files if named(names.OUTCOMES_FILE, [file.stem])],
        [file for file in files if named(names.TRAINING_FILE, [file.stem])],
        [file for file in holders if is_backtest(file)],
        [file for file in files if not _has_ranges(file)],
        [file for file in files if headers[frozenset(file.cells)] == 1 and len(headers) == 2],
    )
    for found in clues:
        if len(found) == 1:
            return found[0]
    if len(holders) == len(files) and all(len(file.amounts) > 1 for file in files):
        return files[0]  # each has a copy of the outcomes beside its predictions, and the copies must agree
    paths = [str(file.path) for file in files]
    return files[paths.index(settle("Which file holds the actual outcomes?", paths, "--outcomes"))]


def _has_ranges(file: File) -> bool:
    return bool(named(names.QUANTILE_LEVEL, file.cells) or _sides(file))


def _sides(file: File) -> list[str]:
    return [name for forecast in forecasts_in(file, file.amounts) for name in forecast.sides]


def named_actual(file: File) -> list[str]:
    columns = unnamed(names.PREDICTION, file.amounts)
    columns = without(columns, _sides(file))
    if file.find("x"):  # then y may be a coordinate
        columns = without(columns, [file.find("y")])
    return next(filter(None, (named(pattern, columns) for pattern in names.ACTUAL)), [])


class OutcomeRows(NamedTuple):
    """In a table whose outcomes are rows among the forecasts."""

    column: str
    label: str  # what that column says on the rows of outcomes
    model_column: str


def outcome_rows(file: File, given: Given) -> OutcomeRows | None:
    has_own_column = len(prediction_columns(file, [])) > 1 and named(names.PREDICTION, file.amounts)
    if named_actual(file) or has_own_column:
        return None
    labels = {
        column: found[0]
        for column in file.labels
        if 1 < file.variety(column) <= MAX_MODELS + 1
        and len(found := named(names.OUTCOME_LABEL, file.values(column))) == 1
    }
    identifying = without(file.cells, [*file.amounts, *file.row_numbers, *labels, *named(names.MODEL, file.cells)])
    identifying = without(identifying, file.serials)
    # Where no case has a second row, the label only describes the case, as `observed` beside `imputed` does.
    if not labels or not identifying or file.combinations(identifying)[1] == len(file.table):
        return None
    if given.model_column:
        model_column = file.require(given.model_column, "--model-column")
    else:
        model_column = max([*labels, *named(names.MODEL, file.cells)], key=file.variety)
    column = model_column if model_column in labels else next(iter(labels))
    return OutcomeRows(column, labels[column], model_column)


def value_column(file: File, given: Given) -> Setting:
    """Where outcomes are rows: the column that holds both them and the predictions."""
    if given.actual:
        return Setting(file.require(given.actual, "--actual"), AS_GIVEN)
    columns = prediction_columns(file, [])
    if len(columns) == 1:
        return Setting(columns[0], "guessed: it holds the outcomes on some rows, and predictions on the others")
    question = f"{file.path} has its outcomes as rows among the forecasts. Which column holds the values?"
    return Setting(settle(question, columns or list(file.cells), "--actual"), AS_GIVEN)


def actual_column(files: Files, given: Given) -> Setting:
    own, others = files.outcomes, files.predictions
    if given.actual:
        return Setting(own.require(given.actual, "--actual"), AS_GIVEN)
    if not own.numbers:
        raise DataError(Problem("no column holds numbers", str(own.path), "Outcomes must be plain numbers."))
    submitted = [name for name in own.amounts if all(file.amounts == [file.find(name)] for file in others)]
    plain = unnamed(f"{names.PREDICTION}|^(mean|median)$", without(own.amounts, _sides(own)))
    clues = (
        (named_actual(own), "guessed from its name"),
        (submitted if others else [], "guessed: the column that the other files predict"),
        (plain if others or len(own.amounts) > 1 else [], "guessed: the only amount not named like a prediction"),
    )
    for found, why in clues:
        if len(found) == 1 and (others or found[0] not in map(own.find, given.model or ())):
            return Setting(found[0], why)
    question = f"Which column of {own.path} holds the actual outcomes?"
    return Setting(settle(question, own.amounts or list(own.numbers), "--actual"), AS_GIVEN)


def prediction_columns(file: File, taken: Sequence[str | None]) -> list[str]:
    """One column for each thing that could be a forecast."""
    return list(_by_column(forecasts_in(file, without(file.amounts, taken))))


def _by_column(forecasts: list[Forecast]) -> dict[str, Forecast]:
    return {forecast.column or forecast.sides[0]: forecast for forecast in forecasts}


def model_forecasts(file: File, candidates: list[Forecast], given: Given) -> list[Forecast]:
    """Tells predictions from features."""
    by_column = _by_column(candidates)
    if given.model:
        return _as_given(file, candidates, given.model)
    if not candidates:
        remedy = "Give the files of predictions too, or name their columns with --model."
        raise DataError(Problem("no column looks like predictions", str(file.path), remedy))
    return [by_column[column] for column in _model_columns(file, by_column)]


def _as_given(file: File, candidates: list[Forecast], chosen: list[str]) -> list[Forecast]:
    """A forecast's name or its point brings its distribution along. Any other column is a model of its own."""
    known = {name: forecast for forecast in candidates for name in (forecast.column, forecast.name)}
    columns = without([name if name in known else file.require(name, "--model") for name in chosen], [])
    found = [known.get(column) or Forecast(column, column) for column in columns]
    pairs = zip(columns, found, strict=True)
    return [Forecast(name, name) if set(one.sides) & set(columns) - {name} else one for name, one in pairs]


def _model_columns(file: File, forecasts: dict[str, Forecast]) -> list[str]:
    columns = list(forecasts)
    refuse_steps(file, [name for name, one in forecasts.items() if one.column == one.name])
    marked = named(names.PREDICTION, columns)
    ranged = [name for name, one in forecasts.items() if one.quantiles or one.samples]
    unknown = unnamed(names.ALGORITHM, without(columns, [*marked, *ranged]))
    if len(columns) == 1 or not unknown or is_backtest(file):
        return columns
    if len(marked) > 1:
        return without(columns, unknown)
    counts = [name for name in unknown if name in file.whole_numbers]
    if marked or ranged or (counts and without(columns, file.whole_numbers)):
        return settle_several(f"Which columns of {file.path} hold predictions?", columns, "--model")
    return columns


def one_forecast(file: File, candidates: list[Forecast], given: Given) -> Forecast:
    """In a long table."""
    if given.model or not candidates:
        return model_forecasts(file, candidates, given)[0]
    by_column = _by_column(candidates)
    columns = list(by_column)
    refuse_steps(file, columns)
    for found in (columns, [name for name in columns if by_column[name].sides], named(names.PREDICTION, columns)):
        if len(found) == 1:
            return by_column[found[0]]
    return by_column[settle(f"Which column of {file.path} holds the predictions?", columns, "--model")]
