"""The process that does one of the app's jobs: `python -m sorbkit.web.worker JOB_FOLDER`."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from sorbkit.api.curves import fit_curves, write_curves
from sorbkit.api.model import load
from sorbkit.api.results import results_folder
from sorbkit.api.running import fit_run
from sorbkit.errors import InputError
from sorbkit.learning.parallel import Runner, open_runner
from sorbkit.learning.settings import Settings
from sorbkit.tables.reading import read_experiments
from sorbkit.tables.translation import Options
from sorbkit.web.workspace import read_state, write_state


def _work(folder: Path, order: dict[str, Any], runner: Runner) -> None:
    if order["job"] == "fit":
        fit_run(order["table"], Path(order["run"]), Options(**order["options"]), Settings(order["protocol"]), runner)
        return
    model = load(order["run"]) if "run" in order else None
    experiments = model.predictor.train if model else read_experiments(order["table"], Options(**order["options"]))
    with results_folder(folder / "results", []) as target:
        write_curves(fit_curves(experiments, model, runner), target, runner)


def main(folder: Path) -> None:
    stages: dict[str, tuple[int, int]] = {}

    def progress(stage: str, done: int, total: int) -> None:
        stages[stage] = done, total
        with suppress(InputError):  # Windows refuses to replace the file while the server is reading it
            write_state(
                folder, {"stages": [(name, *counts) for name, counts in stages.items() if counts[1]]}, "progress"
            )

    try:
        with open_runner(None, None, progress) as runner:
            _work(folder, read_state(folder), runner)
        write_state(folder, {"state": "done"}, "outcome")
    except InputError as error:
        write_state(folder, {"state": "failed", "message": str(error)}, "outcome")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
