"""Scores, intervals, the verdict and its sensitivity. Takes arrays, returns facts, and knows no file or sentence."""
