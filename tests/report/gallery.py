"""Evaluations that stretch the report: few and many models, long and foreign names, several datasets."""

import shutil

import numpy as np
import pandas as pd

from tests.support import ROOT, write_config

HOSTILE = ["<script>alert(1)</script>", "{{ 7*7 }} {% raw %}", "$x^2$ & $y", "=1+1", "_a|b* [l](http://x)", "@team"]


def example(name):
    def make(folder):
        shutil.copytree(
            ROOT / "configs", folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("evalreport-ledger")
        )
        return folder / f"{name}.yaml"

    return make


def simulated(names, cases=400, decision=None, size=100.0, **config):
    def make(folder):
        random = np.random.default_rng(7)
        actual = random.gamma(6, 1 / 6, cases) * size
        frame = pd.DataFrame({"y": actual, "region": random.choice([*names[:2], "North"], cases)})
        for rank, name in enumerate(names):
            noise = random.standard_t(3 + 6 * (rank % 3), cases) * (0.1 + 0.012 * (rank % 3) + 0.004 * rank)
            frame = frame.assign(**{name: actual + size * (noise + random.normal(0, 0.02))})
        frame.to_csv(folder / "data.csv", index=False)
        dataset = {"path": "data.csv", "actual": "y", "segments": ["region"]}
        plan = {
            "decision": {"primary_metric": "mae", **(decision or {})},
            "datasets": {"data": dataset},
            "models": names,
        }
        return write_config(folder, plan | config)

    return make


LONG = [
    f"gradient_boosting_with_weather_and_holiday_features_depth{n % 9}_run_{n:03}_retrained_weekly" for n in range(90)
]
FOREIGN = ["梯度提升模型", "随机森林（基线）", "Нейронная сеть", "Линейная регрессия"]
REGIONS = {name: {"path": "data.csv", "actual": "y", "where": {"region": name}} for name in ("a", "b", "North")}

GALLERY = {
    "flights": example("flights"),
    "reversed_ranking": example("reversed_ranking"),
    "tie": example("tie"),
    "rmsle": example("rmsle"),
    "one_model": simulated(["forest"], decision={"target": 15}, outcome={"name": "waiting time", "unit": "minutes"}),
    "one_case": simulated(["a", "b"], cases=1),
    "ninety": simulated(
        LONG,
        decision={"baseline": LONG[40], "margin": "2%", "target": 13, "question": "Which of the models is best? " * 12},
        costs={"under": 3, "over": 1, "currency": "EUR", "cases_per_year": 50000},
    ),
    "foreign": simulated(
        FOREIGN,
        decision={"baseline": FOREIGN[1], "question": "哪个模型最好？ Какая модель лучше?"},
        outcome={"name": "время доставки", "unit": "分钟"},
    ),
    "hostile": simulated(
        HOSTILE,
        decision={"baseline": HOSTILE[2], "question": HOSTILE[0], "rationale": '<img src="file:///etc/hostname">'},
        title=HOSTILE[1],
        outcome={"name": HOSTILE[3], "unit": "<b>$"},
    ),
    "huge": simulated(["a", "b", "c"], size=3e9, decision={"primary_metric": "r2", "baseline": "c"}),
    "datasets": simulated(["a", "b", "c"], decision={"dataset": "all", "baseline": "c"}, datasets=REGIONS),
}
