"""From a model's table to its distributions, whichever way it gives them."""

from evalreport.cases.alignment.values import ModelValues
from evalreport.cases.distributions.draws import read_draws
from evalreport.cases.distributions.quantiles import read_quantiles
from evalreport.cases.distributions.record import Distribution


def read_distribution(reader: ModelValues) -> Distribution:
    kind = reader.own.source.kind
    if kind == "quantiles":
        return read_quantiles(reader)
    if kind == "samples":
        return read_draws(reader, reader.own.requests.quantile_levels)
    from evalreport.cases.distributions.normal import read_normal  # only now, as it loads SciPy

    return read_normal(reader)
