"""stopwatch.py SECONDS COMMAND...: runs the command, and prints its exit code, times and peak memory as JSON.

It is a small process of its own because a child's peak memory starts from that of its parent.
"""

import json
import resource
import subprocess
import sys
import threading
import time

start = time.perf_counter()
process = subprocess.Popen(sys.argv[2:], stdin=subprocess.DEVNULL, stdout=sys.stderr)
# A timer, since wait(timeout) polls and would add up to 50 ms.
limit = threading.Timer(float(sys.argv[1]), process.kill)
limit.daemon = True
limit.start()
code = process.wait()
seconds = time.perf_counter() - start
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(json.dumps({"code": code, "seconds": seconds, "cpu_seconds": usage.ru_utime + usage.ru_stime, "peak": peak}))
