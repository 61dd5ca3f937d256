"""The process that does one of the app's jobs: `python -m sorbkit.web.worker JOB_FOLDER`."""

import sys
from contextlib import suppress
from pathlib import Path

from sorbkit import Options
from sorbkit.api import InputError, JsonObject, Progress
from sorbkit.api.curves import curves_of
from sorbkit.api.interactive.workspace import read_state, write_state
from sorbkit.api.running import fit_run
from sorbkit.web.remedies import in_the_app


def _work(folder: Path, order: JsonObject, progress: Progress) -> None:
    options, run = Options(**order.get("options", {})), Path(order["run"]) if "run" in order else None
    if order["job"] == "fit":
        fit_run(order["table"], Path(order["run"]), options, protocol=order["protocol"], progress=progress)
    else:
        curves_of(order.get("table"), options, run=run, out=folder / "results", progress=progress)


def main(folder: Path) -> None:
    stages: dict[str, tuple[int, int]] = {}

    def progress(stage: str, done: int, total: int) -> None:
        stages[stage] = done, total
        with suppress(InputError):  # Windows refuses to replace the file while the server is reading it
            write_state(
                folder, {"stages": [(name, *counts) for name, counts in stages.items() if counts[1]]}, "progress"
            )

    try:
        _work(folder, read_state(folder), progress)
        write_state(folder, {"state": "done"}, "outcome")
    except InputError as error:
        write_state(folder, {"state": "failed", "message": error.worded(in_the_app)}, "outcome")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
