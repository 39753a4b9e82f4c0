"""All the models' distributions, on the same levels and under the same form of CRPS."""

import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from evalreport.cases.alignment.predictions import ModelFindings
from evalreport.cases.distributions.quantile_levels import HUB_LEVELS, after_scale, spelled_levels
from evalreport.cases.distributions.record import Distribution
from evalreport.cases.model import Note
from evalreport.errors import DataError, Problem
from evalreport.plan.model import Plan
from evalreport.plan.sources import source_of
from evalreport.sample import Flags, Floats, Form, Ints
from evalreport.support import overall
from evalreport.support.phrases import count
from evalreport.tables.table import Rows, at_rows


@dataclass
class Distributions:
    """What a `Sample` holds of distributions."""

    forms: list[Form]
    levels: tuple[float, ...]
    quantiles: Floats
    crps: Floats | None
    notes: list[Note]


def _distributions(findings: Mapping[str, ModelFindings]) -> dict[str, Distribution]:
    return {name: found.distribution for name, found in findings.items() if found.distribution}


def level_problems(plan: Plan, dataset: str, findings: Mapping[str, ModelFindings]) -> Iterator[Problem]:
    """A score over fewer or other levels is another score."""
    own = {
        name: set(distribution.levels) for name, distribution in _distributions(findings).items() if distribution.levels
    }
    if not own:
        return
    every, shared = set.union(*own.values()), set.intersection(*own.values())
    if every == shared:
        return
    lacking = [
        f"{name!r} lacks {spelled_levels(sorted(every - levels))}" for name, levels in own.items() if levels < every
    ]
    ways = []
    for name in (name for name, levels in own.items() if levels > shared):
        kept = spelled_levels(after_scale(shared, plan.models[name].scale))
        if column := source_of(plan, dataset, name).quantile_column:
            ways.append(f"add `where: {{{column}: [{kept}]}}` to the predictions")
        else:
            ways.append(f"keep only {kept} in `quantiles`")
    remedy = f"To compare them on those that they share, {' and '.join(dict.fromkeys(ways))}."
    yield Problem(
        f"the models must give the same quantile levels, but {'; '.join(lacking)}",
        f"dataset {dataset!r}",
        remedy if shared else "They share none. Make their forecasts again, at the same levels.",
    )


def ranges_of(
    plan: Plan, dataset: str, findings: Mapping[str, ModelFindings], scored: Flags, kept: Rows
) -> Distributions | None:
    """Takes the distributions out of `findings` one by one, so that the quantiles are never held twice."""
    if not (given := _distributions(findings)):
        return None
    levels = next((distribution.levels for distribution in given.values() if distribution.levels), HUB_LEVELS)
    size = int(np.count_nonzero(scored))
    has_crps = any(distribution.crps is not None for distribution in given.values())
    crps = np.zeros((len(plan.models), size)) if has_crps else None
    ranges = Distributions([], levels, np.zeros((len(plan.models), len(levels), size)), crps, [])
    is_unbiased = _differ_in_draws(given, scored)
    if is_unbiased:
        _require_two_draws(dataset, given, scored)
        message = "The models differ in their number of draws, so CRPS takes its unbiased form, which favours none."
        ranges.notes.append(Note("unbiased_crps", message))
    for model, name in enumerate(plan.models):
        findings[name].distribution = None
        if (own := given.pop(name, None)) is None:
            ranges.forms.append(Form())
            continue
        ranges.forms.append(Form(source_of(plan, dataset, name).kind, own.has_point))
        for row, values in zip(ranges.quantiles[model], own.quantiles_at(levels), strict=True):
            row[:] = at_rows(values, kept)
        if crps is not None and own.crps is not None:
            crps[model] = at_rows(own.crps, kept)
            if is_unbiased and own.crps_bias is not None:
                crps[model] = np.maximum(crps[model] - at_rows(own.crps_bias, kept), 0)
        if own.draws is not None:
            ranges.notes += _uneven_draws(name, own.draws[scored & (own.draws > 0)])
    return ranges


def _differ_in_draws(given: Mapping[str, Distribution], scored: Flags) -> bool:
    counts = np.array([own.draws[scored] for own in given.values() if own.draws is not None])
    return len(counts) > 1 and overall.some("draws differ", ((counts > 0) & (counts < counts.max(axis=0))).any())


def _require_two_draws(dataset: str, given: Mapping[str, Distribution], scored: Flags) -> None:
    for name, own in given.items():
        if own.draws is not None and (lone := int(np.count_nonzero(scored & (own.draws == 1)))):
            message = (
                f"{name!r} has a single draw in {count(lone, 'case')}, and models that differ in their number of "
                "draws need at least two for a fair CRPS"
            )
            raise DataError(Problem(message, f"dataset {dataset!r}", "Add draws, or give it as a point forecast."))


def _uneven_draws(name: str, counts: Ints) -> Iterator[Note]:
    most = overall.largest((name, "most draws"), int(counts.max(initial=0)))
    fewest = overall.least((name, "fewest draws"), int(counts.min()) if len(counts) else sys.maxsize)
    if fewest < most:
        yield Note("uneven_draws", f"{name} has from {fewest:,} to {most:,} draws for a case.", name)
