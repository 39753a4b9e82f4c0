"""Levels of aggregation: the outcomes, the point forecasts and the history, added up across series and over time."""

from dataclasses import replace

from evalreport.cases.alignment.outcomes import Outcomes
from evalreport.cases.forecasting.derive import Derived
from evalreport.cases.model import CasesPart
from evalreport.errors import DataError, Problem
from evalreport.plan.model import Plan
from evalreport.sample import Flags


def with_levels(cases: CasesPart, plan: Plan, outcomes: Outcomes, derived: Derived, scored: Flags) -> CasesPart:
    """`scored` says which of the outcomes are the cases."""
    account = cases.account
    levels = plan.datasets[account.dataset].levels
    if not levels:
        return cases
    for model, form in zip(plan.models, cases.sample.forms, strict=False):
        if not form.has_point:
            message = f"quantiles do not add up, and {model!r} has no point forecast or median for `levels` to add"
            remedy = "Name its point forecast with `column`, or remove `levels`."
            raise DataError(Problem(message, f"dataset {account.dataset!r}", remedy))
    from evalreport.cases.levels.summing import Summer  # only now, as most runs have no levels

    summer = Summer(cases, plan, outcomes, derived, scored)
    summed = {name: summer.level(name) for name in levels}
    account = replace(account, levels={name: level.account for name, level in summed.items()})
    samples = {name: level.sample for name, level in summed.items() if level.sample is not None}
    return replace(cases, account=account, levels=samples)
