from unicodedata import normalize

import numpy as np
import pandas as pd
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from tests import job_files
from tests.support import ROOT, cli, run

RNG = np.random.default_rng(0)
Y, A, B = (50 + RNG.normal(0, 9, 40) + RNG.normal(0, 1, (3, 40))).round(2)
IDS = [f"c{number}" for number in range(40)]
DAYS = pd.date_range("2026-03-01", periods=40)


def save(path, **columns):
    path.parent.mkdir(parents=True, exist_ok=True)
    pd.DataFrame(columns).to_csv(path, index=False)


def init(folder, *arguments, out="config.yaml"):
    """The dataset and the models of a config that passes `check` once it has a metric."""
    finished = cli("init", *arguments, "--out", out, cwd=folder)
    assert finished.code == 0, finished.err
    text = (folder / out).read_text(encoding="utf-8")
    (folder / out).write_text(text.replace("  primary_metric:\n", "  primary_metric: mae\n"), encoding="utf-8")
    checked = cli("check", out, cwd=folder)
    assert checked.code == 0, checked.err
    config = yaml.safe_load(text)
    assert config["decision"]["primary_metric"] is None
    return next(iter(config["datasets"].values())), list(config["models"])


def maes(folder):
    scores = next(iter(run(folder / "config.yaml")["datasets"].values()))["scores"]
    return {model: own["mae"]["value"] for model, own in scores.items()}


def expected(first, second):
    return pytest.approx({first: np.abs(Y - A).mean(), second: np.abs(Y - B).mean()})


def refusal(folder, *arguments, code=2):
    finished = cli("init", *arguments, cwd=folder)
    assert finished.code == code
    assert not (folder / "config.yaml").exists()
    return finished.err


def test_a_column_per_model_leaves_features_out_and_says_so(tmp_path):
    save(tmp_path / "a.csv", order_id=IDS, day=DAYS, city=["x", "y"] * 20, km=A / 7, actual=Y, pred_a=A, pred_b=B)
    dataset, _ = init(tmp_path, "a.csv")
    assert dataset == {"path": "a.csv", "actual": "actual", "id": "order_id", "time": "day", "segments": "city"}
    assert "Not taken for models: 'km'" in (tmp_path / "config.yaml").read_text()
    assert maes(tmp_path) == expected("pred_a", "pred_b")


def test_it_says_what_it_guessed_and_records_no_run(tmp_path):
    save(tmp_path / "a.csv", id=IDS, y=Y, first=A, second=B)
    out = cli("init", "a.csv", cwd=tmp_path).out
    assert "2 models, as a column per model" in out
    assert "actual: y  (guessed from its name)" in out
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.csv", "config.yaml"]
    assert "`decision.primary_metric` is required" in cli("check", "config.yaml", cwd=tmp_path).err


def test_neither_the_config_nor_the_output_depends_on_which_model_is_better(tmp_path):
    seen = []
    for folder, (first, second) in {"one": (Y + 0.1, B), "two": (B, Y + 0.1)}.items():
        save(tmp_path / folder / "a.csv", id=IDS, actual=Y, first=first, second=second)
        seen.append((cli("init", "a.csv", cwd=tmp_path / folder), (tmp_path / folder / "config.yaml").read_text()))
    assert seen[0] == seen[1]


@pytest.mark.parametrize("outcomes", ["solution.csv", "q3.csv"])
def test_kaggle_submissions_name_their_column_after_the_outcome(tmp_path, outcomes):
    save(tmp_path / outcomes, Id=range(1461, 1501), SalePrice=Y, Usage=["Public", "Private"] * 20)
    save(tmp_path / "xgb.csv", Id=range(1461, 1501)[::-1], SalePrice=A[::-1])
    save(tmp_path / "blend.csv", Id=range(1461, 1501), SalePrice=B)
    dataset, _ = init(tmp_path, "xgb.csv", outcomes, "blend.csv")
    assert dataset["predictions"] == {"path": "{model}.csv", "column": "SalePrice"}
    assert maes(tmp_path) == expected("xgb", "blend")


