import numpy as np
import pyarrow as pa
import pytest

from evalreport.cases.alignment.keys import KEY, Index
from evalreport.tables.arrays import BATCH


@pytest.mark.parametrize("digits", [1, 8])
@pytest.mark.parametrize("longest_run", [1, 3, 40])
def test_every_row_finds_its_id_whether_or_not_they_come_in_runs(digits, longest_run):
    random = np.random.default_rng(0)
    known = [f"case-{number:0{digits}}".encode() for number in range(5000)]
    numbers = random.integers(0, 6000, 2 * BATCH // longest_run + 1000)
    rows = [f"case-{n:0{digits}}".encode() for n in numbers.repeat(random.integers(1, longest_run + 1, len(numbers)))]
    index = Index(pa.array(known, KEY))
    positions = {key: position for position, key in enumerate(index.keys.to_pylist())}
    assert index.find(pa.array(rows, KEY)).tolist() == [positions.get(key, -1) for key in rows]
