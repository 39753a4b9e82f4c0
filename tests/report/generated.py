"""Evaluations of random configs, and the numbers in a report's text."""

import functools
import re

import numpy as np
import pandas as pd

from evalreport import evaluate
from evalreport.report.view import Report
from evalreport.report.words.front import Front
from evalreport.results.evaluation import ResultsFile
from evalreport.support.phrases import with_names

SEEDS = range(120)
NAMES = ["v2: boosted", "no", "Keep it. Use 7%", "יער", "the"]
NUMBER = re.compile(r"(?<![\w.])−?\d[\d,]*(?:\.\d+)?")
GARBLED = re.compile(r"\b(None|nan|inf)\b|[{}\u2068\u2069]|\.\.| \.| ,|  |(?<![\d.])1 (cases|times)")


def panel(random, models, weeks, stores):
    week, store = np.divmod(np.arange(weeks * stores), stores)
    frame = pd.DataFrame({"week": week, "store": store, "region": np.where(store % 2, "east", "no")})
    frame["y"] = random.gamma(20, 5, len(frame))
    for place, model in enumerate(models):
        noise = random.normal(random.choice([0, 0, -7]), random.choice([8, 9, 16]), len(frame))
        is_twin = place and random.random() < 0.15
        frame[model] = frame[models[place - 1]] if is_twin else np.maximum(frame["y"] + noise, 1)
    return frame


@functools.cache
def generated(seed):
    random = np.random.default_rng(seed)

    def pick(*options):
        return options[random.integers(len(options))]

    models = [NAMES[place] for place in random.permutation(len(NAMES))[: pick(1, 2, 2, 3, 4)]]
    metric = pick("mae", "mae", "rmse", "r2", "within", "wape")
    decision, dataset = {"primary_metric": metric}, {"actual": "y", "segments": ["region"]}
    dataset |= pick({}, {"group": "store"}, {"time": "week"}, {"time": "week", "group": "store"})
    guardrails = [{"metric": "bias_percent", "between": [-4, 4], "evidence": pick("observed", "shown")}]
    if len(models) > 1 and pick(True, True, False):
        decision |= {"baseline": models[0], "margin": pick("0", "2%", "30%", "-10%")}
        guardrails.append({"metric": "mae", "by": "region", "worse_by_at_most": "2%"})
    if len(models) > 1 and pick(True, False, False):
        decision["candidate"] = models[-1]
    if pick(True, False, False):
        decision["guardrails"] = [pick(*guardrails)]
    if len(dataset) == 4 and pick(True, True, False):
        dataset["levels"] = {"total": {"by": []}, "region": {"by": ["region"]}}
        decision |= pick({}, {"level": "region"})
    names = pick(["a"], ["a"], ["a"], ["a", "b"])
    if len(names) > 1:
        decision |= {"dataset": "all"} | pick({}, {"across": "independent"})
    elif metric == "mae" and pick(True, False):
        decision["target"] = pick(5, 7.5, 12)
        decision |= {"margin": 0.5} if "baseline" in decision else {}
    config = {
        "decision": decision,
        "metrics": {"within": {"tolerance": 9}},
        "datasets": {name: {"path": f"{name}.csv", **dataset} for name in names},
        "models": models,
    }
    weeks, stores = pick((2, 30), (12, 24), (12, 24), (24, 8), (2, 4))
    content = evaluate(config, {f"{name}.csv": panel(random, models, weeks, stores) for name in names}).data
    report = Report(ResultsFile(content).evaluation)
    return content, report, Front.of(report)


def prose(text):
    return with_names(text, lambda name: "X")


def numbers(text):
    """Each with the size of its last digit."""
    for written in NUMBER.findall(prose(text)):
        digits = written.replace(",", "").replace("−", "-")
        whole, _, decimals = digits.partition(".")
        zeros = len(whole) - len(whole.rstrip("0"))
        yield float(digits), 10.0 ** (-len(decimals) if decimals else min(zeros, max(len(whole.lstrip("-")) - 2, 0)))
