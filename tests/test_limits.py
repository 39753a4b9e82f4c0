"""Input past a stated limit is refused by a process that is short of both memory and processor time."""

import gzip
import io
import resource
import subprocess
import sys
import zipfile

import pytest

from tests.cases.files import workbook

# Arrow sets aside a gigabyte of addresses before it reads anything.
MEMORY, CPU_SECONDS = 2 * 2**30, 20
CONFIG = """\
decision: {primary_metric: mae}
datasets:
  d: {path: y.csv, id: id, actual: y}
models: [m]
"""


def bomb(first, template):
    levels = [f"k{level}: &k{level} " + template % ", ".join([f"*k{level - 1}"] * 10) for level in range(1, 12)]
    return "\n".join([f"k0: &k0 {first}", *levels])


def zipped_workbook():
    saved = io.BytesIO(workbook([["id", "y", "m"], [1, 1, 1]]))
    with (
        zipfile.ZipFile(saved, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/worksheets/sheet2.xml", "w") as sheet,
    ):
        for _ in range(101):
            sheet.write(b" " * 10**7)
    return saved.getvalue()


def table(name, content, config=CONFIG):
    return lambda: {"config.yaml": config.replace("y.csv", name).encode(), name: content()}


def config(text):
    return lambda: {"config.yaml": text.encode()}


PAST_A_LIMIT = {
    "config bytes": (config(CONFIG + "#" * 1_000_001), 2, "1 MB"),
    "depth": (config("a: " + "[" * 100_000), 2, "32 levels"),
    "cycle": (config("a: &a [*a]"), 2, "32 levels"),
    "aliases": (config(bomb("[x]", "[%s]")), 2, "100,000"),
    "merges": (config(bomb("{x: 1}", "{<<: [%s]}")), 2, "100,000"),
    "models": (config(CONFIG.replace("[m]", str([f"m{n}" for n in range(501)]))), 2, "limit is 500"),
    "datasets": (
        config(CONFIG.replace("models:", "".join(f"  d{n}: {{path: p, actual: y}}\n" for n in range(500)) + "models:")),
        2,
        "limit is 500",
    ),
    "segments": (
        table(
            "y.csv",
            lambda: b"id,y,m\n" + b"".join(b"%d,1,2\n" % n for n in range(500_000)),
            CONFIG.replace("actual: y", "actual: y, segments: id"),
        ),
        3,
        "limit is 10,000",
    ),
    "id": (table("y.csv", lambda: b"id,y,m\n" + b"x" * 10_001 + b",1,2\n"), 3, "10,000 bytes"),
    "workbook": (table("y.xlsx", zipped_workbook), 3, "1 GB"),
    "sheet": (table("y.xlsx", lambda: workbook([["id", "y", "m"], *[[]] * 9000, {"XFD": 1}])), 3, "spans over"),
    "gzip": (table("y.csv.gz", lambda: gzip.compress(b"0" * 10**7) * 400), 3, "100 times its size"),
}


def cap():
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_input_past_a_limit_is_refused_by_name(tmp_path, name):
    files, code, limit = PAST_A_LIMIT[name]
    for file, content in files().items():
        (tmp_path / file).write_bytes(content)
    command = [sys.executable, "-m", "evalreport", "run", "config.yaml"]
    finished = subprocess.run(command, cwd=tmp_path, preexec_fn=cap, capture_output=True, text=True, check=False)
    assert (finished.returncode, limit in finished.stderr) == (code, True), finished.stderr
