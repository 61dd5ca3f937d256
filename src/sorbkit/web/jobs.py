"""Long jobs, each in its own process. Their state is on disk, so a reload or a restart loses nothing."""

import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

import psutil

from sorbkit.api import JsonObject
from sorbkit.api.interactive.workspace import Workspace, read_state, write_state


def start(workspace: Workspace, order: JsonObject) -> str:
    """Start the job that `order` describes, and return its token."""
    folder = workspace.create("jobs")
    write_state(folder, order)
    with (folder / "log.txt").open("wb") as log:
        # -P keeps the working folder, which holds the user's own files, off the import path.
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "sorbkit.web.worker", str(folder)],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
        )
    write_state(folder, {"pid": process.pid, "started": psutil.Process(process.pid).create_time()}, "process")
    threading.Thread(target=process.wait, daemon=True).start()
    return folder.name


def _process(folder: Path) -> psutil.Process | None:
    known = read_state(folder, "process")
    with suppress(psutil.Error, KeyError):
        process = psutil.Process(known["pid"])
        if abs(process.create_time() - known["started"]) < 1 and process.status() != psutil.STATUS_ZOMBIE:
            return process
    return None


def status(folder: Path) -> JsonObject:
    """`state` is running, done, failed or cancelled; `stages` lists the progress so far."""
    alive, order, progress = _process(folder), read_state(folder), read_state(folder, "progress")
    stopped = {"state": "failed", "message": f"The job stopped unexpectedly. The details are in {folder / 'log.txt'}."}
    outcome = read_state(folder, "outcome") or ({"state": "running"} if alive else stopped)
    return {
        "token": folder.name,
        "title": order.get("title"),
        "back": order.get("back"),
        "next": order.get("next") or f"/jobs/{folder.name}/results",
        "stages": progress.get("stages", []),
        **outcome,
    }


def cancel(folder: Path) -> None:
    if process := _process(folder):
        with suppress(psutil.Error):
            for member in (*process.children(recursive=True), process):
                member.kill()
            process.wait(5)
        if not read_state(folder, "outcome"):
            write_state(folder, {"state": "cancelled"}, "outcome")
