"""What `average: per_group` does to the weights."""

import numpy as np

from evalreport.sample import Floats, Labels


def evened_out(weight: Floats | None, group: Labels) -> Floats:
    """Weights with a mean of 1, under which every group counts the same."""
    weight = np.ones(len(group.codes)) if weight is None else weight
    return weight / np.bincount(group.codes, weight)[group.codes] * (len(weight) / group.count)