def test_a_training_set_is_the_outcomes_of_out_of_fold_predictions(tmp_path):
    save(tmp_path / "train.csv", Id=range(40), model_year=2000 + np.arange(40) % 7, km=B * 90, price=Y)
    save(tmp_path / "xgb.csv", Id=range(40), price=A)
    dataset, models = init(tmp_path, "xgb.csv", "train.csv")
    assert (dataset["path"], dataset["actual"], models) == ("train.csv", "price", ["xgb"])


def test_a_training_set_is_history_beside_a_test_set(tmp_path):
    job_files.yields(tmp_path)
    dataset, models = init(tmp_path, "train.csv", "test.csv", "--actual", "tonnes")
    assert (dataset["history"], dataset["id"], models) == ({"path": "train.csv"}, "field", ["ridge"])


def test_files_that_look_alike_do_not_tell_which_holds_the_outcomes(tmp_path):
    for name, values in {"a": A, "b": B, "c": Y}.items():
        save(tmp_path / f"{name}.csv", id=IDS, target=values)
    assert "--outcomes" in refusal(tmp_path, "a.csv", "b.csv", "c.csv")
    init(tmp_path, "a.csv", "b.csv", "--outcomes", "c.csv")
    assert maes(tmp_path) == expected("a", "b")


def test_files_of_one_name_are_called_after_their_folders(tmp_path):
    save(tmp_path / "runs/forest/oof.csv", id=IDS, y_true=Y, y_pred=A)
    save(tmp_path / "runs/linear/oof.csv", id=IDS, y_true=Y, y_pred=B)
    dataset, _ = init(tmp_path, "runs/forest/oof.csv", "runs/linear/oof.csv")
    assert dataset["predictions"]["path"] == "runs/{model}/oof.csv"
    assert maes(tmp_path) == expected("forest", "linear")


def test_files_of_different_kinds_each_get_their_own_settings(tmp_path):
    save(tmp_path / "truth.csv", order_id=IDS, minutes=Y)
    save(tmp_path / "ours.csv", id=IDS[::-1], guess=A[::-1])
    pd.DataFrame({"order_id": IDS, "minutes": B}).to_parquet(tmp_path / "theirs.parquet")
    init(tmp_path, "truth.csv", "ours.csv", "theirs.parquet")
    assert maes(tmp_path) == expected("ours", "theirs")


def test_one_file_of_predictions_may_be_wide_or_long(tmp_path):
    for layout, columns in {
        "wide": {"id": IDS, "a": A, "b": B},
        "long": {"id": IDS * 2, "model": ["a"] * 40 + ["b"] * 40, "value": [*A, *B]},
    }.items():
        save(tmp_path / layout / "actuals.csv", id=IDS, sales=Y)
        save(tmp_path / layout / "p.csv", **columns)
        init(tmp_path / layout, "actuals.csv", "p.csv")
        assert maes(tmp_path / layout) == expected("a", "b")


@pytest.mark.parametrize("column", ["model", "source"])
def test_a_long_table_is_told_by_its_repeated_cases(tmp_path, column):
    save(tmp_path / "a.csv", case=IDS * 2, **{column: ["NO"] * 40 + ["1.10"] * 40}, actual=[*Y, *Y], value=[*A, *B])
    init(tmp_path, "a.csv")
    assert maes(tmp_path) == expected("NO", "1.10")


def test_a_column_of_car_models_does_not_make_a_long_table(tmp_path):
    save(tmp_path / "a.csv", id=IDS, model=["Golf", "Polo"] * 20, actual=Y, prediction=A)
    dataset, models = init(tmp_path, "a.csv")
    assert (models, dataset["segments"]) == (["prediction"], "model")


def test_a_statsforecast_backtest_keeps_its_intervals_out_of_the_models(tmp_path):
    job_files.demand(tmp_path)
    table = pd.read_csv(tmp_path / "backtest.csv")
    table.assign(**{"AutoETS-lo-80": table["AutoETS"] - 1, "AutoETS-hi-99.5": table["AutoETS"] + 1}).to_csv(
        tmp_path / "backtest.csv"
    )
    dataset, models = init(tmp_path, "sales.csv", "backtest.csv")
    assert models == ["AutoETS", "CrostonSBA"]
    assert dataset == {
        "path": "backtest.csv",
        "actual": "y",
        "id": ["unique_id", "ds", "cutoff"],
        "time": "ds",
        "origin": "cutoff",
        "group": "unique_id",
        "history": {"path": "sales.csv", "season": 52},
        "levels": {"total": {"by": []}, "horizon": {"over": "horizon"}},
    }


