"""Whether the history's end and the cases' start can be one series, in one unit and at one frequency.

No key overrules a stop here, so only what a launch or a collapse could hardly imitate gets one. The rest gets a notice.
"""

import operator
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from evalreport.cases.forecasting.series import Past
from evalreport.cases.model import Note
from evalreport.errors import DataError, Problem
from evalreport.sample import Floats, Ints
from evalreport.support import overall

_MOST_SERIES = 100  # an even sample of them is evidence enough
_WINDOW = 14  # rows on each side of the seam
_FEWEST_ROWS = 3
_MOST = 0.8  # of the series
_SEVERAL_SERIES = 5
_NOTABLE_FACTOR = 5
_UNIT_FACTOR = 500
_OTHER_SPACING = 1.9
_STEADY = 0.3  # the standard deviation, as a share of the mean
_TOLERANCE = 1.4  # between factors that count as the same


@dataclass(frozen=True)
class _Side:
    """The rows of one series that are next to the seam, in order."""

    sizes: Floats
    times: Ints | None

    @property
    def spacing(self) -> float:
        return np.nan if self.times is None else float(np.diff(self.times).mean())

    @property
    def is_evenly_spaced(self) -> bool:
        return self.times is not None and bool(np.diff(self.times).min() > 0.8 * self.spacing)

    @property
    def variation(self) -> float:
        return float(self.sizes.std() / self.sizes.mean())


@dataclass(frozen=True)
class _Seam:
    history: _Side
    cases: _Side
    is_unprecedented: bool  # whether the cases' level lies outside all that the history has had, zeros aside

    @property
    def factor(self) -> float:
        return float(self.history.sizes.mean() / self.cases.sizes.mean())

    @property
    def spacing_factor(self) -> float:
        return self.history.spacing / self.cases.spacing

    @property
    def is_close(self) -> bool:
        """Over a long break, any growth is possible."""
        before, after = self.history.times, self.cases.times
        if before is None or after is None:
            return True
        return bool(after[0] - before[-1] <= _WINDOW * max(self.history.spacing, self.cases.spacing))

    @property
    def is_slower_before(self) -> bool:
        return self.spacing_factor > _OTHER_SPACING and self.history.is_evenly_spaced

    @property
    def has_totals(self) -> bool:
        """Whether one side is spaced further apart, and is larger by just as much."""
        is_slower_after = self.spacing_factor < 1 / _OTHER_SPACING and self.cases.is_evenly_spaced
        # A sparse test set is slower too, but its outcomes are like some of the history's.
        differs = self.is_slower_before or (is_slower_after and self.is_unprecedented)
        return differs and self.is_close and _are_alike(self.factor, self.spacing_factor)


def continuity_notes(past: Past, dataset: str) -> Iterator[Note]:
    """Raises where they plainly cannot be one series."""
    seams, where = overall.merged("seams", list(_seams(past)), operator.add), f"dataset {dataset!r}"
    if not seams:
        return
    factor = float(np.median([seam.factor for seam in seams]))
    size = max(factor, 1 / factor)
    about = f"about {float(f'{size:.2g}'):,.10g} times {'larger' if factor > 1 else 'smaller'}"
    jump = f"outcomes at the history's end are {about} than those of the first cases"
    if _most([seam.has_totals for seam in seams]):
        message = f"the history seems to have another frequency: the {jump}, and so is the time between their rows"
        raise DataError(Problem(message, where, "Give a history whose rows cover the same periods as the cases' do."))
    if size >= _UNIT_FACTOR and _is_another_unit(seams, factor):
        message = f"the history seems to be in another unit: the {jump}"
        remedy = "Write both files in one unit. If the change is real, use only the history from after it, or none."
        raise DataError(Problem(message, where, remedy))
    if size >= _NOTABLE_FACTOR and _most([seam.is_unprecedented for seam in seams]):
        yield Note("history_level", f"The {jump}. If the unit differs, MASE and naive models are wrong.")
    if _most([seam.is_slower_before for seam in seams]):
        message = "The history's rows are further apart than the cases'."
        yield Note("history_spacing", f"{message} If they cover longer periods, MASE and naive models are wrong.")


def _is_another_unit(seams: Sequence[_Seam], factor: float) -> bool:
    if not _most([seam.is_unprecedented and seam.is_close and _are_alike(seam.factor, factor) for seam in seams]):
        return False
    # A unit leaves the relative variation as it was, while a trickle before a launch is far more erratic.
    if np.median([abs(seam.history.variation - seam.cases.variation) for seam in seams]) > _STEADY:
        return False
    if len(seams) >= _SEVERAL_SERIES:
        return True
    # A few series can jump alike by chance, but hardly from one steady level to just a thousand times it.
    is_round = _are_alike(factor, 1000.0 ** round(np.log10(factor) / 3))
    return is_round and all(max(seam.history.variation, seam.cases.variation) < _STEADY for seam in seams)


def _are_alike(first: float, second: float) -> bool:
    return 1 / _TOLERANCE < first / second < _TOLERANCE


def _most(findings: Sequence[bool]) -> bool:
    return sum(findings) >= _MOST * len(findings)


def _seams(past: Past) -> Iterator[_Seam]:
    """Of the series that have enough outcomes on both sides, not all of them zero."""
    history, cases = past.history, past.cases
    times = cases.history_time if past.calendar else None
    sampled = np.arange(past.series_count) % -(-past.series_count // _MOST_SERIES) == 0
    rows = np.flatnonzero(sampled[cases.series] & ~np.isnan(cases.actual))
    rows = rows[np.argsort(cases.series[rows].astype(np.int32), kind="stable")]
    for own in np.split(rows, np.flatnonzero(np.diff(cases.series[rows])) + 1):
        if len(own) < _FEWEST_ROWS:
            continue
        series = cases.series[own[0]]
        start, stop = history.group.searchsorted(np.array([series, series + 1], history.group.dtype))
        if times:
            codes = times.codes[own]
            early = np.flatnonzero(codes <= codes.min() + 100 * _WINDOW)  # spares sorting a long series
            first_codes, at = (found[:_WINDOW] for found in np.unique(codes[early], return_index=True))
            after = _Side(np.abs(cases.actual[own[early[at]]]), times.distinct[first_codes])
            stop = start + np.searchsorted(history.time[start:stop], times.distinct[first_codes[0]])
        else:
            after = _Side(np.abs(cases.actual[own]), None)
        sizes = np.abs(history.value[start:stop])
        last = np.flatnonzero(~np.isnan(sizes))[-_WINDOW:]
        before = _Side(sizes[last], history.time[start + last] if times and not history.repeat else None)
        if all(len(side.sizes) >= _FEWEST_ROWS and side.sizes.any() for side in (before, after)):
            sizes, level = sizes[sizes > 0], after.sizes[after.sizes > 0].mean()
            yield _Seam(before, after, not sizes.min() / _TOLERANCE <= level <= sizes.max() * _TOLERANCE)
