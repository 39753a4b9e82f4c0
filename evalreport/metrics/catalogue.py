"""Every metric: the records in the two modules beside this one, in their order."""

from evalreport.metrics import of_distributions, of_points
from evalreport.metrics.record import Catalogue, Metric

METRICS = Catalogue(
    (value for module in (of_points, of_distributions) for value in vars(module).values() if isinstance(value, Metric)),
    {"coverage": of_distributions.coverage, "width": of_distributions.width},
)
