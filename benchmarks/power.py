"""Checks `evalreport power`: draws a pilot, then tests of the sizes that it advises, and counts the decisions."""

import argparse
from dataclasses import dataclass

import numpy as np

from evalreport.analysis.decision.evidence import OneDataset
from evalreport.analysis.decision.verdict import verdict
from evalreport.analysis.inference.scorer import Scorer
from evalreport.analysis.power import advise
from evalreport.analysis.study import Study
from evalreport.metrics.catalogue import METRICS
from evalreport.metrics.record import Settings
from evalreport.plan.allowance import Allowance
from evalreport.plan.model import Decision
from evalreport.sample import Floats, Labels, Sample
from evalreport.support.parts import Parts

_CASES_IN_A_UNIT = 5
_BURN_IN = 30


@dataclass(frozen=True)
class World:
    """Every model's errors have one distribution. The challenger's are then made smaller by the gain."""

    unit: str
    pilot: int
    gain: float = 10
    margin: float = 2
    metric: str = "mae"
    challengers: int = 1
    tails: float = 1000  # the errors' degrees of freedom
    memory: float = 0  # from one period's size of error to the next
    gain_in_pilot: float | None = None

    @property
    def models(self) -> list[str]:
        return ["baseline", *(f"challenger {number}" for number in range(self.challengers))]

    @property
    def decision(self) -> Decision:
        return Decision(primary_metric=self.metric, baseline="baseline", margin=f"{self.margin}%")

    def scorer(self, units: int, gain: float, rng: np.random.Generator) -> Scorer:
        each = 1 if self.unit == "case" else _CASES_IN_A_UNIT
        shape = (len(self.models), units * each)
        errors = rng.standard_t(self.tails, shape[1]) + 0.7 * rng.standard_t(self.tails, shape)
        errors[1] *= 1 - gain / 100
        labels = None
        if self.unit != "case":
            errors *= np.exp(0.2 * self._sizes(units, rng)).repeat(each, axis=1)
            labels = Labels(np.arange(units).repeat(each), [str(unit) for unit in range(units)])
        group, period = (labels if self.unit == unit else None for unit in ("group", "period"))
        sample = Sample(actual=np.zeros(shape[1]), predictions=errors, group=group, period=period)
        axes = {"case": [], "group": ["group"], "period": ["time"]}[self.unit]
        return Study.of(Parts([sample]), self.models, Settings(), axes, 0.95).scorer(METRICS[self.metric])

    def _sizes(self, units: int, rng: np.random.Generator) -> Floats:
        from scipy.signal import lfilter

        shocks = rng.normal(size=(len(self.models), units + _BURN_IN))
        return np.asarray(lfilter([np.sqrt(1 - self.memory**2)], [1, -self.memory], shocks)[:, _BURN_IN:])


WORLDS = {
    "500 cases": World("case", 500),
    "100 cases": World("case", 100),
    "500 cases, 4 challengers": World("case", 500, challengers=4),
    "500 cases, with no gain in the pilot": World("case", 500, gain_in_pilot=0),
    "500 cases, RMSE, heavy tails": World("case", 500, metric="rmse", tails=5),
    "60 groups": World("group", 60),
    "15 groups": World("group", 15),
    "60 periods": World("period", 60),
    "60 periods, autocorrelated at 0.5": World("period", 60, memory=0.5),
    "60 periods, with a gain of 30% in the pilot": World("period", 60, gain_in_pilot=30),
}


def decided(world: World, pilots: int, ends: tuple[str, ...] = ("low", "likely", "high")) -> Floats:
    """For each end of the advice, the percentage of tests of that size in which the better model qualifies."""
    rng, outcomes = np.random.default_rng(0), []
    for _ in range(pilots):
        pilot = world.scorer(world.pilot, world.gain if world.gain_in_pilot is None else world.gain_in_pilot, rng)
        (size,) = advise(pilot, world.models, world.decision, Allowance(world.gain, is_percent=True)).sizes
        tests = (OneDataset(world.scorer(int(getattr(size, end)), world.gain, rng)) for end in ends)
        outcomes.append([world.models[1] in verdict(test, world.models, world.decision).qualified for test in tests])
    return np.asarray(100 * np.mean(outcomes, axis=0))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.power", description=__doc__)
    parser.add_argument("--pilots", type=int, default=500, help="for each row (default: 500)")
    pilots = parser.parse_args().pilots
    print("| Pilot | Low end | Advised size | High end |\n|---|--:|--:|--:|")
    for name, world in WORLDS.items():
        print(f"| {name} | {' | '.join(f'{rate:.0f}%' for rate in decided(world, pilots))} |", flush=True)


if __name__ == "__main__":
    main()
