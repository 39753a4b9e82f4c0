"""Intervals, the verdict and its sensitivity. Takes arrays and knows nothing of files."""
