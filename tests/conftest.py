import functools
import http.server
import os
import shutil
import threading
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import settings

import sorbkit
from sorbkit.cli.main import main
from sorbkit.tables import simulated
from sorbkit.tables.public import DATASETS

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=100, database=None)
settings.register_profile("fuzz", deadline=None, max_examples=10_000, database=None)
settings.load_profile(os.environ.get("SORBKIT_EXAMPLES", "quick"))


@pytest.fixture(autouse=True)
def private_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SORBKIT_CACHE", str(tmp_path / "cache"))


@pytest.fixture(scope="session")
def data():
    if "SORBKIT_DATA" not in os.environ:
        pytest.skip("SORBKIT_DATA does not name the folder of public tables")
    return Path(os.environ["SORBKIT_DATA"]).resolve()


@pytest.fixture(scope="session")
def cases():
    """Small files of invented numbers, as other programs save them."""
    return Path(__file__).parent / "cases"


@pytest.fixture(scope="session")
def literature():
    return simulated.literature(studies=14)


@pytest.fixture(scope="session")
def known(literature):
    return literature[literature["Study"] < "Simulated study 13"]


@pytest.fixture(scope="session")
def unseen(literature):
    """One material of a study that `model` has not seen."""
    return literature[literature["Material"] == literature["Material"].iloc[-1]]


@pytest.fixture(scope="session")
def model(known):
    return sorbkit.fit(known, jobs=1)


@pytest.fixture(scope="session")
def lab():
    return simulated.lab()


@pytest.fixture(scope="session")
def lab_model(lab):
    return sorbkit.fit(lab)


@pytest.fixture
def lab_run(lab_model, tmp_path):
    lab_model.save(tmp_path / "lab")
    return tmp_path / "lab"


@pytest.fixture(scope="session")
def small():
    """Twenty-four exact Langmuir flasks."""
    table = pd.DataFrame(
        [(c0, dose) for c0 in (10.0, 20, 40, 80, 160, 320) for dose in (0.5, 1, 2, 4)],
        columns=["C0 (mg/L)", "Dose (g/L)"],
    )
    return table.assign(
        **{
            "q (mg/g)": simulated.flask(
                np.array(50.0), np.array(0.1), np.array(1e6), *table.to_numpy().T, np.array(1e6)
            )
        }
    )


@dataclass
class Result:
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Run the program in a temporary working folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return Result(stopped.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def text(tmp_path):
    """Read a table from its text."""

    def read(content, saved_as="utf-8", **options):
        (tmp_path / "table.csv").write_bytes(content.encode(saved_as))
        return sorbkit.read(tmp_path / "table.csv", **options)

    return read


@pytest.fixture
def mirror(data, tmp_path, monkeypatch):
    """The pinned files on a loopback server."""
    for address in (address for dataset in DATASETS.values() for address in dataset.files):
        (tmp_path / "www" / address).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(
            data / "raw" / address.rpartition("/")[2].replace("master_sheet_0802", "phosphate_master_sheet"),
            tmp_path / "www" / address,
        )
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path / "www")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("SORBKIT_MIRROR", f"http://127.0.0.1:{server.server_port}")
        yield tmp_path / "www"
        server.shutdown()


@pytest.fixture(scope="session")
def master_model(data):
    return sorbkit.fit(data / "raw" / "phosphate_master_sheet.xlsx", jobs=1)
