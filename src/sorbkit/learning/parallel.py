"""Run independent tasks here or on a Dask cluster, with the same numbers either way."""

import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from typing import Any, TypeVar

from sorbkit.errors import InputError

T = TypeVar("T")
# Called with the stage's name, the tasks done and the tasks in all.
Progress = Callable[[str, int, int], None]
_MOST_DEFAULT_JOBS = 8


def silent(stage: str, done: int, total: int) -> None:
    """Progress that goes nowhere."""


@cache
def _thread_pools() -> Any:
    import sklearn.ensemble  # noqa: F401  (the controller only sees libraries that are loaded)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def on_one_thread(task: Callable[[], T]) -> T:
    """One thread a task: no oversubscription, and sums in the same order on every worker."""
    with _thread_pools().limit(limits=1):
        return task()


def _die_with(parent: int) -> None:
    """Workers would otherwise outlive a killed parent by minutes."""
    import psutil

    def watch() -> None:
        try:
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        finally:
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@dataclass(frozen=True)
class Runner:
    """`jobs` local processes, or the workers of a Dask `client`."""

    jobs: int = 1
    client: Any = None
    progress: Progress = field(default=silent)

    def run(self, stage: str, tasks: Sequence[Callable[[], T]]) -> list[T]:
        """The tasks' results, in order."""
        self.progress(stage, 0, len(tasks))
        results = []
        for result in self._results(tasks):
            results.append(result)
            self.progress(stage, len(results), len(tasks))
        return results

    def _results(self, tasks: Sequence[Callable[[], T]]) -> Iterator[T]:
        if self.client is not None:
            futures = [self.client.submit(on_one_thread, task, pure=False) for task in tasks]
            return (future.result() for future in futures)
        if self.jobs == 1 or len(tasks) < 2:
            return map(on_one_thread, tasks)
        from joblib import Parallel, delayed

        pool = Parallel(
            self.jobs,
            return_as="generator",
            batch_size=1,
            max_nbytes=None,
            initializer=_die_with,
            initargs=(os.getpid(),),
        )
        return pool(delayed(on_one_thread)(task) for task in tasks)


@contextmanager
def open_runner(jobs: int | None, scheduler: str | None, progress: Progress = silent) -> Iterator[Runner]:
    """A runner for `--jobs` and `--scheduler`; -1 jobs means every core."""
    from joblib import cpu_count

    if jobs is not None and jobs < 1 and jobs != -1:
        raise InputError("the number of jobs must be at least 1, or -1 for every core.")
    if scheduler is None:
        yield Runner(
            min(cpu_count(), _MOST_DEFAULT_JOBS if jobs is None else jobs if jobs > 0 else cpu_count()), None, progress
        )
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("--scheduler needs Dask. Install sorbkit with the 'cluster' extra.") from error
    try:
        client = Client(scheduler, timeout=5, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {scheduler}. Start one, or check the address.") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=60)
        except TimeoutError as error:
            raise InputError(f"the scheduler at {scheduler} has had no worker for a minute. Start some.") from error
        yield Runner(1, client, progress)
