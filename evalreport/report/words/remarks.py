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
        case "few_periods":
            return (
                f"The time covered holds only {number} separate stretches, too few to tell a lasting gap from one "
                "that lasts only as long as this test."
            )
        case "drift":
            return (
                "The errors, or the gaps between models, stay high or low for long stretches of time, so the "
                "intervals may be too narrow as a guide to other periods."
            )
        case "large_misses":
            return (
                "A small part of the data holds much of the error, so the scores and gaps rest on a few large "
                "misses, and their intervals are only a rough guide."
            )
        case "best_of_many":
            return (
                f"The leader is the best of {number} models that cannot be ruled out, so luck probably flatters "
                "its score and its lead."
            )
        case _:
            assert_never(finding.code)
