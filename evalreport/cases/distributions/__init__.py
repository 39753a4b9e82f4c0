"""Forecasts that are distributions: from quantiles, draws or a normal to quantiles at the same levels, and CRPS."""
