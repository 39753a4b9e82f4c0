"""Adds up one dataset's cases, level by level."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from evalreport.cases.alignment.outcomes import Outcomes
from evalreport.cases.forecasting.derive import Derived
from evalreport.cases.forecasting.timeline import TimeLabels
from evalreport.cases.levels import notes
from evalreport.cases.levels.cells import Cells
from evalreport.cases.levels.history import Scales, SummedHistory
from evalreport.cases.levels.series import Kinds, Series
from evalreport.cases.levels.spans import Slots, Spans
from evalreport.cases.model import CasesPart, LevelAccount, Note
from evalreport.cases.segments.labels import in_use, labels_of
from evalreport.cases.weights import evened_out
from evalreport.errors import DataError, Problem
from evalreport.plan.breakdowns import Level
from evalreport.plan.model import Plan
from evalreport.sample import Flags, Floats, Ints, Labels, Sample
from evalreport.support import overall
from evalreport.tables.arrays import Names, pick
from evalreport.tables.table import at_rows


@dataclass(frozen=True)
class SummedCases:
    sample: Sample | None  # None where another part holds all the sums
    account: LevelAccount


@dataclass(frozen=True)
class _Sums:
    """The scored cases' cells by series and span, of which only the whole ones are kept."""

    cells: Cells
    kept: Ints

    @cached_property
    def series(self) -> Ints:
        return self.cells.first[self.kept]

    @cached_property
    def spans(self) -> Ints:
        return self.cells.second[self.kept]

    def of(self, values: Floats) -> Floats:
        return self.cells.sums(values)[self.kept]


