"""Data beyond memory, on Dask's workers. Nothing here aligns, checks or scores: it only moves parts and functions."""
