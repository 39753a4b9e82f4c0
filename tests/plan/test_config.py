import json

import jsonschema
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from evalreport.errors import ConfigError
from evalreport.metrics.catalogue import METRICS
from evalreport.plan.load import load_plan
from tests.support import ROOT, cli, run, write_config

SMALLEST = """\
decision:
  primary_metric: mae
datasets:
  orders:
    path: orders.csv
    actual: y
models: [a, b]
"""


def refusal(folder, text):
    write_config(folder, text)
    finished = cli("check", "config.yaml", cwd=folder)
    assert finished.code == 2, finished.out + finished.err
    return finished.err


def with_decision(line):
    return SMALLEST.replace("datasets:", f"  {line}\ndatasets:")


def with_dataset(line):
    return SMALLEST.replace("models:", f"    {line}\nmodels:")


def with_models(models):
    return SMALLEST.replace("[a, b]", models)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (with_decision("baselin: a"), ["line 3", "baselin", "Did you mean 'baseline'?"]),
        (with_decision("primary_metric: rmse"), ["line 3", "twice", "line 2"]),
        (with_decision("baseline: A"), ["line 3", "not among the models", "Did you mean 'a'?"]),
        (with_decision("margin: 2%"), ["line 3", "needs a baseline"]),
        (with_decision("margin: lots"), ["line 3", "such as 2%"]),
        (with_decision("confidence: 95"), ["line 3", "0.9999"]),
        (with_decision("target: .inf"), ["line 3", "number"]),
        (with_decision("dataset: order"), ["line 3", "Did you mean 'orders'?"]),
        (SMALLEST.replace("  primary_metric: mae\n", ""), ["primary_metric` is required"]),
        (with_decision("target: 0.8").replace("mae", "within"), ["line 3", "write 80"]),
        (with_decision("target: 80").replace("mae", "r2"), ["line 3", "cannot exceed 1"]),
        (SMALLEST.replace("mae", "bias"), ["line 2", "cannot be the primary metric"]),
        (SMALLEST.replace("mae", "cost"), ["line 2", "`over` and `under`"]),
        (SMALLEST.replace("mae", "pinball"), ["line 2", "quantile"]),
        (SMALLEST.replace("mae", "mase"), ["line 4", "history"]),
        (SMALLEST.replace("  primary", "\tprimary"), ["line 2", "tab", "spaces"]),
        (with_dataset("predictions: {column: {model}}"), ["line 7", '"{model}"']),
        (with_dataset("predictions: {path: p/{model}.csv}"), ["line 7", "in quotes"]),
        (with_dataset('predictions: {path: "C:\\Users\\p.csv"}'), ["line 7", "backslash"]),
        (with_dataset('predictions: {path: "{name}.csv"}'), ["line 7", "{name}"]),
        (with_dataset('predictions: {path: "{model}.csv"}'), ["has no `id`", "match: position"]),
        (with_dataset("predictions: {column: p}"), ["line 7", "the very same predictions"]),
        (with_dataset("horizon: 3"), ["line 7", "needs `time`"]),
        (with_dataset("average: per_group"), ["line 7", "needs `group`"]),
        (with_dataset("dependence: group"), ["line 7", "needs `group`"]),
        (with_dataset("segments: [city, city]"), ["line 7", "twice"]),
        (SMALLEST + "costs: {under: 3}", ["line 8", "both `over` and `under`"]),
        (SMALLEST + "costs: {over: 1, under: [{beyond: 5}, {beyond: 2}]}", ["line 8", "rising"]),
        (SMALLEST + "costs: {over: 1, under: [{per_unt: 5}]}", ["line 8", "Did you mean 'per_unit'?"]),
        (SMALLEST + "costs: {over: -1, under: 1}", ["line 8", "costs.over"]),
        (with_models("[a, a]"), ["line 7", "twice"]),
        (with_models("[]"), ["line 7", "empty"]),
        (with_models("[a, y]"), ["reads the column of outcomes"]),
        (with_models("{a: {naive: mean}}"), ["needs the history"]),
        (with_models("{a: {naive: zero, column: x}}"), ["no use for `column`"]),
        (with_models("{a: {unit: seconds}}") + "outcome: {unit: minutes}", ["seconds", "minutes", "scale"]),
        (SMALLEST.replace("models:", "  more: {path: m.csv, actual: y}\nmodels:"), ["none is named to decide"]),
        (SMALLEST.replace("path: ", "path:\u00a0"), ["line 5", "no-break space"]),
        ("", ["empty"]),
        ("- a\n- b\n", ["mapping"]),
    ],
)
def test_a_wrong_config_is_refused_with_its_line_and_remedy(tmp_path, text, expected):
    message = refusal(tmp_path, text)
    for part in expected:
        assert part in message


