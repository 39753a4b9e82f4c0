"""Which rows of which file are the same case."""
