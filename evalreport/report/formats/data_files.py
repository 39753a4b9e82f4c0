"""results.json and metrics.csv."""

import csv
import io
import json

from pydantic import JsonValue

from evalreport.results.evaluation import Evaluation

_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def as_json(value: JsonValue) -> bytes:
    text = json.dumps(value, indent=1, ensure_ascii=False, allow_nan=False)
    return f"{text}\n".encode(errors="backslashreplace")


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
