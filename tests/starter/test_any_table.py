import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import cli

COLUMNS = {
    "id": [f"c{row}" for row in range(12)],
    "store_id": [1, 2, 3] * 4,
    "ds": [f"2026-03-{10 + row // 3}" for row in range(12)],
    "cutoff": ["2026-03-01"] * 12,
    "horizon": [1, 2, None] * 4,
    "model": ["a"] * 6 + ["b"] * 5 + [None],
    "team": ["x", "y"] * 6,
    "actual": [3.5, 8, 1, 9, 4, 6] * 2,
    "y": range(12),
    "prediction": [3, 7.5, 2, 8, 5, 5, 4, 9, 1, 7, 4, 7],
    "other": [4, 6, 2, None, 5, 5, 4, 8, 2, 7, 3, 7],
    "weight": [1, 2] * 6,
    "blank": [None] * 12,
    "note": ["NA"] * 12,
    "quantile": [0.1, 0.5, None] * 4,
    "sample_id": [1, 2] * 6,
    "output_type": ["quantile", "pmf", "mean"] * 4,
    "target": ["p", "q", "q"] * 4,
    "q10": [1.5, 2] * 6,
    "q90": [8.5, 9] * 6,
    "other_sd": [1.5, 2] * 6,
    "": range(12),
}
TABLES = st.tuples(st.lists(st.sampled_from(list(COLUMNS)), min_size=1, max_size=7), st.sampled_from([1, 6, 12]))
OPTIONS = ["--actual=actual", "--id=id", "--time=none", "--group=team", "--model=other", "--model-column=model"]
OPTIONS += ["--match=position", "--missing=common", "--outcomes=f0.csv", "--history=f0.csv", "--group=none"]
OPTIONS += ["--where=target=q", "--where=horizon=2..", "--attributes=f1.csv", "--fallback=other", "--levels=yes"]


@settings(max_examples=200)
@given(st.lists(TABLES, min_size=1, max_size=3), st.lists(st.sampled_from(OPTIONS), max_size=3))
def test_any_tables_give_a_config_that_passes_check_or_one_of_our_errors(tmp_path_factory, tables, options):
    folder = tmp_path_factory.mktemp("tables")
    for number, (columns, rows) in enumerate(tables):
        pd.DataFrame(COLUMNS)[columns][:rows].to_csv(folder / f"f{number}.csv", index=False)
    finished = cli("init", *sorted(path.name for path in folder.iterdir()), *options, cwd=folder)
    assert finished.code in (0, 2, 3)
    assert options or "no config can say this" not in finished.err
    if finished.code == 0:
        config = folder / "config.yaml"
        metric = "wis" if "#   wis " in config.read_text() else "mae"
        config.write_text(config.read_text().replace("  primary_metric:\n", f"  primary_metric: {metric}\n"))
        checked = cli("check", config, cwd=folder)
        assert checked.code == 0, checked.err
