"""Every run of consecutive origins in one long backtest, judged as if it were the whole backtest."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from evalreport.analysis.study import Study
from evalreport.metrics.of_points import MAE, RMSE
from evalreport.metrics.record import Metric, Settings
from evalreport.sample import Floats, Ints, Labels, Sample
from evalreport.support.parts import Parts

LATER_ORIGINS = 12
CONFIDENCE = 0.95
METHODS = ("t test", "evalreport")


@dataclass(frozen=True)
class Backtest:
    actual: Floats
    predictions: Floats  # a row for each model
    series: Ints
    origin: Ints  # numbered in order; their forecasts do not overlap

    @classmethod
    def of(cls, table: pd.DataFrame) -> "Backtest":
        predictions = table.drop(columns=["unique_id", "ds", "cutoff", "y"]).to_numpy(float).T
        series, origin = (pd.factorize(table[column], sort=True)[0] for column in ("unique_id", "cutoff"))
        return cls(table["y"].to_numpy(float), predictions, series, origin)

    def replay(self, origins: int) -> Floats | None:
        """For each method, the shares of verdicts that are decided and that are reversed. None if too short."""
        first, second = np.triu_indices(len(self.predictions), 1)
        outcomes = []
        for start in range(self.origin.max() + 2 - origins - LATER_ORIGINS):
            window, later = self._cases(start, origins), self._cases(start + origins, LATER_ORIGINS)
            for metric in (MAE, RMSE):
                later_losses = self._losses(later, metric).sum(axis=1)
                truth = np.sign(later_losses[second] - later_losses[first])
                said = np.array([judge(window, metric, first, second) for judge in (self._t_test, self._evalreport)])
                outcomes.append(np.column_stack([(said != 0).mean(axis=1), (said * truth < 0).mean(axis=1)]))
        return np.array(outcomes).mean(axis=0) if outcomes else None

    def _cases(self, start: int, origins: int) -> Ints:
        return np.flatnonzero((self.origin >= start) & (self.origin < start + origins))

    def _losses(self, cases: Ints, metric: Metric) -> Floats:
        return np.abs(self.predictions[:, cases] - self.actual[cases]) ** metric.degree

    def _t_test(self, cases: Ints, metric: Metric, first: Ints, second: Ints) -> Floats:
        """Paired, over series. 1 where the first model is shown to be better, −1 where the second is, and else 0."""
        series = pd.factorize(self.series[cases])[0]
        totals = np.array([np.bincount(series, losses) for losses in self._losses(cases, metric)])
        test = stats.ttest_rel(totals[second], totals[first], axis=1)
        return np.where(test.pvalue < 1 - CONFIDENCE, np.sign(test.statistic), 0)

    def _evalreport(self, cases: Ints, metric: Metric, first: Ints, second: Ints) -> Floats:
        """Between two models, a verdict is clear exactly when their gap's interval excludes 0."""
        group, period = _labels(self.series[cases]), _labels(self.origin[cases])
        sample = Sample(self.actual[cases], self.predictions[:, cases], None, group, period)
        models = [str(model) for model in range(len(self.predictions))]
        study = Study.of(Parts([sample]), models, Settings(), ["time", "group"], CONFIDENCE)
        low, high = study.scorer(metric).gaps(first, second).bounds(CONFIDENCE)
        return np.select([low > 0, high < 0], [1.0, -1.0])


def _labels(values: Ints) -> Labels:
    names, codes = np.unique(values, return_inverse=True)
    return Labels(codes, [str(name) for name in names])


def rates(replays: Sequence[Floats]) -> dict[str, tuple[float, float]]:
    """By method, in percent: how many are decided, and how many of those are reversed. Each backtest counts alike."""
    shares = np.mean(replays, axis=0).tolist()
    return {
        method: (100 * decided, 100 * contradicted / decided if decided else 0)
        for method, (decided, contradicted) in zip(METHODS, shares, strict=True)
    }
