import socket
import subprocess
import sys
from contextlib import ExitStack

import pytest

import sorbkit

distributed = pytest.importorskip("distributed")


@pytest.fixture
def address():
    """A loopback address on which nothing listens yet."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return f"tcp://127.0.0.1:{listener.getsockname()[1]}"


def test_a_cluster_that_loses_a_worker_gives_the_local_numbers(address, known, unseen, model, tmp_path):
    with ExitStack() as stack:

        def start(*arguments):
            command = [
                sys.executable,
                "-m",
                "dask",
                *arguments,
                "--host",
                "127.0.0.1",
                "--no-dashboard",
                "--dashboard-address",
                "127.0.0.1:0",
            ]
            process = stack.enter_context(subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", address.rpartition(":")[2])
        workers = [start("worker", address, "--nthreads", "1", "--no-nanny") for _ in range(2)]
        with distributed.Client(address, timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
        remote = sorbkit.fit(
            known, scheduler=address, progress=lambda stage, done, total: done == 3 and workers[0].kill()
        )
        assert workers[0].poll() is not None and workers[1].poll() is None
    assert remote.predict(unseen).equals(model.predict(unseen))


def test_an_unreachable_scheduler_is_refused(address, small):
    with pytest.raises(sorbkit.InputError, match="no Dask scheduler answers"):
        sorbkit.fit(small, scheduler=address)
