"""From intervals to a verdict."""
