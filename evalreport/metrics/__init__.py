"""The metrics: one record each."""
