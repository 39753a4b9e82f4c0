"""Runs evalreport's intervals and verdicts on simulated data, and prints Markdown tables of rates in percent."""

import argparse
from concurrent.futures import ProcessPoolExecutor

from benchmarks.calibration.tables import TABLES, markdown


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.calibration", description=__doc__)
    parser.add_argument("--table", choices=TABLES, action="append", help="may be repeated (default: all)")
    parser.add_argument("--replications", type=int, default=2000, help="for each cell (default: 2000)")
    parser.add_argument("--processes", type=int, default=1, help="the rates do not depend on it (default: 1)")
    options = parser.parse_args()
    if min(options.replications, options.processes) < 1:
        parser.error("--replications and --processes must be at least 1")
    with ProcessPoolExecutor(options.processes) as pool:
        for key in options.table or TABLES:
            for line in markdown(key, options.replications, pool.map):
                print(line, flush=True)
            print()


if __name__ == "__main__":
    main()
