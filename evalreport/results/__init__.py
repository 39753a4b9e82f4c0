"""The typed records of results.json. Analysis fills them in, and the report reads nothing else."""
