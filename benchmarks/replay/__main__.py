"""Replays long backtests, and prints a Markdown table of the verdicts decided and reversed, in percent."""

import argparse
from pathlib import Path

import pandas as pd

from benchmarks.replay.windows import METHODS, Backtest, rates


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.replay", description=__doc__)
    parser.add_argument("folder", type=Path, help="Parquet files with unique_id, ds, cutoff, y and a column per model")
    parser.add_argument("--origins", type=int, nargs="+", default=[3, 4, 6, 12, 24], help="the lengths of window")
    options = parser.parse_args()
    backtests = [Backtest.of(pd.read_parquet(path)) for path in sorted(options.folder.glob("*.parquet"))]
    if not backtests:
        parser.error(f"{options.folder} holds no Parquet file")
    print("| Origins | " + " | ".join(f"{method}: decided | reversed" for method in METHODS) + " |")
    print("|--:|" + "--:|--:|" * len(METHODS))
    for origins in options.origins:
        if replays := [found for backtest in backtests if (found := backtest.replay(origins)) is not None]:
            texts = (f"{rate:.1f}" for pair in rates(replays).values() for rate in pair)
            print(f"| {origins} | " + " | ".join(texts) + " |", flush=True)


if __name__ == "__main__":
    main()
