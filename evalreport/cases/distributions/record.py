"""One model's distributions, in the order of the cases."""

from collections.abc import Callable
from dataclasses import dataclass

from evalreport.cases.distributions.quantile_levels import Levels
from evalreport.sample import Flags, Floats, Ints


@dataclass(frozen=True)
class Distribution:
    """After the model's transform, scale, offset and floor. A case that it lacks is NaN throughout."""

    quantiles_at: Callable[[Levels], Floats]  # by level and case, at the levels on which the models are compared
    centre: Floats  # the point forecast, or else the median, or else the nearest to it that the quantiles reach
    floored: Flags  # the cases in which the floor raised some value
    has_point: bool = True
    centre_level: float = 0.5
    levels: Levels = ()  # where it gives only these
    crps: Floats | None = None
    draws: Ints | None = None  # how many each case has
    crps_bias: Floats | None = None  # how far `crps` lies above its unbiased form
