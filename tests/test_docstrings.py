"""The public API's docstrings are whole, and every example in the source runs."""

import doctest
import importlib
import inspect
import pkgutil
import re
from pathlib import Path

import designs
import numpy as np
import pandas as pd
import pytest

import sorbkit
from sorbkit.tables import simulated, simulated_paper

MODULES = [module.name for module in pkgutil.walk_packages(sorbkit.__path__, "sorbkit.")]
WITH_EXAMPLES = [
    name for name in MODULES if ">>>" in Path(importlib.util.find_spec(name).origin).read_text(encoding="utf-8")
]
METHODS = {
    sorbkit.Model: ("predict", "suggest", "calibrate", "validate", "optimize", "treat", "save"),
    sorbkit.Columns: ("summary", "table", "parameters", "save"),
    sorbkit.Design: ("save",),
    sorbkit.Surfaces: ("predict", "validate", "summary", "save"),
    sorbkit.Treatment: ("summary", "save"),
    sorbkit.Experiments: ("summary",),
    sorbkit.Curves: ("summary", "table", "parameters", "save"),
    sorbkit.Scorecard: ("table",),
}
PUBLIC = [
    *(getattr(sorbkit, name) for name in sorbkit.__all__),
    *(getattr(owner, name) for owner, names in METHODS.items() for name in names),
    simulated.lab,
    simulated.literature,
    simulated_paper.paper,
]


@pytest.mark.parametrize("public", PUBLIC, ids=lambda public: public.__qualname__)
def test_a_public_name_is_documented_in_full(public):
    text = inspect.getdoc(public)
    sections = dict(re.findall(r"^(\w+)\n-{3,}\n(.*?)(?=^\w+\n-{3,}\n|\Z)", text, re.MULTILINE | re.DOTALL))
    assert ">>>" in sections["Examples"]
    if inspect.isfunction(public):
        described = re.findall(r"^(\w+) : ", sections.get("Parameters", ""), re.MULTILINE)
        assert described == [name for name in inspect.signature(public).parameters if name != "self"]
        assert sections["Returns"].strip()


@pytest.fixture(scope="module")
def names(small):
    """What an example may use without defining it, as docs/python.md says."""
    return {
        "sorbkit": sorbkit,
        "np": np,
        "pd": pd,
        "Path": Path,
        "lab": simulated.lab,
        "isotherms": small,
        "designed": designs.example(),
        "model": sorbkit.fit(small),
    }


@pytest.mark.parametrize("name", WITH_EXAMPLES)
def test_examples_run(name, names, tmp_path_factory, monkeypatch):
    runner, module = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE), importlib.import_module(name)
    for example in doctest.DocTestFinder().find(module, extraglobs=names):
        monkeypatch.chdir(tmp_path_factory.mktemp("example"))
        runner.run(example)
    assert runner.tries and not runner.failures
