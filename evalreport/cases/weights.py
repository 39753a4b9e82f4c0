"""What `average: per_group` does to the weights."""

import numpy as np

from evalreport.sample import Floats, Labels
from evalreport.support import overall


def evened_out(weight: Floats | None, group: Labels) -> Floats:
    """Weights with a mean of 1, under which every group counts the same."""
    weight = np.ones(len(group.codes)) if weight is None else weight
    of_group = overall.total("weights of groups", np.bincount(group.codes, weight, group.count))
    return weight / of_group[group.codes] * (overall.total("cases to weigh", len(weight)) / group.count)
