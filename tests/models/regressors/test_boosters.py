"""sorbkit where a booster is absent or broken."""

import json
import sys
import tomllib
from pathlib import Path
from types import SimpleNamespace

import pytest
from packaging.requirements import Requirement

import sorbkit
from sorbkit.models.regressors import boosters

PROJECT = tomllib.loads((Path(__file__).parents[3] / "pyproject.toml").read_text(encoding="utf-8"))["project"]
# Python's name for its build: `sys_platform` and `platform_machine`, as a marker sees them.
COMPUTERS = {
    "win-amd64": ("win32", "AMD64"),
    "win-arm64": ("win32", "ARM64"),
    "macosx-11.0-arm64": ("darwin", "arm64"),
    "macosx-10.13-x86_64": ("darwin", "x86_64"),
    "linux-x86_64": ("linux", "x86_64"),
    "linux-aarch64": ("linux", "aarch64"),
}
NO_LIBOMP = "OSError('dlopen(lib_lightgbm.dylib): Library not loaded: @rpath/libomp.dylib')"


def pretend(monkeypatch, computer, minor=12):
    monkeypatch.setattr(boosters, "sys", SimpleNamespace(platform=COMPUTERS[computer][0], version_info=(3, minor, 0)))
    monkeypatch.setattr(boosters, "sysconfig", SimpleNamespace(get_platform=lambda: computer))


def uninstall(monkeypatch, *libraries):
    for library in libraries:
        monkeypatch.setitem(sys.modules, library, None)


@pytest.mark.parametrize("minor", [11, 14, 15, 16])
@pytest.mark.parametrize("computer", COMPUTERS)
def test_a_booster_is_said_to_have_no_build_exactly_where_it_is_left_out(monkeypatch, computer, minor):
    system, machine = COMPUTERS[computer]
    environment = {"sys_platform": system, "platform_machine": machine, "python_version": f"3.{minor}"}
    requirements = [Requirement(line) for line in PROJECT["dependencies"]]
    installed = [each.name for each in requirements if not each.marker or each.marker.evaluate(environment)]
    assert ("catboost" in installed) == (minor < 15 and computer != "win-arm64")
    pretend(monkeypatch, computer, minor)
    uninstall(monkeypatch, *boosters.LIBRARIES)
    for library in boosters.LIBRARIES:
        cause = boosters.why_missing([library])
        if packages := [name for name in installed if name.startswith(library)]:
            [package] = packages
            assert f"pip install {package}`" in cause and "no build" not in cause
        else:
            lacking = f"Python 3.{minor}" if library == "catboost" and minor >= 15 else "Windows on ARM"
            assert f"no build for {lacking}" in cause
        assert "libomp" not in cause


@pytest.mark.parametrize(
    ("computer", "source", "cause"),
    [
        ("macosx-11.0-arm64", f"raise {NO_LIBOMP}", "needs OpenMP: `brew install libomp`"),
        ("macosx-11.0-arm64", "raise ValueError('dtype size changed')", "cannot be loaded (ValueError: dtype size"),
        ("linux-x86_64", "raise OSError('libgomp.so.1: cannot open')", "cannot be loaded (OSError: libgomp.so.1"),
        ("win-amd64", "import its_own_dependency", "cannot be loaded (ModuleNotFoundError: No module named 'its_own"),
    ],
)
def test_a_broken_booster_is_told_from_an_absent_one(monkeypatch, tmp_path, computer, source, cause):
    (tmp_path / "lightgbm.py").write_text(source, encoding="utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "lightgbm", raising=False)
    pretend(monkeypatch, computer)
    assert boosters.why_missing(["lightgbm"]).startswith(f"lightgbm is installed, but {cause}")


@pytest.mark.slow
@pytest.mark.skipif(not boosters.importable("xgboost"), reason="xgboost cannot be imported")
def test_boosted_goes_on_without_some_boosters_and_says_why(cli, small, monkeypatch, caplog):
    uninstall(monkeypatch, "catboost", "lightgbm")
    pretend(monkeypatch, "win-arm64")
    small.to_csv("t.csv", index=False)
    result = cli("fit", "t.csv", "-o", "run", "--protocol", "boosted", "--trials", 1, "--jobs", 1)
    assert result.status == 0 and result.err.count("Going on without catboost and lightgbm.") == 1
    protocol = json.loads(Path("run/summary.json").read_bytes())["protocol"]
    assert (protocol["winner"], protocol["unavailable"]) == ("xgboost", ["catboost", "lightgbm"])
    caplog.clear()
    sorbkit.evaluate(small, protocol="boosted", jobs=1)
    for text in (result.err, Path("run/report.html").read_text(encoding="utf-8"), caplog.text):
        assert text.count("no build for Windows on ARM") == 2 and "libomp" not in text


@pytest.mark.parametrize("option", ["--model catboost", "--protocol boosted"])
def test_a_fit_with_none_of_its_boosters_is_refused(cli, small, monkeypatch, option):
    uninstall(monkeypatch, *boosters.LIBRARIES)
    pretend(monkeypatch, "linux-x86_64", 15)
    small.to_csv("t.csv", index=False)
    result = cli("fit", "t.csv", "-o", "run", "--jobs", 1, *option.split())
    assert result.status == 2 and "no build for Python 3.15" in result.err and "Going on" not in result.err
    assert not Path("run").exists()


@pytest.mark.skipif(not boosters.importable("catboost"), reason="catboost cannot be imported")
def test_a_run_is_refused_where_its_booster_is_absent(small, tmp_path, monkeypatch):
    sorbkit.fit(small, model="catboost", trials=1, jobs=1).save(tmp_path / "run")
    uninstall(monkeypatch, "catboost")
    pretend(monkeypatch, "linux-x86_64", 15)
    with pytest.raises(sorbkit.InputError, match=r"fitted with catboost.*no build for Python 3\.15"):
        sorbkit.load(tmp_path / "run")
