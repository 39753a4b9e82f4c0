"""Why the models score as they do. These look at the forecasts themselves, so each kind has its own."""
