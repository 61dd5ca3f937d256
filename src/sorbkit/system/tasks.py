"""Run independent tasks here or on a Dask cluster, with the same numbers either way."""

import os
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from copy import deepcopy
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, TypeVar

from sorbkit.system.cluster import Cluster, connected
from sorbkit.system.errors import InputError
from sorbkit.system.remedies import Remedy

T = TypeVar("T")
# Called with the stage's name, the tasks done and the tasks in all.
Progress = Callable[[str, int, int], None]
# Most stages have too few tasks to keep more processes busy.
_MOST_DEFAULT_JOBS = 8
# What a worker needs on a table of 35,000 rows.
_BYTES_PER_JOB = 500 * 2**20


def silent(stage: str, done: int, total: int) -> None:
    """Progress that goes nowhere."""


@cache
def _thread_pools(with_scikit_learn: bool) -> Any:
    """A controller only sees the libraries that are loaded, so scikit-learn's arrival takes a new one."""
    import scipy.linalg  # noqa: F401
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@contextmanager
def one_thread() -> Iterator[None]:
    """No oversubscription, and sums in the same order in every process. It is also a decorator."""
    with _thread_pools("sklearn" in sys.modules).limit(limits=1):
        yield


def on_one_thread(task: Callable[[], T]) -> T:
    with one_thread():
        return task()


def _watch_parent(parent: int) -> None:
    """Leave Ctrl+C to the parent, and die with it: workers would otherwise outlive a killed one by minutes."""
    import psutil

    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        try:
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        finally:
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _in_processes(tasks: Sequence[Callable[[], T]], jobs: int) -> Iterator[Iterator[T]]:
    from joblib import Parallel, delayed

    # joblib restarts a worker that has grown by 300 MB, loses nothing by it, and warns of a leak.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs", UserWarning)
    # Results are left unused only after an error, which says enough.
    warnings.filterwarnings("ignore", r"\d+ tasks (have been successfully executed|which were still)", UserWarning)
    pool = Parallel(
        jobs, return_as="generator", batch_size=1, max_nbytes=None, initializer=_watch_parent, initargs=(os.getpid(),)
    )
    try:
        with closing(pool(delayed(task)() for task in tasks)) as coming:
            yield coming
    except BrokenExecutor as error:
        raise InputError(
            "worker_killed", "a worker process was killed, perhaps for lack of memory.", Remedy.FEWER_JOBS
        ) from error


@dataclass(frozen=True)
class Runner:
    """`jobs` local processes, or the workers of a `cluster`.

    A lone task runs in this process, which spares starting others, unless it is to be kept `apart`.
    """

    jobs: int = 1
    cluster: Cluster | None = None
    progress: Progress = silent
    apart: bool = False

    def run(self, stage: str, tasks: Sequence[Callable[[], T]]) -> list[T]:
        """The tasks' results, in order."""
        with self._started(stage, tasks) as results:
            return results()

    def ahead(self, stage: str, tasks: Sequence[Callable[[], T]]) -> AbstractContextManager[Callable[[], list[T]]]:
        """Gives a function that waits for the tasks' results, and shows the stage's progress.

        Local workers start on them at once, so that no core is idle during other work. Leaving stops what is left.
        """
        # Another thread pickles each task when its turn comes, so it must share nothing with what goes on in this one.
        return self._started(stage, deepcopy(tasks) if self.jobs > 1 else tasks)

    @contextmanager
    def _started(self, stage: str, tasks: Sequence[Callable[[], T]]) -> Iterator[Callable[[], list[T]]]:
        tasks = [partial(on_one_thread, task) for task in tasks]
        with ExitStack() as stack:
            if self.cluster:
                coming = self.cluster.results(tasks)
            elif self.jobs == 1 or (len(tasks) < 2 and not self.apart):
                coming = (task() for task in tasks)
            else:
                coming = stack.enter_context(_in_processes(tasks, self.jobs))
            yield partial(self._collected, stage, coming, len(tasks))

    def _collected(self, stage: str, coming: Iterator[T], count: int) -> list[T]:
        self.progress(stage, 0, count)
        results = []
        for result in coming:
            results.append(result)
            self.progress(stage, len(results), count)
        return results


@contextmanager
def open_runner(jobs: int | None, scheduler: str | None, progress: Progress = silent) -> Iterator[Runner]:
    """A runner of `jobs` processes, or of the Dask `scheduler` at that address; -1 jobs means every core."""
    import psutil
    from joblib import cpu_count

    if jobs is not None and jobs < 1 and jobs != -1:
        raise InputError("bad_jobs", "the number of jobs must be at least 1, or -1 for every core.")
    if scheduler is not None:
        with connected(scheduler) as cluster:
            yield Runner(1, cluster, progress)
        return
    if jobs is None:
        jobs = max(min(_MOST_DEFAULT_JOBS, psutil.virtual_memory().available // _BYTES_PER_JOB), 1)
    yield Runner(cpu_count() if jobs == -1 else min(jobs, cpu_count()), None, progress)
