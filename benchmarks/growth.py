"""Time and peak memory, workers included, as simulated tables grow: python benchmarks/growth.py [model]

With `model`, `sorbkit.fit` and `save` stand in for the whole `fit` command, which takes much longer.
"""

import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL

import pandas as pd
import psutil
from common import show

from sorbkit.tables.simulated import literature

MODEL_ONLY = "import sys, sorbkit; sorbkit.fit(sys.argv[2]).save(sys.argv[4])"


def watched(*arguments: object) -> dict:
    start, peak = time.perf_counter(), 0
    program = ("-c", MODEL_ONLY) if arguments[0] == "fit" and "model" in sys.argv else ("-m", "sorbkit")
    process = psutil.Popen([sys.executable, *program, *map(str, arguments)], stdout=DEVNULL, stderr=DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(member.memory_info().rss for member in (process, *process.children(recursive=True))))
        time.sleep(0.2)
    return {
        "command": arguments[0],
        "status": process.returncode,
        "seconds": time.perf_counter() - start,
        "peak_mb": peak / 2**20,
    }


if __name__ == "__main__":
    table = literature(studies=1200)
    with tempfile.TemporaryDirectory() as name:
        rows, out = Path(name, "rows.csv"), Path(name, "out.csv")
        for count in (3_500, 35_000):
            table[:count].to_csv(rows, index=False)
            run = Path(name, str(count))
            commands = [("check", rows), ("fit", rows, "-o", run), ("predict", run, rows, "-o", out)]
            show([{"rows": count, **watched(*command)} for command in commands])
        pd.concat([table] * 6)[:200_000].to_csv(rows, index=False)
        show([{"rows": 200_000, **watched("predict", Path(name, "3500"), rows, "-o", out)}])
