"""Times evalreport beside its peers and across its features. See `python -m benchmarks.speed --help`."""
