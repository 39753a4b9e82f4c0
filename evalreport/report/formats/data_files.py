"""results.json and metrics.csv."""

import csv
import io
import json

from pydantic import JsonValue

from evalreport.results.evaluation import Evaluation

_FORMULA_STARTS = tuple("=+-@＝＋－＠")
_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode


def as_json(value: JsonValue) -> bytes:
    return (_indented(value, "\n") + "\n").encode(errors="backslashreplace")


def _indented(value: JsonValue, newline: str) -> str:
    """Indented, but with each innermost list or object on one line, which keeps the file short and easy to diff."""
    if not isinstance(value, dict | list):
        return _encode(value)
    items = value.values() if isinstance(value, dict) else value
    if {dict, list}.isdisjoint(map(type, items)):
        return _encode(value)
    inner = newline + "  "
    if isinstance(value, list):
        return f"[{inner}{f',{inner}'.join(_indented(item, inner) for item in value)}{newline}]"
    entries = (f"{_encode(key)}: {_indented(item, inner)}" for key, item in value.items())
    return f"{{{inner}{f',{inner}'.join(entries)}{newline}}}"


def scores_csv(results: Evaluation) -> bytes:
    output = io.StringIO()
    writer = csv.writer(output, lineterminator="\n")
    writer.writerow(("dataset", "model", "metric", "value", "low", "high", "reason"))
    for dataset, found in results.datasets.items():
        for model, scores in found.scores.items():
            for metric, score in scores.items():
                numbers = (score.value, score.low, score.high)
                writer.writerow((_inert(dataset), _inert(model), metric, *numbers, _inert(score.reason or "")))
    return output.getvalue().encode(errors="backslashreplace")


def _inert(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running the text, also where it splits fields at semicolons."""
    return ";".join(f"'{part}" if part.lstrip(' "').startswith(_FORMULA_STARTS) else part for part in text.split(";"))
