"""What holds for any table, and for any bytes."""

import contextlib
import gzip
import hashlib
import json
import subprocess
import sys
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evalreport.cases.alignment.keys import fingerprint
from evalreport.cases.load import load_cases
from evalreport.errors import EvalreportError
from evalreport.plan.load import plan_from_mapping
from tests.cases.files import csv, pair, parquet, workbook
from tests.support import with_arrays, write_config


def cases_of(config, frames=None):
    return list(map(with_arrays, load_cases(plan_from_mapping(config), list(config["datasets"]), Path(), frames)))


def plain_hash(key):
    """The hash that defines the order of cases, written without arrays."""
    multiplier, mask = 0x9E3779B97F4A7C15, 2**64 - 1
    state = len(key) * multiplier & mask
    for at in range(0, len(key), 8):
        state = (state ^ int.from_bytes(key[at : at + 8], "little")) * multiplier & mask
        state ^= state >> 32
    return (state * multiplier & mask) >> 32


def plain_fingerprint(keys):
    lengths = b"".join(len(key).to_bytes(4, "little") for key in keys)
    return hashlib.sha256(len(keys).to_bytes(8, "little") + lengths + b"".join(keys)).hexdigest()


def test_the_order_of_cases_and_their_fingerprint_never_change(folder):
    ids = [("a", "1"), ("b", "12"), ("café", "2026-03-01"), ("an id of more than sixteen bytes", "007")]
    text = csv("a,b,y,m", *((*parts, 1, 2) for parts in ids))
    (cases,) = cases_of(folder.config({"y.csv": text}, id=["a", "b"], dependence="none"))
    keys = sorted((b"\xff".join(part.encode() for part in parts) for parts in ids), key=plain_hash)
    assert fingerprint(cases.ids) == plain_fingerprint(keys)
    assert fingerprint(cases.ids) == "c181afa6d5b71f9cf08ae629638b1d10a21532432e195ae5f6907561c70b78b4"


@pytest.mark.parametrize("form", ["{:x}", "case-{:012x}"])
def test_ids_that_share_a_hash_are_never_confused(folder, form):
    ids = [form.format(n) for n in np.random.default_rng(0).choice(2**40, 250_000, replace=False)]
    frame = pd.DataFrame({"id": ids, "y": np.arange(len(ids)), "hash": [plain_hash(name.encode()) for name in ids]})
    twins = frame[frame.duplicated("hash")]
    assert len(twins) >= 2
    outcomes = frame.drop(twins.index[:1])  # the model has an extra id with the hash of a case
    predictions = frame.assign(p=frame.y + 0.5).sample(frac=1, random_state=0)
    (cases,) = cases_of(folder.config(pair()), {"y.csv": outcomes, "p.csv": predictions})
    assert np.array_equal(cases.sample.actual, outcomes.sort_values(["hash", "id"]).y)
    assert np.array_equal(cases.sample.predictions[0], cases.sample.actual + 0.5)
    assert cases.coverage["m"].extra == 1
    assert fingerprint(cases.ids) == plain_fingerprint(
        [name.encode() for name in outcomes.sort_values(["hash", "id"]).id]
    )


def _as_csv(frame, **options):
    return frame.to_csv(index=False, **options)


FORMS = {
    "csv": lambda frame: _as_csv(frame),
    "txt": lambda frame: (
        "Export\r\n\r\n" + frame.to_csv(sep=";", decimal=",", lineterminator="\r\n", float_format="%.2f")
    ),
    "tsv": lambda frame: _as_csv(frame.rename(columns=str.upper), sep="\t", quoting=1),
    "csv.gz": lambda frame: gzip.compress(_as_csv(frame).encode("utf-8-sig")),
    "parquet": lambda frame: parquet(frame.reset_index(drop=True)),
    "xlsx": lambda frame: workbook([list(frame), *frame.astype(object).values.tolist()]),
    "jsonl": lambda frame: "\n".join(json.dumps(row, default=str) for row in frame.to_dict("records")),
}
_LABELS = st.text("abAB01 ,;\"'é漢-", min_size=1, max_size=12).filter(lambda text: text == text.strip())
_AMOUNTS = st.integers(-(10**7), 10**7).map(lambda cents: cents / 100)
_ROWS = st.tuples(_LABELS, st.integers(0, 10**12), st.integers(0, 400), _AMOUNTS, _AMOUNTS)


