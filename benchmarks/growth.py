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
    process = psutil.Popen([sys.executable, *map(str, arguments)], stdout=DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(member.memory_info().rss for member in (process, *process.children(recursive=True))))
        time.sleep(0.1)
    seconds = time.perf_counter() - start
    return {"status": process.returncode, "seconds": seconds, "peak_mb": peak / 2**20}


if __name__ == "__main__":
    table = literature(studies=1200)
    with tempfile.TemporaryDirectory() as name:
        rows, alone = Path(name, "rows.csv"), "import sys, sorbkit; sorbkit.fit(sys.argv[1])"
        for studies, whole in (("many", table), ("one", table.assign(Study="Simulated laboratory"))):
            for count in (3_500, 35_000):
                whole[:count].to_csv(rows, index=False)
                run, out = Path(name, f"{studies}{count}"), Path(name, f"{count}.csv")
                measured = {
                    "check": watched("-m", "sorbkit", "check", rows),
                    "sorbkit.fit": watched("-c", alone, rows),
                    "fit": watched("-m", "sorbkit", "fit", rows, "-o", run),
                    "predict": watched("-m", "sorbkit", "predict", run, rows, "-o", out),
                }
                show([{"studies": studies, "rows": count, "what": what, **cost} for what, cost in measured.items()])
        pd.concat([table] * 6)[:200_000].to_csv(rows, index=False)
        for out in (Path(name, "out.csv"), Path(name, "out.xlsx")):
            cost = watched("-m", "sorbkit", "predict", Path(name, "many3500"), rows, "-o", out)
            show([{"rows": 200_000, "to": out.suffix, **cost}])