class Summer:
    """Holds what the levels share. It keeps the excluded cases too, to say which sums lack them."""

    def __init__(self, cases: CasesPart, plan: Plan, outcomes: Outcomes, derived: Derived, scored: Flags) -> None:
        self._cases, self._plan, self._outcomes, self._derived = cases, plan, outcomes, derived
        self._dataset, self._all_scored = plan.datasets[cases.account.dataset], scored
        self._placed = derived.observed.placed_in_time()
        is_scored = at_rows(scored, self._placed)
        self._scored = None if is_scored.all() else np.flatnonzero(is_scored)
        self._excluded = np.flatnonzero(~is_scored)
        columns = dict(outcomes.segments)
        if self._dataset.group and outcomes.group:
            columns[self._dataset.group] = outcomes.group
        wanted = dict.fromkeys(column for level in self._dataset.levels.values() for column in self._by(level))
        placed = {name: replace(columns[name], codes=at_rows(columns[name].codes, self._placed)) for name in wanted}
        self._kinds = Kinds(at_rows(derived.observed.series, self._placed), placed)

    def level(self, name: str) -> SummedCases:
        level, place = self._dataset.levels[name], f"dataset {self._cases.account.dataset!r}, level {name!r}"
        by = self._by(level)
        series = self._kinds.series(by)
        if level.over is None and series.are_the_groups and self._has_one_case_in_a_slot:
            sample, account = self._as_given(series), self._cases.account
            emptied = overall.total("emptied", len(self._excluded))
            told = list(notes.lacking_parts(account.exclusions, account.size, 0, emptied))
            return SummedCases(sample, LevelAccount(by, told, adds_nothing=not self._cases.sample.forms))
        spans = self._spans(level, place)
        sums = self._sums(series, spans, level, place)
        sample = self._sample(series, spans, sums)
        told = [
            *self._account(series, spans, sums, level),
            *notes.doubtful_values(series, sample, self._plan.name_cases),
        ]
        if "group" in self._dataset.axes:
            told += notes.shared_groups(series)
        if self._derived.past:
            scales = self._scales(series, spans)
            told += notes.history_notes(scales)
            mase, rmsse = (scales or Scales.unknown(series.count)).values[:, sums.series]
            own = Labels(in_use(sums.series)[0], ())
            run = TimeLabels(sample.period, sample.horizon, time=sample.time).runs(own, len(sample))
            sample = replace(sample, mase_scale=mase, rmsse_scale=rmsse, run=run)
        is_kept_elsewhere = series.is_pooled and overall.position() > 0
        return SummedCases(None if is_kept_elsewhere else sample, LevelAccount(by, told))

    def _by(self, level: Level) -> Sequence[str]:
        if level.by is not None:
            return level.by
        return [self._dataset.group] if self._dataset.group else []

    @property
    def _has_one_case_in_a_slot(self) -> bool:
        dataset = self._dataset
        return bool(dataset.id) and set(dataset.id) <= {dataset.group, dataset.time, dataset.origin}

    def _as_given(self, series: Series) -> Sample:
        """A level that merges nothing shares the cases' own arrays."""
        own = self._cases.sample
        segments = self._segments(series, at_rows(series.of_case, self._scored))
        shared = ("weight", "group", "period", "horizon", "time", "mase_scale", "rmsse_scale", "run")
        return Sample(own.actual, own.predictions, segments=segments, **{name: getattr(own, name) for name in shared})

    @cached_property
    def _slots(self) -> Slots:
        return Slots.of(self._derived, self._placed, self._cases.sample)

    def _spans(self, level: Level, place: str) -> Spans:
        if level.over is None:
            return Spans.single(self._slots)
        if level.over == "horizon":
            return Spans.horizons(self._slots, self._derived)
        return Spans.calendar(self._slots, self._derived, level.over, place)

    def _sums(self, series: Series, spans: Spans, level: Level, place: str) -> _Sums:
        by_slot = Cells.of(at_rows(series.of_case, self._scored), at_rows(self._slots.of_case, self._scored))
        if series.is_pooled:
            by_slot = by_slot.pooled()
        if level.over is None:
            return _Sums(by_slot, np.arange(len(by_slot)))
        by_span = Cells.of(by_slot.first, spans.of_slot[by_slot.second])
        whole = np.flatnonzero(by_span.sizes >= spans.needed[by_span.second])
        overall.require_some("whole sums", len(whole))
        if not len(whole):
            whose = " within the forecasts of one origin" if self._dataset.origin and spans.periods else ""
            message = f"the scored cases cover no whole {level.over}{whose}, and a part is not compared as a whole one"
            remedy = (
                "Choose a shorter period, or remove the level. If no row means an outcome of 0, add `absent: zero`."
            )
            raise DataError(Problem(message, place, remedy))
        of_case = by_span.of_entry[by_slot.of_entry]
        sizes = np.bincount(by_span.of_entry, by_slot.sizes).astype(np.int64)
        return _Sums(replace(by_span, of_entry=of_case, sizes=sizes, is_pooled=by_slot.is_pooled), whole)

    def _sample(self, series: Series, spans: Spans, sums: _Sums) -> Sample:
        own, group = self._cases.sample, self._group(series, sums.series)
        weight = None
        if self._outcomes.weight is not None:
            weight = sums.of(self._outcomes.weight[self._all_scored])
        if group and self._dataset.average == "per_group":
            with overall.alone() if series.is_pooled else nullcontext():
                weight = evened_out(weight, group)
        return Sample(
            actual=sums.of(own.actual),
            predictions=np.array([sums.of(row) for row in own.predictions]),
            weight=weight,
            group=group,
            period=_labels(spans.period, sums.spans),
            time=_labels(spans.time, sums.spans),
            horizon=spans.overlap(in_use(sums.spans)[1], self._slots, self._derived, own.horizon),
            segments=self._segments(series, sums.series),
        )

    def _group(self, series: Series, of_sum: Ints) -> Labels | None:
        """The level's series, unless they are parts of the dataset's groups, and so not independent of each other."""
        if series.group is not None and self._outcomes.group:
            codes, used = in_use(series.group[of_sum])
            return Labels(codes, Names(pick(self._outcomes.group.names, used)))
        codes, used = in_use(of_sum)
        if len(used) == 1:
            return None
        values = [pick(found.names, found.codes[used]).to_pylist() for found in series.values.values()]
        return Labels(codes, [" / ".join(parts) for parts in zip(*values, strict=True)])

    def _segments(self, series: Series, of_sum: Ints) -> dict[str, Labels]:
        codes, used = in_use(of_sum)
        of_series = {column: labels_of(found.codes[used], found) for column, found in series.values.items()}
        return {column: Labels(labels.codes[codes], labels.names) for column, labels in of_series.items()}

    def _account(self, series: Series, spans: Spans, sums: _Sums, level: Level) -> Iterator[Note]:
        cells, width = sums.cells, len(spans.needed)
        excluded = series.of_case[self._excluded] * width + spans.of_slot[self._slots.of_case[self._excluded]]
        if series.is_pooled:
            excluded = overall.distinct("cells of excluded cases", np.unique(excluded))
        keys, sizes = cells.first * width + cells.second, cells.sizes[sums.kept]
        lacks, kept = np.isin(keys[sums.kept], excluded), series.total(len(sizes))
        emptied = series.total(len(np.unique(excluded[~np.isin(excluded, keys)])))
        yield from notes.lacking_parts(self._cases.account.exclusions, kept, series.total(int(lacks.sum())), emptied)
        if series.of_group is not None and self._has_one_case_in_a_slot and self._has_regular_times:
            members = np.bincount(series.of_group[self._is_group_scored], minlength=series.count)
            is_short = sizes < members[sums.series] * spans.needed[sums.spans]
            yield from notes.uneven_parts(series.total(int(np.count_nonzero(is_short & ~lacks))), kept)
        left_out = series.total(len(cells) - len(sizes)), series.total(int(cells.sizes.sum() - sizes.sum()))
        yield from notes.partial_spans(str(level.over), *left_out)

    @property
    def _has_regular_times(self) -> bool:
        return bool(self._dataset.time and self._derived.time_axis and self._derived.time_axis.grid)

    @cached_property
    def _is_group_scored(self) -> Flags:
        groups = at_rows(self._derived.observed.series, self._placed)
        count = int(overall.largest("last group", groups.max())) + 1
        return overall.largest("scored groups", np.bincount(at_rows(groups, self._scored), minlength=count) > 0)

    @cached_property
    def _history(self) -> SummedHistory:
        assert self._derived.past
        return SummedHistory(self._derived.past, self._is_group_scored, self._dataset.absent == "zero")

    def _scales(self, series: Series, spans: Spans) -> Scales | None:
        """None where the history cannot be added up alike."""
        past = self._derived.past
        if series.of_group is None or past is None or past.calendar is None:
            return None
        adds_times = not self._dataset.time and self._cases.account.size > np.count_nonzero(self._is_group_scored)
        return None if adds_times else self._history.scales(series, spans)


def _labels(of_span: Labels | None, spans: Ints) -> Labels | None:
    if of_span is None:
        return None
    codes, used = in_use(of_span.codes[spans])
    return Labels(codes, of_span.names if len(used) == of_span.count else [of_span.names[code] for code in used])
