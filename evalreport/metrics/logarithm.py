"""The logarithm behind the metrics on the log scale, which is most of what they cost."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from evalreport.sample import Floats


def log_of_one_plus(values: Floats) -> Floats:
    """Twice as fast as `np.log1p` without AVX-512, and as exact: what the sum rounds away is added back."""
    import numpy as np

    rounded = values + 1
    lost = rounded - 1
    np.subtract(values, lost, out=lost)
    lost /= rounded
    logs = np.log(rounded, out=rounded)
    logs += lost
    return logs
