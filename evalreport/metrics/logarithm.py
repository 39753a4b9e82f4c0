"""The logarithm behind the metrics on the log scale, which is most of what they cost."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from evalreport.sample import Floats


def log_of_one_plus(values: Floats) -> Floats:
    """As exact as `np.log1p`: what the sum rounds away is added back."""
    # Without AVX-512, a whole run of a million cases and 23 levels takes at least a sixth longer with `np.log1p`.
    import numpy as np

    rounded = values + 1
    lost = rounded - 1
    np.subtract(values, lost, out=lost)
    lost /= rounded
    logs = np.log(rounded, out=rounded)
    logs += lost
    return logs
