import subprocess
import sys

import pytest


def test_help_imports_nothing_heavy():
    script = "import sys, sorbkit, sorbkit.cli.main; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"numpy", "pandas", "sklearn", "matplotlib", "fastapi", "optuna"} & set(loaded)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("check nowhere.csv", "nowhere.csv: cannot be opened"),
        ("check t.csv --set colour=red", "no such quantity"),
        ("check t.csv --set dose=-1", "not a possible"),
        ("fit t.csv -o lab", "--overwrite"),
        ("fit t.csv -o r --model magic", "no regressor"),
        ("fit t.csv -o r --protocol x", "no protocol"),
        ("predict . t.csv -o p.csv", "not a run"),
        ("predict lab t.csv -o t.csv", "never overwritten"),
        ("predict lab t.csv -o p.doc", "must end in"),
        ("predict lab t.csv -o p.csv --confidence 90", "between 0 and 1"),
        ("explain lab -o lab", "is a run"),
        ("explain lab -o e --effect luck", "no input"),
        ("optimize lab --goal dose", "--limit"),
        ("optimize lab --fix ph=acid", "possible value"),
        ("optimize lab --vary ph=9:3", "low below high"),
        ("calibrate lab t.csv -o lab --overwrite", "input"),
        ("datasets nothing", "no public table"),
        ("validate t.csv", "one run or more"),
    ],
)
def test_refusals_are_one_plain_message(cli, lab_run, lab, arguments, cause):
    lab.to_csv("t.csv", index=False)
    result = cli(*arguments.split())
    assert (result.status, result.out) == (2, "") and cause in result.err