def test_a_workbook_with_a_title_is_read(tmp_path):
    job_files.waits(tmp_path, days=20, patients=2)
    chosen = ["--model", "Queue model", "--model", "vendor"]
    dataset, models = init(tmp_path, "waits.xlsx", "--actual", "Wait (min)", *chosen)
    assert (dataset["time"], dataset["group"], dataset["segments"]) == ("Date", "Clinic", "Clinic")
    assert (dataset["id"], models) == ("Visit", ["Queue model", "Vendor"])


@pytest.mark.parametrize(
    ("columns", "option", "answer"),
    [
        ({"p": Y, "q": A, "r": B}, "--actual", "p"),
        ({"actual": Y, "forecast": A, "vendor": B}, "--model", "vendor"),
        ({"actual": Y, "first": A, "rooms": np.arange(40) % 5}, "--model", "first"),
        ({"ordered": DAYS, "shipped": DAYS + pd.Timedelta(days=2), "actual": Y, "a": A}, "--time", "none"),
    ],
)
def test_a_coin_toss_stops_and_names_the_option_that_settles_it(tmp_path, columns, option, answer):
    save(tmp_path / "a.csv", **columns)
    assert option in refusal(tmp_path, "a.csv")
    init(tmp_path, "a.csv", option, answer)


def test_rows_are_never_matched_by_position_unasked(tmp_path):
    pd.DataFrame({"actual": Y}).reset_index().to_csv(tmp_path / "y.csv", index=False)
    pd.DataFrame({"prediction": A}).reset_index().to_csv(tmp_path / "a.csv", index=False)
    assert "--match position" in refusal(tmp_path, "y.csv", "a.csv")
    assert init(tmp_path, "y.csv", "a.csv", "--match", "position")[0]["match"] == "position"


def test_cases_are_never_left_out_unasked(tmp_path):
    save(tmp_path / "a.csv", id=IDS, actual=Y, a=A, b=[None, *B[1:]])
    error = refusal(tmp_path, "a.csv")
    assert "'b' lacks 1" in error
    assert "--missing common" in error
    assert init(tmp_path, "a.csv", "--missing", "common")[0]["missing"] == "common"


def test_a_repeated_row_is_reported_and_the_config_is_still_written(tmp_path):
    save(tmp_path / "a.csv", id=[*IDS, IDS[0]], actual=[*Y, Y[0]], a=[*A, A[0]])
    finished = cli("init", "a.csv", cwd=tmp_path)
    assert finished.code == 3
    assert "1 id is repeated: 'c0'" in finished.err
    assert (tmp_path / "config.yaml").exists()


def test_paths_start_from_the_config(tmp_path):
    save(tmp_path / "data/a.csv", actual=Y, a=A)
    assert init(tmp_path, tmp_path / "data/a.csv", out="plans/new/c.yaml")[0]["path"] == "../../data/a.csv"


def test_nothing_is_overwritten_even_through_a_dangling_link(tmp_path):
    save(tmp_path / "a.csv", actual=Y, a=A)
    before = (tmp_path / "a.csv").read_bytes()
    (tmp_path / "link.yaml").symlink_to("gone.yaml")
    for out in ("a.csv", "link.yaml"):
        finished = cli("init", "a.csv", "--out", out, cwd=tmp_path)
        assert (finished.code, "never overwrites" in finished.err) == (2, True)
    assert (tmp_path / "a.csv").read_bytes() == before
    assert not (tmp_path / "gone.yaml").exists()


def test_every_unreadable_file_is_named(tmp_path):
    (tmp_path / "empty.csv").write_text("")
    (tmp_path / "header.csv").write_text("id,actual\n")
    (tmp_path / "old.csv").write_bytes("actual,modèle\n1,2\n".encode("cp1252"))
    error = refusal(tmp_path, "empty.csv", "header.csv", "old.csv", "absent.csv", code=3)
    assert all(word in error for word in ("empty.csv", "header.csv", "--encoding", "absent.csv"))
    assert init(tmp_path, "old.csv", "--encoding", "cp1252")[1] == ["modèle"]


