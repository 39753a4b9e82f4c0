"""Cases that are scored several times stop the run. Outcomes that merely tie never do."""

import numpy as np
import pandas as pd
import pytest

from evalreport import evaluate
from evalreport.cases.checks.copies import case_column, repeat_like_copies
from evalreport.errors import ConfigError
from tests.cases.files import says
from tests.support import cli, write_config

HONEST = {
    "counts": lambda rng, signal: rng.poisson(np.exp(1 + signal)),
    "large counts": lambda rng, signal: rng.poisson(80 * np.exp(signal)),
    "logged counts": lambda rng, signal: np.log1p(rng.poisson(15 * np.exp(signal))),
    "ratings": lambda rng, signal: np.clip(np.round(rng.normal(3 + signal)), 1, 5),
    "rounded": lambda rng, signal: np.round(rng.normal(150 + 50 * signal, 40)),
    "mostly zero": lambda rng, signal: np.round(np.exp(rng.normal(3 + signal)), 2) * (rng.random(len(signal)) < 0.2),
    "packs": lambda rng, signal: rng.poisson(np.exp(1 + signal)) * rng.choice([1, 6, 12], len(signal)),
    "shares": lambda rng, signal: rng.binomial(tries := rng.integers(2, 9, len(signal)), 0.4) / tries,
    "round prices": lambda rng, signal: (
        np.round(np.exp(signal) * 2e5 / (step := rng.choice([1, 500, 5000], len(signal)))) * step
    ),
    "price list": lambda rng, signal: rng.choice(rng.uniform(20, 900, 40).round(2), len(signal)),
    "balanced price list": lambda rng, signal: np.resize(rng.uniform(20, 900, 50).round(2), len(signal)),
    "balanced ages": lambda rng, signal: 18 + np.arange(len(signal)) % 20,
    "balanced doses": lambda rng, signal: np.resize([1, 2, 5, 10, 20, 50, 100, 200, 500, 1000], len(signal)),
}


def folds(repeats, outcome=None, cases=120):
    """Out-of-fold predictions, shuffled. `repeats` is one number, or the least and the most."""
    rng = np.random.default_rng(0)
    signal = rng.normal(size=cases)
    actual = HONEST[outcome](rng, signal) if outcome else rng.normal(50 + 10 * signal, 5)
    copies = rng.integers(np.min(repeats), np.max(repeats), cases, endpoint=True)
    frame = pd.DataFrame({"case": range(cases), "y": actual, "site": rng.integers(0, 8, cases)})
    for model in "ab":
        frame[model] = rng.normal(actual, actual.std() / 2)
    frame = frame.loc[frame.index.repeat(copies)]
    frame[["a", "b"]] += rng.normal(0, actual.std() / 20, (len(frame), 2))
    frame = frame.assign(repeat=frame.groupby("case").cumcount(), fold=rng.integers(0, 5, len(frame)))
    return frame.sample(frac=1, random_state=0).assign(row=range(len(frame)))


def backtest(series=6):
    rng = np.random.default_rng(0)
    actual = rng.normal(100, 10, (series, 30))
    rows = [(s, t, t - lead, lead, actual[s, t]) for s in range(series) for t in range(30) for lead in (1, 2, 3, 4)]
    frame = pd.DataFrame(rows, columns=["series", "t", "cutoff", "lead", "y"]).query("0 <= cutoff < 26")
    return frame.assign(a=rng.normal(frame.y, 3), b=rng.normal(frame.y, 3), row=range(len(frame)))


def config(**dataset):
    datasets = {"data": {"path": "data.csv", "actual": "y", **dataset}}
    return {"decision": {"primary_metric": "mae"}, "datasets": datasets, "models": ["a", "b"]}


def cases_of(frame, **dataset):
    return evaluate(config(**dataset), {"data.csv": frame}).data["datasets"]["data"]["cases"]


@pytest.mark.parametrize(
    ("frame", "dataset"),
    [
        (folds(5), {}),
        (folds(2), {"id": "row"}),
        (folds(10, "rounded"), {}),
        (folds(5, "counts", 300), {}),
        (folds(3, "mostly zero"), {}),
        (folds((1, 6)), {}),
        (folds((3, 8), "rounded", 200), {"id": "row"}),
        (folds(5), {"group": "repeat"}),
        (folds(10, "rounded"), {"group": "fold"}),
        (folds((2, 6)), {"group": "fold"}),
        (folds(3, "ratings"), {"id": ["case", "repeat"], "group": "fold"}),
        (pd.concat([folds(1)] * 2), {}),
    ],
)
def test_repeated_folds_stop_until_the_case_is_the_group(frame, dataset):
    with pytest.raises(ConfigError) as raised:
        cases_of(frame, **dataset)
    says(str(raised.value), "repeat like copies", "`group: case`" if "case" in dataset.get("id", ()) else "`group: ")
    assert cases_of(frame, **dataset | {"group": "case"}) == len(frame)


@pytest.mark.parametrize("dataset", [{"group": "site"}, {"dependence": "none"}, {"group": "case", "time": "site"}])
def test_copies_within_a_group_or_declared_independent_go_through(dataset):
    assert cases_of(folds(4), **dataset) == 480


@pytest.mark.parametrize(
    ("series", "dataset"),
    [
        (6, {"id": ["series", "t", "cutoff"], "group": "series"}),
        (6, {"id": ["series", "t", "lead"]}),
        (6, {"id": "row", "group": "series"}),
        (6, {}),
        (1, {}),
    ],
)
def test_overlapping_origins_stop_until_the_origin_is_named(series, dataset):
    frame = backtest(series)
    with pytest.raises(ConfigError, match="`origin: COLUMN`"):
        cases_of(frame, time="t", **dataset)
    assert cases_of(frame, time="t", origin="cutoff", **dataset) == len(frame)


def test_a_series_that_holds_its_value_for_a_while_is_no_copy():
    frame = folds(4).sort_values("case").assign(t=range(480))
    assert cases_of(frame, time="t") == 480


@pytest.mark.parametrize("share", [0, 0.15])
def test_series_that_are_mostly_zero_together_are_no_copies(share):
    frame = folds(1, cases=400).assign(t=np.arange(400) // 2)
    frame["y"] *= np.random.default_rng(0).random(400) < share
    assert cases_of(frame, time="t") == 400


def test_the_command_stops_with_code_2(tmp_path):
    folds(5).to_csv(tmp_path / "data.csv", index=False)
    finished = cli("check", write_config(tmp_path, config()).name, cwd=tmp_path)
    assert finished.code == 2
    says(finished.err, "repeat like copies")


@pytest.mark.parametrize("kind", HONEST)
def test_honest_ties_are_never_taken_for_copies(kind):
    rng = np.random.default_rng(1)
    for cases in (20, 40, 100, 300, 1000, 5000) * 8:
        signal = rng.normal(size=cases)
        actual = HONEST[kind](rng, signal).astype(float)
        errors = actual.mean() + actual.std() * signal / 2 - actual
        for group in (None, rng.integers(0, 6, cases), rng.integers(0, cases // 4, cases)):
            assert not repeat_like_copies(actual, errors, group), cases


def test_the_cases_column_is_the_finest_that_fixes_the_outcome():
    frame = folds((2, 5), "ratings").assign(stars=lambda frame: frame.y.astype(int))
    columns = {name: frame[name].to_numpy() for name in ("row", "fold", "stars", "site", "case", "repeat")}
    assert case_column(frame.y.to_numpy(), columns) == "case"
    del columns["case"], columns["stars"]
    assert case_column(frame.y.to_numpy(), columns) is None
