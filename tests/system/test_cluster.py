import socket
import subprocess
import sys
from contextlib import ExitStack

import pytest

import sorbkit

pytestmark = pytest.mark.slow
distributed = pytest.importorskip("distributed")


@pytest.fixture
def address():
    """A loopback address on which nothing listens yet."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return f"tcp://127.0.0.1:{listener.getsockname()[1]}"


@pytest.fixture
def start(address, tmp_path):
    """Start a scheduler and some workers, and return their processes."""
    with ExitStack() as stack:

        def process(*arguments):
            loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
            command = [sys.executable, "-m", "dask", *arguments, *loopback]
            started = stack.enter_context(subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL))
            stack.callback(started.kill)
            return started

        def cluster(count):
            scheduler = process("scheduler", "--port", address.rpartition(":")[2])
            workers = [process("worker", address, "--nthreads", "1", "--no-nanny") for _ in range(count)]
            with distributed.Client(address, timeout=60) as client:
                client.wait_for_workers(count, timeout=60)
            return scheduler, *workers

        yield cluster


def test_a_cluster_that_loses_a_worker_gives_the_local_numbers(start, address, known, unseen, model):
    _, first, second = start(2)
    remote = sorbkit.evaluate(known, scheduler=address, progress=lambda stage, done, total: done == 3 and first.kill())
    assert first.poll() is not None and second.poll() is None
    local = sorbkit.evaluate(known, jobs=1)
    assert all(rows.equals(local.predictions[level]) for level, rows in remote.predictions.items())
    assert sorbkit.fit(known, scheduler=address).predict(unseen).equals(model.predict(unseen))


@pytest.mark.parametrize(("victim", "cause"), [(0, "was lost"), (1, "has no worker")])
def test_losing_the_scheduler_or_the_last_worker_is_a_plain_message(start, address, known, monkeypatch, victim, cause):
    monkeypatch.setattr("sorbkit.system.cluster.PATIENCE", 2)
    process = start(1)[victim]
    with pytest.raises(sorbkit.InputError, match=cause):
        sorbkit.evaluate(known, scheduler=address, progress=lambda stage, done, total: done == 1 and process.kill())


def test_another_version_on_a_worker_is_refused(start, address, small, monkeypatch, tmp_path):
    (tmp_path / "site/sorbkit-0.0.dist-info").mkdir(parents=True)
    (tmp_path / "site/sorbkit-0.0.dist-info/METADATA").write_text("Name: sorbkit\nVersion: 0.0\n", encoding="utf-8")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    start(1)
    with pytest.raises(sorbkit.InputError, match=r"has sorbkit 0\.0,"):
        sorbkit.fit(small, scheduler=address)


def test_an_unreachable_scheduler_is_refused(address, small):
    with pytest.raises(sorbkit.InputError, match="no Dask scheduler answers"):
        sorbkit.fit(small, scheduler=address)