def test_every_problem_is_listed_at_once(tmp_path):
    message = refusal(tmp_path, with_dataset("wieght: w").replace("mae", "mea") + "titel: x\n")
    assert all(f"line {line}:" in message for line in (2, 7, 9))


def test_names_stay_text_numbers_are_read_and_anchors_merge(tmp_path):
    (tmp_path / "o.csv").write_text("y,NO,on,1.10,007,null\n10,11,12,13,14,15\n")
    config = """\
decision: {primary_metric: MAE, baseline: 007, target: 1e-3, dataset: second}
datasets:
  first: &first {path: o.csv, actual: NO, missing: Common}
  second: {<<: *first, actual: y}
models: [on, 1.10, 007, null]
"""
    results = run(write_config(tmp_path, config))
    maes = {name: [s["mae"]["value"] for s in found["scores"].values()] for name, found in results["datasets"].items()}
    assert maes == {"first": [1, 2, 3, 4], "second": [2, 3, 4, 5]}
    assert results["decision"]["ranking"] == ["on", "1.10", "007", "null"]
    assert results["decision"]["target_test"]["target"] == 0.001


def test_a_config_saved_on_windows_gives_the_same_plan(tmp_path):
    (tmp_path / "windows.yaml").write_bytes(SMALLEST.replace("\n", "\r\n").encode("utf-8-sig"))
    assert load_plan(tmp_path / "windows.yaml") == load_plan(write_config(tmp_path, SMALLEST))


def test_a_config_in_another_encoding_asks_for_utf8(tmp_path):
    (tmp_path / "config.yaml").write_bytes((SMALLEST + "title: Größe").encode("cp1252"))
    finished = cli("check", "config.yaml", cwd=tmp_path)
    assert (finished.code, "line 8" in finished.err, "UTF-8" in finished.err) == (2, True, True)


def test_the_schema_accepts_the_examples_and_knows_every_metric_that_ranks(tmp_path):
    schema = json.loads(cli("schema", cwd=tmp_path).out)
    for config in (ROOT / "configs").glob("*.yaml"):
        jsonschema.validate(yaml.safe_load(config.read_text()), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(yaml.safe_load(with_dataset("wieght: w")), schema)
    choices = schema["$defs"]["Decision"]["properties"]["primary_metric"]["enum"]
    assert set(choices) == {key for key, metric in METRICS.items() if metric.ranks}


FLAGSHIP = (ROOT / "configs" / "flights.yaml").read_text()
SCRAPS = st.sampled_from(
    [*"{}[]:,-&*!|>'\"#%@`\t\n ?~\\", "<<: ", "&a ", "*a", "\n  ", ": [", "null", "\x00", "\u2028"]
)
KEYS = st.sampled_from(
    [
        "title",
        "decision",
        "primary_metric",
        "margin",
        "costs",
        "over",
        "under",
        "column",
        "beyond",
        "metrics",
        "pinball",
        "datasets",
        "path",
        "id",
        "where",
        "format",
        "dependence",
        "history",
        "predictions",
        "models",
        "naive",
        "scale",
    ]
)
VALUES = st.recursive(
    st.none() | KEYS | st.floats() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
)


def loads_or_refuses(folder, content):
    (folder / "config.yaml").write_bytes(content)
    try:
        assert load_plan(folder / "config.yaml").models
    except ConfigError as error:
        assert all(problem.message and "config.yaml" in problem.where for problem in error.problems)


@given(st.lists(st.tuples(st.integers(0, len(FLAGSHIP)), st.integers(0, 9), SCRAPS), max_size=4), st.binary(max_size=2))
def test_any_mangled_config_ends_in_a_plan_or_our_own_error(tmp_path, edits, tail):
    text = FLAGSHIP
    for start, length, scrap in edits:
        text = text[:start] + scrap + text[start + length :]
    loads_or_refuses(tmp_path, text.encode() + tail)


@given(st.sampled_from(["", "decision", "costs", "datasets.flights", "models.linear"]), KEYS, VALUES)
def test_any_value_under_any_key_ends_in_a_plan_or_our_own_error(tmp_path, place, key, value):
    section = config = yaml.safe_load(FLAGSHIP)
    for step in filter(None, place.split(".")):
        section = section[step]
    section[key] = value
    loads_or_refuses(tmp_path, yaml.safe_dump(config).encode())
