"""The command as a process of its own, which may tune the interpreter as a library must not."""

import gc
import os
from typing import NoReturn


def start() -> NoReturn:
    # Importing and typesetting make millions of objects that all stay alive, so looking for cycles only wastes time.
    gc.set_threshold(2_000_000, 20, 100)
    # Nothing here calls BLAS, whose idle threads would spin on the cores that ours need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Pydantic would read every installed package's metadata, to find plugins that watch what it validates.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
    from evalreport.cli import main

    code = main()
    gc.freeze()  # spares the last collection on the way out
    raise SystemExit(code)


if __name__ == "__main__":
    start()