def test_a_file_from_a_german_spreadsheet_gives_the_same_scores(tmp_path):
    table = pd.DataFrame({"Datum": DAYS.strftime("%d.%m.%Y"), "Ist\nWert": Y, "Alt": A, "Neu": B})
    (tmp_path / "a.csv").write_text("Export\n\n" + table.to_csv(sep=";", decimal=",", index=False), "utf-8-sig")
    assert init(tmp_path, "a.csv", "--actual", "Ist Wert")[0]["time"] == "Datum"
    assert maes(tmp_path) == expected("Alt", "Neu")


AWKWARD = [
    "a: b",
    "x # y",
    "null",
    "on",
    "007",
    "*a",
    "&a",
    "[a]",
    "{model}",
    "it's",
    'say "x"',
    "a\\b",
    "模型",
    "- a",
    "<<",
]


def test_awkward_column_names_stay_text(tmp_path):
    unused = "note_cost\u2028models: [x]\n"
    columns = {name: A + shift for shift, name in enumerate(AWKWARD)}
    save(tmp_path / "a: #1.csv", actual=Y, **columns, **{unused: B})
    assert init(tmp_path, "a: #1.csv", *(f"--model={name}" for name in AWKWARD))[1] == AWKWARD
    assert maes(tmp_path) == pytest.approx({name: np.abs(Y - values).mean() for name, values in columns.items()})


@given(
    st.text(st.characters(exclude_characters="\u00a0\u202f", exclude_categories=["Cs", "Cc"]), min_size=1, max_size=12)
)
def test_any_model_name_in_a_long_table_comes_back_from_the_yaml(tmp_path_factory, name):
    folder, name = tmp_path_factory.mktemp("names"), normalize("NFC", f"{name}.".lstrip("\u200b\ufeff").strip())
    save(folder / "a.csv", id=IDS * 2, model=[name] * 40 + ["b"] * 40, actual=[*Y, *Y], value=[*A, *B])
    assert set(init(folder, "a.csv")[1]) == {name, "b"}


@pytest.mark.parametrize(("file", "model"), [("{v2}.csv", "a"), ("a.csv", "a\x1b[2Jb"), ("a\nb.csv", "a")])
def test_a_name_that_no_config_can_hold_is_refused_as_text(tmp_path, file, model):
    save(tmp_path / file, actual=Y, **{model: A})
    error = refusal(tmp_path, file)
    assert "rename the file, column or model" in error
    assert "\x1b" not in error


def test_the_flagships_files_give_its_config(tmp_path):
    flights = ROOT / "configs/flights"
    dataset, models = init(tmp_path, flights / "outcomes.csv", *sorted(flights.glob("predictions/*.csv")))
    written = yaml.safe_load((ROOT / "configs/flights.yaml").read_text())
    assert set(models) == set(written["models"])
    for key in ("id", "actual", "time", "segments"):
        assert dataset[key] == written["datasets"]["flights"][key]


@pytest.mark.parametrize(
    ("name", "files", "keys"),
    [
        ("steels", ["actuals.csv", "predictions/*"], ["id", "actual", "predictions"]),
        ("electricity", ["*.gz"], ["actual", "time"]),
        ("covid", ["*.csv"], ["actual", "predictions", "time", "group"]),
        ("m3", ["*.gz", "predictions/[BFT]*", "predictions/Auto*"], ["id", "actual", "predictions", "group"]),
    ],
)
def test_published_evaluations_are_recognised(reference_data, name, files, keys):
    folder = reference_data(name)
    paths = [path for pattern in files for path in sorted(folder.glob(pattern))]
    dataset, models = init(
        folder, *paths, *(["--missing=common", "--where=target_type=Deaths"] if name == "covid" else []), out="new.yaml"
    )
    written = yaml.safe_load((folder / "config.yaml").read_text())
    assert set(models) == set(written["models"])
    assert {key: dataset[key] for key in keys} == {key: next(iter(written["datasets"].values()))[key] for key in keys}
