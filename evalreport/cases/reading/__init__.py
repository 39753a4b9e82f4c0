"""Which tables a dataset reads, each read once."""
