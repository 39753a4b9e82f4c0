"""The keys that say which cases are not independent: time, origin, horizon, group and dependence."""

from evalreport.starter.dialogue.asking import undecided
from evalreport.starter.draft import AS_GIVEN, Draft, Setting
from evalreport.starter.guessing import names, structure
from evalreport.starter.guessing.columns import File
from evalreport.starter.options import Given


def write_clock(draft: Draft, own: File, when: structure.TimeColumns, given: Given) -> None:
    draft.set("time", when.time, AS_GIVEN if given.time else "guessed; cases close in time are not independent")
    draft.set("origin", when.origin, "guessed: when each forecast was made")
    if when.time and not when.origin:
        draft.set("horizon", structure.horizon(own), "guessed: the furthest step ahead")
        if "horizon" not in draft.dataset:
            draft.remarks.append("If the forecasts reach more than one period ahead, add `horizon`.")


def write_group(
    draft: Draft, own: File, ids: list[str], group: Setting, repeats: structure.Repeats, given: Given
) -> None:
    has_time = "time" in draft.dataset
    if repeats.case and not given.group and not (group.value and _holds_cases(own, group.value, repeats.case)):
        group = Setting(repeats.case, "guessed: each of its values is one case, repeated")
    draft.set("group", *group)
    if repeats.are_evident and not group.value and not has_time:
        if not given.group:
            question = "The outcomes repeat as if cases were copied. Which column says which case a row is?"
            raise undecided(question, "Give --group, or --group none if every row is a case of its own.")
        draft.set("dependence", "none", AS_GIVEN)
    if not has_time and own.dates:
        draft.set("dependence", "group" if group.value else "none", "the dates are not used as time")
    elif not has_time and not group.value and len(ids) > 1:
        if not given.group:
            raise undecided("Which column groups cases that are not independent?", "Give --group, or --group none.")
        draft.set("dependence", "none", AS_GIVEN)


def _holds_cases(own: File, group: str, case: str) -> bool:
    """Whether all the repeats of a case are in one group, as a patient's visits are."""
    return bool(names.named(names.GROUP, [group])) and own.combinations([case, group])[1] == own.variety(case)
