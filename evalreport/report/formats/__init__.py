"""The output files, one module for each."""
