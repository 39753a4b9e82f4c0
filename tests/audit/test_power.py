"""The advice on how much data to collect."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from benchmarks.power import World, decided
from tests.audit.project import orders

PILOT = ("--dataset", "orders", "--gain", "10%")


@pytest.mark.parametrize(("unit", "pilot"), [("case", 500), ("group", 60), ("period", 60)])
def test_a_test_of_the_advised_size_decides_about_four_times_in_five(unit, pilot):
    (rate,) = decided(World(unit, pilot), pilots=120, ends=("likely",))
    assert 70 <= rate <= 90


@pytest.mark.parametrize(("margin", "models", "tries"), [(0, 2, 1), (4, 2, 1), (4, 3, 2)])
def test_the_size_is_the_textbooks_for_a_paired_test(project, margin, models, tries):
    errors = np.random.default_rng(0).normal(size=(3, 2000)) * [[1], [0.9], [2]]
    names = ["steady", "erratic", "spare"]
    project.save(pd.DataFrame({"order": range(2000), "minutes": 0} | dict(zip(names, errors, strict=True))))
    project.edit({"models": names[:models], "decision.baseline": "steady", "decision.margin": f"{margin}%"})
    found = re.search(r"about ([\d,]+) cases \(([\d,]+) to ([\d,]+)\)", project.succeed("power", *PILOT))
    likely, low, high = (int(number.replace(",", "")) for number in found.groups())
    old, new = np.abs(errors[:2])
    spread = np.std((1 - margin / 100) * old - new)
    expected = ((norm.isf(0.025 / tries) + norm.ppf(0.8)) * spread / ((10 - margin) / 100 * old.mean())) ** 2
    assert likely == pytest.approx(expected, rel=0.06)
    assert low < likely < high


def test_it_is_a_development_run_on_a_pilot_and_a_look_at_the_deciding_data(project):
    pilot = {"path": "pilot.csv", "actual": "minutes"}
    project.save(orders(seed=1), "pilot.csv").edit({"datasets.pilot": pilot, "decision.dataset": "orders"})
    assert "development run" in project.succeed("power", "--dataset", "pilot", "--gain", "10%")
    assert "after_results" not in project.succeed("register", "--seen-results", "no", "--format", "none")
    assert "as a look" in project.succeed("power", *PILOT)
    project.amend({"decision.target": 1})
    assert project.status() == ("after_results", "amended_after_look")


@pytest.mark.parametrize(
    ("settings", "gain", "code", "cause"),
    [
        ({"decision.baseline": "steady", "decision.margin": "5%"}, "5%", 2, "no more than the margin"),
        ({}, "much", 2, "write a percentage"),
        ({}, "100%", 2, "more than any model can gain"),
        ({"models": ["steady"]}, "5%", 2, "only one"),
        ({"datasets.orders.group": "city"}, "5%", 3, "an interval needs 5"),
    ],
)
def test_what_cannot_be_answered_is_refused(project, settings, gain, code, cause):
    assert cause in project.edit(settings).refuse("power", "--dataset", "orders", "--gain", gain, code=code)
