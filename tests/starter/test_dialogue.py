"""The questions of `init`, on a real pseudo-terminal."""

import os
import select
import subprocess
import sys

import pytest
import yaml

from tests.support import cli

pty = pytest.importorskip("pty")
END_OF_INPUT = "\x04"


def converse(folder, *exchanges, header="id,actual,a,b", rows="c1,20,21,25\nc2,30,33,28\nc3,40,38,44\n"):
    """Types each answer once its prompt has appeared. Gives the exit code and all that the screen showed."""
    (folder / "a.csv").write_text(f"{header}\n{rows}")
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "evalreport", "init", "a.csv"]
    with subprocess.Popen(command, cwd=folder, stdin=theirs, stdout=theirs, stderr=theirs) as process:
        os.close(theirs)
        screen = b""
        try:
            for prompt, answer in exchanges:
                start = len(screen)
                while prompt.encode() not in screen[start:]:
                    more = _read(ours)
                    assert more, screen.decode()
                    screen += more
                os.write(ours, (answer() if callable(answer) else answer).encode())
            while more := _read(ours):
                screen += more
            return process.wait(60), screen.decode()
        finally:
            process.kill()
            os.close(ours)


def _read(terminal):
    try:
        return os.read(terminal, 4096) if select.select([terminal], [], [], 60)[0] else b""
    except OSError:  # the other end has closed
        return b""


def written(folder):
    return yaml.safe_load((folder / "config.yaml").read_text())


@pytest.mark.parametrize(
    ("answer", "costs", "metric"),
    [
        ("1", {"large_errors": "proportional"}, "mae"),
        ("2", {"large_errors": "disproportionate"}, "rmse"),
        ("3", {"measured_in": "ratios"}, "rmsle"),
    ],
)
def test_the_costs_suggest_a_metric_that_the_user_confirms(tmp_path, answer, costs, metric):
    code, screen = converse(tmp_path, ("cost you?", f"{answer}\n"), ("shall decide?", "1\n"))
    assert code == 0
    assert f"which calls for {metric}." in screen
    assert "mase" not in screen  # there is no history
    assert (written(tmp_path)["costs"], written(tmp_path)["decision"]["primary_metric"]) == (costs, metric)
    assert cli("check", "config.yaml", cwd=tmp_path).code == 0


def test_prices_are_asked_again_until_they_are_usable_and_give_the_quantile(tmp_path):
    prices = [("such as 0.25:", f"{answer}\n") for answer in ("lots", "-1", "nan", "0", "0", "0.5", "1.5")]
    assert converse(tmp_path, ("Type 1 to 5:", "4\n"), *prices, ("shall decide?", "2\n"))[0] == 0
    config = written(tmp_path)
    assert (config["costs"], config["metrics"]) == ({"over": 0.5, "under": 1.5}, {"pinball": {"quantile": 0.75}})
    checked = cli("check", "config.yaml", cwd=tmp_path)
    assert (checked.code, "does not match" in checked.out) == (0, False)


@pytest.mark.parametrize("last", ["3\n", END_OF_INPUT])
def test_the_suggestion_is_never_taken_by_default(tmp_path, last):
    unanswered = [("Type 1 to 3:", answer) for answer in ("\n", "0\n", "9\n", last)]
    assert converse(tmp_path, ("Type 1 to 5:", "1\n"), *unanswered)[0] == 0
    assert written(tmp_path)["decision"]["primary_metric"] is None


def test_rmsle_is_not_suggested_on_small_outcomes(tmp_path):
    rows = "c1,0.02,0.021,0.025\nc2,0.03,0.033,0.028\nc3,0.04,0.038,0.044\n"
    screen = converse(tmp_path, ("cost you?", "3\n"), ("shall decide?", "1\n"), rows=rows)[1]
    assert "rmsle" not in screen
    assert written(tmp_path)["decision"]["primary_metric"]


def test_a_coin_toss_is_asked(tmp_path):
    exchanges = [("actual outcomes?", "2\n"), ("hold predictions?", "1, 2\n"), ("cost you?", "5\n")]
    assert converse(tmp_path, *exchanges, header="id,vendor,wait,forecast")[0] == 0
    config = written(tmp_path)
    assert (config["datasets"]["a"]["actual"], config["models"]) == ("wait", ["vendor", "forecast"])


def test_a_target_a_fallback_and_wis_are_asked_for(tmp_path):
    rows = [
        f"c{case},{target},{model},{level},{20 + case},{17 + case + 8 * level}"
        for case in range(4)
        for target in ("cases", "deaths")
        for model in ("a", "b")[: 2 if case else 1]
        for level in (0.1, 0.5, 0.9)
    ]
    questions = [("several targets", 2), ("'b' lacks 1", 2), ("fill them?", 1), ("cost you?", 1), ("for wis.", 1)]
    exchanges = [(prompt, f"{answer}\n") for prompt, answer in questions]
    header = "id,target,model,quantile_level,observed,predicted"
    assert converse(tmp_path, *exchanges, header=header, rows="\n".join(rows))[0] == 0
    config = written(tmp_path)
    assert (config["datasets"]["a"]["where"], config["models"]["b"]) == ({"target": "deaths"}, {"fallback": "a"})
    assert config["decision"]["primary_metric"] == "wis"
    assert cli("check", "config.yaml", cwd=tmp_path).code == 0


def test_a_file_that_appears_during_the_questions_is_kept(tmp_path):
    def meanwhile():
        (tmp_path / "config.yaml").write_text("mine")
        return "5\n"

    assert converse(tmp_path, ("cost you?", meanwhile))[0] == 2
    assert (tmp_path / "config.yaml").read_text() == "mine"
