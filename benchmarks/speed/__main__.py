"""Times evalreport as a whole process and prints Markdown tables, with progress on standard error.

The exit code is 1 if a run fails or gives a wrong score. A missed target shows only in the table.
"""

import argparse
import compileall
import os
import platform
import sys
from pathlib import Path

import evalreport
from benchmarks.speed import targets, wide
from benchmarks.speed.measure import TOLERANCE, Failed

SUITES = {"targets": (targets.COMPARISONS, targets.__doc__), "wide": (wide.SCENARIOS, wide.__doc__)}


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    suites = parser.add_subparsers(dest="suite", required=True)
    for name, (choices, words) in SUITES.items():
        suite = suites.add_parser(name, help=words, description=words)
        suite.add_argument("names", nargs="*", metavar="NAME", help=f"default: all of {', '.join(choices)}")
        suite.add_argument("--cache", type=Path, required=True, help="the folder for the data and the environments")
        suite.add_argument("--repeats", type=int, default=1, help="timed runs of each command (default: 1)")
        suite.add_argument("--timeout", type=float, default=1800, help="seconds allowed for a run (default: 1800)")
    suites.choices["wide"].add_argument("--scale", type=float, default=1, help="multiplies every number of cases")

    options = parser.parse_args()
    choices = SUITES[options.suite][0]
    if unknown := [name for name in options.names if name not in choices]:
        parser.error(f"there is no {unknown[0]!r}; the choices are {', '.join(choices)}")
    if options.repeats < 1:
        parser.error("--repeats must be at least 1")
    options.names = list(dict.fromkeys(options.names or choices))
    return options


def main() -> int:
    options = parse()
    # As pip does for the peers. A checkout has no bytecode where PYTHONDONTWRITEBYTECODE is set.
    compileall.compile_dir(Path(evalreport.__file__).parent, quiet=1)
    shared = options.names, options.cache.resolve(), options.repeats, options.timeout
    results = wide.run(*shared, options.scale) if options.suite == "wide" else targets.run(*shared)
    print(
        f"\nevalreport {evalreport.__version__}, Python {platform.python_version()}, {platform.system()} "
        f"{platform.machine()}, {os.cpu_count()} cores. Whole processes; runs of each: {options.repeats}; "
        "median time and highest peak."
    )
    if any(isinstance(result, Failed) for result in results):
        return 1
    print(f"Wherever a run gave scores, they agree with plain NumPy to a relative {TOLERANCE:g}.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
