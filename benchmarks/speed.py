"""Wall time against what users do today: python benchmarks/speed.py [--searches [AUTOGLUON_PYTHON]]

Use an idle machine. `--searches` adds the boosted searches, which take several times longer.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import load, path_of, show

import sorbkit
from sorbkit.models.regressors.fitted import FittedRegressor
from sorbkit.protocols.selection import select
from sorbkit.protocols.settings import PUBLISHED, Settings, protocol_for
from sorbkit.system.tasks import open_runner
from sorbkit.uncertainty.metrics import accuracy

HERE, TRIALS = Path(__file__).parent, 50


def timed(*arguments: object, python: str = sys.executable, repeats: int = 1) -> tuple[float, str]:
    """The least time of a whole process, and what it printed."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        done = subprocess.run([python, *map(str, arguments)], check=True, capture_output=True, encoding="utf-8")
        times.append(time.perf_counter() - start)
    return min(times), done.stdout


def one_booster(name: str, booster: str) -> dict:
    """The script's work: impute, search, fit the best and score the same test rows."""
    start, table = time.perf_counter(), sorbkit.read(path_of(name))
    with open_runner(None, None) as runner:
        chosen = select(table, protocol_for(Settings("boosted", booster, TRIALS)), 0, runner)
    train, test = map(table.take, chosen.split)
    error = accuracy(test.q, FittedRegressor.fit(train, chosen.spec).unbounded(test.frame)).rmse
    return {"what": f"boosted, {booster}", "seconds": time.perf_counter() - start, "test_rmse": error}


def measure(name: str, folder: Path) -> list[dict]:
    table, rows = path_of(name), folder / "rows.csv"
    load(name)[0].sample(100, random_state=0).to_csv(rows, index=False)
    seconds, printed = timed(HERE / "peer_catboost.py", table, TRIALS, 0.3, 0)
    commands = {
        "sorbkit.fit": ("-c", "import sys, sorbkit; sorbkit.fit(sys.argv[1])", table),
        "fit command": ("-m", "sorbkit", "fit", table, "-o", folder / "run"),
    }
    quick = {
        "predict, 100 rows": ("-m", "sorbkit", "predict", folder / "run", rows, "-o", folder / "out.csv"),
        "import pandas, sklearn.ensemble": ("-c", "import pandas, sklearn.ensemble"),
        "--help": ("-m", "sorbkit", "--help"),
        "import pandas": ("-c", "import pandas"),
    }
    results = [{"what": "CatBoost script", "seconds": seconds, "test_rmse": float(printed.split()[1])}]
    results += [
        {"what": "AutoGluon", "seconds": timed(HERE / "peer_autogluon.py", table, python=python)[0]}
        for python in sys.argv[2:]
    ]
    results += [{"what": what, "seconds": timed(*command)[0]} for what, command in commands.items()]
    results += [{"what": what, "seconds": timed(*command, repeats=3)[0]} for what, command in quick.items()]
    results += [one_booster(name, booster) for booster in PUBLISHED["boosted"].regressors if "--searches" in sys.argv]
    return [{"table": name, **result, "of_script": result["seconds"] / seconds} for result in results]


if __name__ == "__main__":
    for name in ("metals", "phosphate"):
        with tempfile.TemporaryDirectory() as folder:
            show(measure(name, Path(folder)))
