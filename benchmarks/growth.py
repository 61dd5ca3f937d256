"""Time and peak memory, workers included, as simulated tables grow: python benchmarks/growth.py"""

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


def watched(*arguments: object) -> dict:
    start, peak = time.perf_counter(), 0
    process = psutil.Popen([sys.executable, "-m", "sorbkit", *map(str, arguments)], stdout=DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(member.memory_info().rss for member in (process, *process.children(recursive=True))))
        time.sleep(0.1)
    seconds = time.perf_counter() - start
    return {"command": arguments[0], "status": process.returncode, "seconds": seconds, "peak_mb": peak / 2**20}


if __name__ == "__main__":
    table = literature(studies=1200)
    with tempfile.TemporaryDirectory() as name:
        rows = Path(name, "rows.csv")
        for count in (3_500, 35_000):
            table[:count].to_csv(rows, index=False)
            run, out = Path(name, str(count)), Path(name, f"{count}.csv")
            commands = [("check", rows), ("fit", rows, "-o", run), ("predict", run, rows, "-o", out)]
            show([{"rows": count, **watched(*command)} for command in commands])
        pd.concat([table] * 6)[:200_000].to_csv(rows, index=False)
        for out in (Path(name, "out.csv"), Path(name, "out.xlsx")):
            show([{"rows": 200_000, "to": out.suffix, **watched("predict", Path(name, "3500"), rows, "-o", out)}])
