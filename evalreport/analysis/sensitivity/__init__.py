"""What would change the ranking, for any kind of forecast: these need only per-case losses."""
