"""stopwatch.py SECONDS COMMAND...: runs the command, and prints its exit code, times and peak memory as JSON.

It is a small process of its own because a child's peak memory starts from that of its parent.
"""

import json
import resource
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

peaks = {}  # by process. Their sum is at least what they ever held together


def note_peaks(pid):
    with suppress(OSError, IndexError):  # it has ended, or this is not Linux
        peaks[pid] = 1024 * int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0])
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in children.read_text().split():
                note_peaks(child)


def watch():
    while True:
        time.sleep(0.5)
        note_peaks(process.pid)


start = time.perf_counter()
process = subprocess.Popen(sys.argv[2:], stdin=subprocess.DEVNULL, stdout=sys.stderr)
# A timer, since wait(timeout) polls and would add up to 50 ms.
limit = threading.Timer(float(sys.argv[1]), process.kill)
limit.daemon = True
limit.start()
threading.Thread(target=watch, daemon=True).start()
code = process.wait()
seconds = time.perf_counter() - start
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
peak = max(usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024), sum(peaks.values()))
print(json.dumps({"code": code, "seconds": seconds, "cpu_seconds": usage.ru_utime + usage.ru_stime, "peak": peak}))
