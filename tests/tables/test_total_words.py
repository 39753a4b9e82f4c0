"""The quick search that spares most columns a closer look must pass every word for a total."""

import pytest

from evalreport.tables import totals
from evalreport.tables.arrays import from_strings

WORDS = "total subtotal totaal sum summe somme suma gesamt insgesamt overall all итого всего 合计 合計"
MEANS = "average avg mean mittelwert moyenne"


@pytest.mark.parametrize("word", [*WORDS.split(), *MEANS.split()])
@pytest.mark.parametrize("spell", [str.lower, str.upper])
def test_a_lone_label_among_ids_is_noticed(word, spell):
    ids = ["case-1", "case-2"]
    assert not totals.may_name_total(from_strings(ids))
    assert totals.may_name_total(from_strings([*ids, spell(word)]))
