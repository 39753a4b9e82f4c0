"""Bytes to typed columns. Knows nothing of cases."""
