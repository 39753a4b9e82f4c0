"""However the cases are cut into parts, the summaries merge to the same results."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from evalreport.analysis.diagnostics.dominance import never_worse
from evalreport.analysis.summaries.ordered import Ordered
from evalreport.cases.load import load_cases
from evalreport.comparison import compare
from evalreport.plan.load import plan_from_mapping
from evalreport.support.parts import Parts
from tests.analysis.test_invariance import leaves
from tests.support import divided

LAYOUTS = {
    "cases": {"dependence": "none"},
    "weights": {"dependence": "none", "weight": "weight"},
    "groups": {"group": "store", "dependence": "group"},
    "panel": {"group": "store", "time": "day", "weight": "weight"},
}


def orders(rng, cases, decimals):
    y = rng.gamma(3, 10, cases)
    models = {name: y + rng.standard_t(4, cases) * scale for name, scale in {"a": 4, "b": 4.1, "c": 6}.items()}
    frame = pd.DataFrame({"y": y, **models, "copy": models["a"], "flat": 30}).round(decimals)
    return frame.assign(
        day=np.arange(cases) // 40,
        store=np.arange(cases) % 40,
        region=rng.choice(["north", "south", "isles"], cases, p=[0.6, 0.39, 0.01]),
        weight=rng.uniform(0.5, 2, cases),
        price=rng.uniform(1, 3, cases),
    )


def at_random(rng, datasets):
    def choose(size):
        shares = rng.dirichlet(np.full(rng.integers(2, 7), 0.7))
        part_of_case = rng.choice(len(shares), size, p=shares)
        return [np.flatnonzero(part_of_case == part) for part in np.unique(part_of_case)]

    return [divided(cases, choose) for cases in datasets]


@pytest.mark.parametrize("metric", ["mae", "r2", "p95_ae", "within", "cost"])
@pytest.mark.parametrize(("layout", "decimals"), [("cases", 0), ("weights", 9), ("groups", 9), ("panel", 0)])
def test_cases_split_at_random_give_the_same_results(metric, layout, decimals):
    rng = np.random.default_rng([len(metric), len(layout)])
    dataset = {"actual": "y", "segments": ["region"], **LAYOUTS[layout]}
    plan = plan_from_mapping(
        {
            "decision": {"primary_metric": metric, "baseline": "c", "margin": "2%", "dataset": "all"},
            "metrics": {"pinball": {"quantile": 0.8}, "within": {"tolerance": 5}},
            "costs": {"over": 1, "under": {"column": "price"}, "cases_per_year": 100},
            "datasets": {name: {"path": f"{name}.csv", **dataset} for name in ("large", "small")},
            "models": ["a", "b", "c", "copy", "flat"],
            "name_cases": True,
        }
    )
    frames = {"large.csv": orders(rng, 6000, decimals), "small.csv": orders(rng, 600, decimals)}
    cases = load_cases(plan, list(plan.datasets), Path(), frames)
    whole, split = compare(plan, cases), compare(plan, at_random(rng, cases))
    expected = {
        path: approx(leaf, rel=1e-9, abs=1e-9) if isinstance(leaf, float) else leaf
        for path, leaf in leaves(whole.model_dump()).items()
    }
    assert leaves(split.model_dump()) == expected


def ordered(values, parts):
    return Ordered.of(Parts(np.array_split(values, parts)), lambda part: (part.copy(), None))


@pytest.mark.parametrize("decimals", [1, 9])
@pytest.mark.parametrize("parts", [1, 7])
def test_quantiles_found_through_bins_are_numpys(parts, decimals):
    values, levels = np.random.default_rng(0).lognormal(size=50_000).round(decimals), np.linspace(0, 1, 37)
    assert ordered(values, parts).quantiles(levels) == approx(np.quantile(values, levels), rel=1e-12)


def test_dominance_found_through_bins_is_that_of_the_full_sorts():
    rng, found = np.random.default_rng(1), set()
    for _ in range(40):
        first = np.sort(np.abs(rng.normal(size=20_000)))
        second, place = first.copy(), rng.integers(100, 19_000)
        # A tiny move within one bin, towards or away from equality, decides.
        second[[place, place + 3]] += rng.choice([-1, 1]) * np.array([-1, 1]) * (first[place + 3] - first[place]) / 2
        tails = [np.sort(errors)[::-1].cumsum() for errors in (first, second)]
        expected = bool((tails[0] <= tails[1] * (1 + 1e-9)).all())
        assert never_worse(ordered(rng.permutation(first), 3), ordered(rng.permutation(second), 2)) is expected
        found.add(expected)
    assert found == {True, False}
