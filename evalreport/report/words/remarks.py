"""The sentences for the analysis' findings, which results.json carries beside their codes."""

from typing import assert_never

from evalreport.analysis.findings import Finding
from evalreport.metrics.record import Metric


def sentence_for(finding: Finding, metric: Metric, cases: int) -> str:
    model, number = finding.model, finding.number
    match finding.code:
        case "identical_predictions":
            return f"{finding.other_model} and {model} make the same prediction on every case."
        case "equals_outcomes":
            return f"{model} equals the outcome on every case. Check that the outcomes did not leak into it."
        case "constant_predictions":
            return f"{model} predicts the same value, {number:g}, for every case."
        case "worse_than_mean":
            return f"By squared error, {model} is worse than predicting these cases' own mean (its R² is below 0)."
        case "mostly_zeros":
            return (
                f"{number:,} of the {cases:,} actuals are 0, so a forecast of all zeros can win under "
                f"{metric.label}, however useless it is."
            )
        case "drift" if number:
            return (
                f"The errors change so slowly that the time covered counts as only {number} independent stretches, "
                "so the intervals are wide, and even so are only a rough guide to other periods."
            )
        case "drift":
            return (
                "The errors, or the gaps between models, stay high or low for long stretches of time, so the "
                "intervals may be too narrow as a guide to other periods."
            )
        case "near_target":
            return f"{model} meets the target only narrowly, and a score's interval tends to err on the hopeful side."
        case "near_margin":
            return (
                f"{model} stays within the margin only narrowly, and the test of so wide a margin errs a little on "
                "the hopeful side."
            )
        case "few_misses":
            return (
                "Few or no cases fall on one side of the tolerance, so the true share within it may lie outside its "
                "interval."
            )
        case "large_misses":
            return (
                "A small part of the data holds much of the error, so the true scores may be worse than their "
                "intervals suggest."
            )
        case "few_groups":
            return (
                "The groups are few, or a few outweigh the rest, so on other groups the scores may be worse than "
                "their intervals suggest."
            )
        case "best_of_many":
            return (
                f"The leader is the best of {number} models that are too close to call, so luck probably flatters "
                "its score and its lead."
            )
        case _:
            assert_never(finding.code)
