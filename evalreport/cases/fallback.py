"""`fallback`: fills the cases that a model lacks with another model's final predictions."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from evalreport.cases.distributions.together import Distributions
from evalreport.cases.model import Note
from evalreport.errors import DataError, Problem
from evalreport.plan.model import Plan
from evalreport.sample import Flags, Floats
from evalreport.support import overall
from evalreport.support.phrases import count


def _pairs(plan: Plan) -> Iterator[tuple[int, int]]:
    """The positions of each model that has a fallback, and of that fallback."""
    names = list(plan.models)
    for position, model in enumerate(plan.models.values()):
        if model.fallback:
            yield position, names.index(model.fallback)


def fill_points(plan: Plan, predictions: Floats) -> Flags | None:
    """In place. Flags what was filled, by model and case."""
    if not any(_pairs(plan)):
        return None
    filled = np.zeros(predictions.shape, bool)
    for model, fallback in _pairs(plan):
        filled[model] = np.isnan(predictions[model]) & ~np.isnan(predictions[fallback])
        np.copyto(predictions[model], predictions[fallback], where=filled[model])
    return filled


def fill_ranges(plan: Plan, ranges: Distributions, filled: Flags, predictions: Floats, actual: Floats) -> None:
    """In place. A filled model keeps only what its fallback has too, and a point is a range of no width."""
    names = list(plan.models)
    for model, fallback in _pairs(plan):
        form, other, cases = ranges.forms[model], ranges.forms[fallback], filled[model]
        if not overall.some((model, "takes its fallback"), cases.any()):
            continue
        if form.kind == "point":
            if not other.has_point:
                message = f"the fallback {names[fallback]!r} has neither a point forecast nor a median"
                raise DataError(Problem(message, f"model {names[model]!r}", "Give it a `column`, or name another."))
            continue
        is_point = other.kind == "point"
        np.copyto(
            ranges.quantiles[model], predictions[fallback] if is_point else ranges.quantiles[fallback], where=cases
        )
        kind = "quantiles" if other.kind == "quantiles" else form.kind
        ranges.forms[model] = replace(form, kind=kind, has_point=form.has_point and other.has_point)
        if ranges.crps is not None and kind == "quantiles":
            ranges.crps[model] = 0
        elif ranges.crps is not None:
            theirs = np.abs(actual - predictions[fallback]) if is_point else ranges.crps[fallback]
            np.copyto(ranges.crps[model], theirs, where=cases)


def fallback_notes(plan: Plan, filled: Flags, ranges: Distributions | None) -> Iterator[Note]:
    names = list(plan.models)
    for model, fallback in _pairs(plan):
        number = overall.count((model, "filled"), filled[model])
        message = (
            f"{names[model]} takes the forecast of its fallback, {names[fallback]}, in {number:,} of "
            f"{count(overall.total('scored', filled.shape[1]), 'case')}"
        )
        if number and ranges and ranges.forms[model].kind != "point" and ranges.forms[fallback].kind == "point":
            message += ", as a range of no width"
        yield Note("fallback", f"{message}.", names[model], number)