@settings(max_examples=100)
@given(
    rows=st.lists(_ROWS, min_size=1, max_size=8, unique_by=lambda row: row[:3]),
    forms=st.tuples(st.sampled_from(list(FORMS)), st.sampled_from(list(FORMS))),
    seed=st.integers(0, 99),
)
def test_any_table_in_any_form_and_order_gives_the_same_cases(folder, rows, forms, seed):
    frame = pd.DataFrame(rows, columns=["name", "number", "day", "y", "p"])
    frame["day"] = [date(2026, 1, 1) + timedelta(days) for days in frame.day]
    keys = {"id": ["name", "number", "day"], "time": "day", "group": "name", "segments": "number"}
    keys["format"] = {"blank": []}  # any amount may turn up, 99999.99 too
    (clean,) = cases_of(folder.config(pair(), **keys), {"y.csv": frame, "p.csv": frame})
    files = {
        f"{column}.{form}": FORMS[form](frame[[*keys["id"], column]].sample(frac=1, random_state=seed + ord(column)))
        for column, form in zip("yp", forms, strict=True)
    }
    (found,) = cases_of(folder.config(files, **keys))
    assert sorted(zip(found.sample.actual, found.sample.predictions[0], strict=True)) == sorted(row[3:] for row in rows)
    assert fingerprint(found.ids) == fingerprint(clean.ids)
    assert np.array_equal(found.sample.predictions, clean.sample.predictions)
    for ours, theirs in ((found.sample.group, clean.sample.group), (found.sample.period, clean.sample.period)):
        assert (list(ours.names), list(ours.codes)) == (list(theirs.names), list(theirs.codes))


_TABLE = pd.DataFrame({"id": ["a", "b", "c"], "day": ["2026-03-01"] * 3, "y": [1.5, 2, 9], "p": [1, 2.5, 3]})
_SCRAPS = st.sampled_from([b",", b";", b"\n", b"\r", b'"', b"\0", b"\xff", b"-", b"e9", b"Total", b" ", b":", b"."])


@settings(max_examples=400)
@given(
    form=st.sampled_from(list(FORMS)),
    edits=st.lists(
        st.tuples(st.floats(0, 1), st.integers(0, 9), _SCRAPS | st.binary(max_size=6)), min_size=1, max_size=4
    ),
    damaged=st.sampled_from(["y", "p"]),
)
def test_any_damage_to_a_file_ends_in_cases_or_one_of_our_errors(folder, form, edits, damaged):
    content = FORMS[form](_TABLE)
    files = {f"{name}.{form}": content for name in "yp"}
    content = bytearray(content.encode() if isinstance(content, str) else content)
    for place, removed, inserted in edits:
        at = int(place * len(content))
        content[at : at + removed] = inserted
    files[f"{damaged}.{form}"] = bytes(content)
    with contextlib.suppress(EvalreportError):
        (cases,) = cases_of(folder.config(files, id=["id", "day"], time="day", missing="common"))
        assert np.isfinite(cases.sample.actual).all() and np.isfinite(cases.sample.predictions).all()


def test_a_shared_file_is_read_once_and_hashed_as_read(folder, monkeypatch):
    text = "id,part,y,a,b\n1,x,1,2,3\n2,z,1,2,3\n"
    config = folder.config({"y.csv": text}, models=["a", "b"], where={"part": "{dataset}"})
    config |= {
        "datasets": dict.fromkeys("xz", config["datasets"]["data"]),
        "decision": {"primary_metric": "mae", "dataset": "x"},
    }
    opened, plain_open = [], Path.open
    with monkeypatch.context() as patch:
        patch.setattr(
            Path, "open", lambda path, *args, **named: opened.append(path.name) or plain_open(path, *args, **named)
        )
        loaded = cases_of(config)
    assert opened.count("y.csv") == 2  # a glance at its size, then one reading for both datasets
    assert [(cases.describe(0), cases.files[0].sha256) for cases in loaded] == [
        (name, hashlib.sha256(text.encode()).hexdigest()) for name in "12"
    ]


def test_no_file_format_imports_pandas(folder):
    table = _TABLE.assign(day=pd.Timestamp("2026-03-01"))
    files = {f"y.{form}": write(table) for form, write in FORMS.items()}
    models = {form: {"path": f"y.{form}"} for form in FORMS}
    config = folder.config(files, models=models, id=["id", "day"], time="day", group="id", where={"id": ["a", "b"]})
    write_config(folder.path, config)
    script = (
        "import sys, evalreport.cli; sys.exit(evalreport.cli.main(['check', 'config.yaml']) or 'pandas' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode == 0
