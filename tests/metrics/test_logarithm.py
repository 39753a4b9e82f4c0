import math

import numpy as np
import pytest

from evalreport.metrics.logarithm import log_of_one_plus


def test_the_logarithm_keeps_its_precision_at_every_size():
    sizes = 1.2345678901234567 * 10.0 ** np.arange(-300, 101)
    values = np.concatenate([[0.0], sizes, -sizes[sizes < 1]])
    assert log_of_one_plus(values) == pytest.approx([math.log1p(value) for value in values], rel=1e-15, abs=0)
