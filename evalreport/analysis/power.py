"""From a pilot, how much data gives a good chance of showing a gain of a given size."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import chdtri, digamma

from evalreport.analysis.decision.data_needed import reach_of
from evalreport.analysis.decision.evidence import OneDataset
from evalreport.analysis.inference.blocks import MOST_BLOCKS
from evalreport.analysis.inference.design import LEAST_CASES, LEAST_EFFECTIVE_UNITS, Design
from evalreport.analysis.inference.gaps import Pairs
from evalreport.analysis.inference.intervals import Estimates, level_for
from evalreport.analysis.inference.percent import error_in
from evalreport.analysis.inference.scorer import Scorer
from evalreport.analysis.inference.spreads import Spread
from evalreport.analysis.ranking import best_first
from evalreport.analysis.summaries.sums import Sums
from evalreport.errors import ConfigError, DataError, Problem
from evalreport.plan.allowance import Allowance
from evalreport.plan.model import Decision
from evalreport.sample import Floats, Ints

RANGE = 0.8  # the share of pilots whose range should hold the size that is truly needed
_FACTORS = np.geomspace(1e-7, 1e7, 3001)[:, None]


@dataclass(frozen=True)
class Size:
    unit: str
    pilot: int
    low: float
    likely: float
    high: float  # infinite where no amount may be enough


@dataclass(frozen=True)
class Advice:
    model: str
    rival: str
    level: float
    sizes: list[Size]  # two where both periods and groups must grow


def advise(scorer: Scorer, models: Sequence[str], decision: Decision, gain: Allowance) -> Advice:
    """For a model whose true gain is `gain`, and whose lead varies from case to case as it does in the pilot."""
    if scorer.shortfalls:
        short = scorer.shortfalls[0]
        message = f"the pilot has {short.have:g} {short.of.replace('_', ' ')}, and an interval needs {short.need}"
        raise DataError(Problem(message, "--dataset", "Use a larger pilot."))
    ranking = [models[index] for index in best_first(scorer.losses, models)]
    model = decision.candidate or next(name for name in ranking if name != decision.baseline)
    rival = decision.baseline or next(name for name in ranking if name != model)
    tries = len(models) - 1 if decision.baseline and not decision.candidate else 1
    level = level_for(decision.confidence, tries)

    pair = np.array([models.index(model)]), models.index(rival)
    excess = _excess(scorer, *pair, decision, gain)
    least, factors = _least_factor(scorer.design), []
    for error in _plausible_errors(_freedom(scorer, *pair, excess)):
        reaches = [reach_of(_resized(view, error), level) for view in excess.spreads]
        enough = excess.moved(-np.max(reaches, axis=0))[:, 0] > 0
        factors.append(max(float(_FACTORS[enough.argmax(), 0]), least) if enough.any() else math.inf)
    sizes = [
        Size(unit, have, *np.ceil(np.round(np.multiply(factors, have), 6)).tolist())
        for unit, have in _units(scorer.design)
    ]
    return Advice(model, rival, level, sizes)


def _excess(scorer: Scorer, model: Ints, rival: int, decision: Decision, gain: Allowance) -> Estimates:
    """Of the supposed gain over the margin, with the pilot's spreads."""
    found = OneDataset(scorer).over_baseline(model, rival, decision)
    room = float(error_in(scorer.values, scorer.metric)[rival])
    supposed = gain.amount * room / 100 if gain.is_percent else gain.amount
    if not found.margin < supposed < room:
        problem = "no more than the margin" if supposed <= found.margin else "more than any model can gain"
        raise ConfigError(
            Problem(f"on this pilot that gain is {problem}", "--gain", "No amount of data would show it.")
        )
    excess, observed = found.excess, float(found.gaps.value[0])
    assert isinstance(excess, Estimates)
    if not any(view.error[0] > 0 for view in excess.spreads):
        raise DataError(Problem("the models' gap never varies in this pilot", "--dataset", "Use another pilot."))
    # An interval for a ratio is as wide as the model's score is large, and the supposed gain changes that score.
    by_ratio = Pairs(scorer, model, np.array([rival]), rival).by_ratio[0] and observed < room
    stretch = (room - supposed) / (room - observed) if by_ratio else 1

    def in_units(steps: Floats) -> Floats:
        return stretch * (excess.moved(steps) - excess.value)

    return Estimates(np.array([supposed - found.margin]), excess.spreads, in_units)


def _resized(view: Spread, error: float) -> Spread:
    """At every size. Over time the blocks stay as many, so fewer periods cost no degree of freedom."""
    grown = replace(view, error=view.error * error).with_more_data(_FACTORS)
    least = np.where(np.isfinite(view.most_freedom), view.freedom, LEAST_EFFECTIVE_UNITS - 1)
    return replace(grown, skew=grown.skew.clip(-1, 1), freedom=np.maximum(grown.freedom, least))


def _freedom(scorer: Scorer, model: Ints, rival: int, excess: Estimates) -> float:
    """Of the pilot's own variance. Heavy tails leave far fewer than there are cases or groups."""
    if scorer.design.periods:
        return float(np.min(max(excess.spreads, key=lambda view: view.error[0]).freedom))
    pairs, count = Pairs(scorer, model, np.array([rival]), rival), scorer.units.count_across

    def powers(chunks: Iterable[Sums]) -> Floats:
        squares = (np.square(pairs.shifts(chunk)) for chunk in chunks)
        return np.add.reduce([np.array([square.sum(), np.square(square).sum()]) for square in squares])

    sums = scorer.units.across(powers, 1)
    assert sums is not None
    second, fourth = sums
    return float(2 / max(fourth / (second**2 or 1) - 1 / count, 2 / (count - 1)))


def _plausible_errors(freedom: float) -> list[float]:
    """The true standard error over the pilot's: at the least, on geometric average, and at the most."""
    low, high = np.sqrt(freedom / chdtri(freedom, [(1 - RANGE) / 2, (1 + RANGE) / 2]))
    return [low, np.sqrt(freedom / 2 / np.exp(digamma(freedom / 2))), high]


def _units(design: Design) -> list[tuple[str, int]]:
    counts = {"period": design.periods, "group": design.groups}
    return [(unit, count) for unit, count in counts.items() if count] or [("case", design.cases)]


def _least_factor(design: Design) -> float:
    """Below which there would be no interval, or a wider one than is reckoned with here."""
    shares = [LEAST_CASES / design.cases, LEAST_EFFECTIVE_UNITS / design.effective_cases]
    if design.groups and design.effective_groups:
        shares.append(LEAST_EFFECTIVE_UNITS / design.effective_groups)
    if design.periods:
        shares.append(min(MOST_BLOCKS * design.horizon / design.periods, 1))
    return max(shares)
