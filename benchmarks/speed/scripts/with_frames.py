"""with_frames.py pandas|polars: evalreport's Python interface, on data frames that stand in for the Parquet files."""

import importlib
import sys
from pathlib import Path

import evalreport

library = importlib.import_module(sys.argv[1])
frames = {path.name: library.read_parquet(path) for path in Path().glob("*.parquet")}
evalreport.evaluate("config.yaml", frames=frames).write("reports/config", ["html"])
