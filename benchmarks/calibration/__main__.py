"""Runs evalreport's intervals and verdicts on simulated data, and prints Markdown tables of rates in percent."""

import argparse

from benchmarks.calibration.tables import TABLES, markdown


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.calibration", description=__doc__)
    parser.add_argument("--table", choices=TABLES, action="append", help="may be repeated (default: all)")
    parser.add_argument("--replications", type=int, default=4000, help="for each cell (default: 4000)")
    options = parser.parse_args()
    if options.replications < 1:
        parser.error("--replications must be at least 1")
    for name in options.table or TABLES:
        for line in markdown(TABLES[name], options.replications):
            print(line, flush=True)
        print()


if __name__ == "__main__":
    main()
