"""Which file and which columns hold the outcomes and the predictions.

Only names and structure are used. How close a column comes to the outcomes is a score, and is never looked at.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from evalreport.errors import ConfigError, DataError, Problem
from evalreport.plan.model import MAX_MODELS
from evalreport.starter.dialogue.asking import settle, settle_several
from evalreport.starter.draft import Setting
from evalreport.starter.guessing import families, names
from evalreport.starter.guessing.columns import File, without
from evalreport.starter.guessing.names import named, unnamed
from evalreport.starter.options import Given

AS_GIVEN = "as you said"


class Files(NamedTuple):
    outcomes: File
    predictions: list[File]  # empty when they are all in the file of outcomes
    history: File | None


def sort_files(files: list[File], given: Given) -> Files:
    by_path = {file.path.resolve(): file for file in files}
    own = by_path[given.outcomes.resolve()] if given.outcomes else None
    history = by_path[given.history.resolve()] if given.history else None
    if not history:
        past = [file for file in files if file is not own and _is_history(file, files, own)]
        history = past[0] if len(past) == 1 else None
    if not (files := [file for file in files if file is not history]):
        raise ConfigError(
            Problem("the only file is the history", "--history", "Give the outcomes and predictions too.")
        )
    own = own or _outcomes_file(files, given)
    return Files(own, [file for file in files if file is not own], history)


def _is_history(file: File, files: list[File], own: File | None) -> bool:
    """A training set is history only beside other outcomes. Beside out-of-fold predictions, it is the outcomes."""
    others = [other for other in files if other is not file]
    if not others or named(f"{names.PREDICTION}|{names.ALGORITHM}", [file.stem]):
        return False
    if any(map(is_backtest, others)) and not is_backtest(file) and all(map(file.find, ("unique_id", "ds", "y"))):
        return True  # the table that a statsforecast backtest was made from
    has_outcomes = (
        other is own
        or named(names.OUTCOMES_FILE, [other.stem])
        or (len(other.amounts) > 1 and any(map(file.find, other.amounts)))
        for other in others
    )
    return bool(named(f"{names.HISTORY_FILE}|{names.TRAINING_FILE}", [file.stem])) and any(has_outcomes)


def is_backtest(file: File) -> bool:
    return all(map(file.find, ("unique_id", "ds", "cutoff")))


def _outcomes_file(files: list[File], given: Given) -> File:
    holders = [file for file in files if (file.find(given.actual) if given.actual else _named_actual(file))]
    headers = Counter(frozenset(file.cells) for file in files)
    clues = (
        files,
        holders,
        [file for file in files if named(names.OUTCOMES_FILE, [file.stem])],
        [file for file in files if named(names.TRAINING_FILE, [file.stem])],
        [file for file in holders if is_backtest(file)],
        [file for file in files if headers[frozenset(file.cells)] == 1 and len(headers) == 2],
    )
    for found in clues:
        if len(found) == 1:
            return found[0]
    if len(holders) == len(files) and all(len(file.amounts) > 1 for file in files):
        return files[0]  # each has a copy of the outcomes beside its predictions, and the copies must agree
    paths = [str(file.path) for file in files]
    return files[paths.index(settle("Which file holds the actual outcomes?", paths, "--outcomes"))]


def _named_actual(file: File) -> list[str]:
    columns = unnamed(names.PREDICTION, file.amounts)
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
    if _named_actual(file) or has_own_column:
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
    plain = unnamed(names.PREDICTION, own.amounts)
    clues = (
        (_named_actual(own), "guessed from its name"),
        (submitted if others else [], "guessed: the column that the other files predict"),
        (plain if others or len(own.amounts) > 1 else [], "guessed: the only amount not named like a prediction"),
    )
    for found, why in clues:
        if len(found) == 1 and (others or found[0] not in map(own.find, given.model or ())):
            return Setting(found[0], why)
    question = f"Which column of {own.path} holds the actual outcomes?"
    return Setting(settle(question, own.amounts or list(own.numbers), "--actual"), AS_GIVEN)


def prediction_columns(file: File, taken: Sequence[str | None]) -> list[str]:
    """The columns that could hold predictions."""
    columns = unnamed(f"{names.INTERVAL}|{names.WEIGHT}", without(file.amounts, taken))
    # `cost_forecast` is a prediction and `holding_cost` is not. Where nothing else is left, the outcome is a cost.
    return without(columns, named(names.BYPRODUCT, unnamed(names.PREDICTION, columns))) or columns


def model_columns(file: File, columns: list[str], given: Given) -> list[str]:
    """Tells predictions from features."""
    if given.model:
        return without([file.require(name, "--model") for name in given.model], [])
    if not columns:
        remedy = "Give the files of predictions too, or name their columns with --model."
        raise DataError(Problem("no column looks like predictions", str(file.path), remedy))
    columns = families.point_forecasts(file, columns)
    families.refuse_steps(file, columns)
    marked = named(names.PREDICTION, columns)
    unknown = unnamed(names.ALGORITHM, without(columns, marked))
    if len(columns) == 1 or not unknown or is_backtest(file):
        return columns
    if len(marked) > 1:
        return without(columns, unknown)
    counts = [name for name in unknown if name in file.whole_numbers]
    if marked or (counts and without(columns, file.whole_numbers)):
        return settle_several(f"Which columns of {file.path} hold predictions?", columns, "--model")
    return columns


def one_prediction_column(file: File, columns: list[str], given: Given) -> str:
    """In a long table."""
    if not given.model:
        columns = families.point_forecasts(file, columns)
        families.refuse_steps(file, columns)
    for found in (columns, named(names.PREDICTION, columns)):
        if len(found) == 1 and not given.model:
            return found[0]
    if given.model or not columns:
        return model_columns(file, columns, given)[0]
    return settle(f"Which column of {file.path} holds the predictions?", columns, "--model")
