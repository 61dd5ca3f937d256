"""Tasks on the workers of a Dask scheduler."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any, TypeVar

from sorbkit.system.errors import InputError

T = TypeVar("T")
# Seconds without any worker before giving up; a queue such as Slurm's may need a moment to start one.
PATIENCE = 60
# Fitted models travel between the machines, and mean the same only to the same versions.
_MUST_MATCH = ("sorbkit", "scikit-learn")


@dataclass(frozen=True)
class Cluster:
    client: Any
    address: str

    def results(self, tasks: Sequence[Callable[[], T]]) -> Iterator[T]:
        """In order. Dask runs a lost worker's tasks again on the others."""
        from distributed import CancelledError, KilledWorker

        try:
            for future in [self.client.submit(task, pure=False) for task in tasks]:
                while not self._finishes(future):
                    self.await_worker()
                yield future.result()
        except KilledWorker as error:
            raise InputError(
                "workers_dying",
                "the workers at {address} keep dying on one task. Give them more memory, and try again.",
                address=self.address,
            ) from error
        except Exception as error:
            if self.client.status == "running" and not isinstance(error, CancelledError | OSError):
                raise
            raise InputError(
                "scheduler_lost", "the scheduler at {address} was lost. Start it, and try again.", address=self.address
            ) from error

    @staticmethod
    def _finishes(future: Any) -> bool:
        try:
            future.exception(timeout=2)
        except TimeoutError:
            return False
        return True

    def await_worker(self) -> None:
        try:
            self.client.wait_for_workers(1, timeout=PATIENCE)
        except TimeoutError as error:
            raise InputError(
                "no_worker",
                "the scheduler at {address} has no worker. Start some, and try again.",
                address=self.address,
            ) from error

    def check_versions(self) -> None:
        for name in _MUST_MATCH:
            for worker, theirs in self.client.run(version, name, on_error="return").items():
                if theirs != version(name):
                    found = f"{name} {theirs}" if isinstance(theirs, str) else f"no {name}"
                    raise InputError(
                        "other_version",
                        "the worker at {worker} has {found}, and this computer has {here}. "
                        "Install the same version on every machine.",
                        worker=worker,
                        found=found,
                        here=version(name),
                    )


@contextmanager
def connected(address: str) -> Iterator[Cluster]:
    """A cluster that has a worker and the same software."""
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("dask_missing", "a scheduler needs Dask. Install sorbkit with the 'cluster' extra.") from error
    try:
        client = Client(address, timeout=5, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            "no_scheduler", "no Dask scheduler answers at {address}. Start one, or check the address.", address=address
        ) from error
    with client:
        cluster = Cluster(client, address)
        cluster.await_worker()
        cluster.check_versions()
        yield cluster
