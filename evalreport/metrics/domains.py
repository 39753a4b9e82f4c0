"""Where metrics are undefined. Each function gives every model's reason, or None."""

from collections.abc import Sequence

import numpy as np

from evalreport.metrics.record import Undefined
from evalreport.sample import Flags, Sample


def _are(count: int, noun: str, of: str = "") -> str:
    return f"1 {noun}{of} is" if count == 1 else f"{count:,} {noun}s{of} are"


def _count(flags: Flags) -> int:
    return int(np.count_nonzero(flags))


def varying_actuals(sample: Sample, models: Sequence[str]) -> list[Undefined | None]:
    constant = sample.actual.min() == sample.actual.max()
    return [("the actuals are constant", len(sample)) if constant else None] * len(models)


def no_zero_actual(sample: Sample, models: Sequence[str]) -> list[Undefined | None]:
    zeros = _count(sample.actual == 0)
    return [(f"{_are(zeros, 'actual')} 0", zeros) if zeros else None] * len(models)


def some_nonzero_actual(sample: Sample, models: Sequence[str]) -> list[Undefined | None]:
    return [None if sample.actual.any() else ("every actual is 0", len(sample))] * len(models)


def no_negative_value(sample: Sample, models: Sequence[str]) -> list[Undefined | None]:
    if negative := _count(sample.actual < 0):
        return [(f"{_are(negative, 'actual')} negative", negative)] * len(models)
    counts = [_count(row < 0) for row in sample.predictions]
    return [
        (f"{_are(count, 'prediction', f' of {model}')} negative", count) if count else None
        for model, count in zip(models, counts, strict=True)
    ]


def scalable_history(sample: Sample, models: Sequence[str]) -> list[Undefined | None]:
    if sample.mase_scale is None:
        return [("the history has no time column to put it in order", len(sample))] * len(models)
    causes, total = [], 0
    for fault, cases in (("flat", sample.mase_scale == 0), ("too short", np.isnan(sample.mase_scale))):
        if count := _count(cases):
            total += count
            if sample.group is None:
                causes.append(f"the history is {fault}")
                continue
            groups = np.unique(sample.group.codes[cases])
            first = f"“{sample.group.names[int(groups[0])]}”"
            whose = f"group {first}" if len(groups) == 1 else f"{len(groups):,} groups, such as {first},"
            causes.append(f"the history of {whose} is {fault}")
    return [(" and ".join(causes), total) if causes else None] * len(models)
