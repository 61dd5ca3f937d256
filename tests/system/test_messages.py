"""Each front words its own remedies."""

import ast
import pickle
import re
from pathlib import Path

import pandas as pd
import pytest

import sorbkit
from sorbkit.cli.remedies import on_the_command_line
from sorbkit.protocols.settings import Settings
from sorbkit.report.model.run import _method
from sorbkit.system.remedies import Remedy, in_python, plainly
from sorbkit.tables.typed_inputs import read_value
from sorbkit.web.remedies import in_the_app

OPTION = re.compile(r"(?<![\w-])--[a-z]")
VALUES = {
    "questions": {"Time": "h?"},
    "map_questions": {"Time": "h?"},
    "map_lines": "x",
    "fixed": {"ph": 5},
    "constants": {"dose": 1},
    "run": "old",
}
VALUES |= {"header": "Salt", "goals": {"dose": "min"}, "levels": {"A": "3:7"}}
SOURCE = Path(sorbkit.__file__).parent


@pytest.mark.parametrize("remedy", Remedy)
def test_only_the_command_line_names_options_and_only_python_arguments(remedy):
    for wording in (plainly, in_python, in_the_app):
        assert not OPTION.search(wording(remedy, VALUES))
    for wording in (plainly, on_the_command_line, in_the_app):
        assert not re.search(r"Model\.|sorbkit\.|={|=True", wording(remedy, VALUES))


def test_no_message_beneath_the_command_line_names_an_option():
    # The server starts from the command line, and a report gives the command that makes it again.
    exempt = ("cli/", "web/server.py", "api/running.py")
    for path in SOURCE.rglob("*.py"):
        if not path.relative_to(SOURCE).as_posix().startswith(exempt):
            nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
            docstrings = {id(node.value) for node in nodes if isinstance(node, ast.Expr)}
            texts = [str(node.value) for node in nodes if isinstance(node, ast.Constant) and id(node) not in docstrings]
            assert path.name == "migrations.py" or not any(map(OPTION.search, texts)), path


def test_one_refusal_in_each_fronts_words(cli):
    pd.DataFrame({"Time": [12, 24], "C0 (mg/L)": 50, "q (mg/g)": [10, 20]}).to_csv("t.csv", index=False)
    with pytest.raises(sorbkit.InputError) as refusal:
        sorbkit.read("t.csv")
    assert refusal.value.code == "columns_in_doubt" and list(refusal.value.values["questions"]) == ["Time"]
    assert "--columns" in cli("check", "t.csv").err and not OPTION.search(str(refusal.value))
    # What Python is told to type is Python.
    entries = ast.literal_eval(str(refusal.value).partition("\ncolumns=")[2])
    assert entries == {"Time": {"quantity": "?", "unit": "?"}}


def test_one_finding_in_each_fronts_words(cli, small, caplog):
    small.to_csv("t.csv", index=False)
    [finding] = sorbkit.read("t.csv").findings
    assert "constants={'solute': 'phosphate'}" in finding.message
    assert "--set solute=phosphate" in cli("check", "t.csv").out


def test_a_refusal_survives_the_way_back_from_a_worker(text):
    with pytest.raises(sorbkit.InputError) as refusal:
        text("Time,C0 (mg/L),q (mg/g)\n12,50,10\n24,50,20\n")
    copy = pickle.loads(pickle.dumps(refusal.value))
    assert (type(copy), str(copy), copy.columns) == (type(refusal.value), str(refusal.value), refusal.value.columns)
    assert str(copy).startswith("table.csv: ") and copy.worded(plainly) == refusal.value.worded(plainly)


def test_braces_in_a_users_text_stay_text(text, small, tmp_path):
    header = "{example.__class__} {0} {"
    table = small.assign(**{header: ["{x}", *[1.5, 2, 7] * 7, 1.5, 2]})
    [message] = [finding.message for finding in sorbkit.read(table).findings if finding.code == "unreadable_cell"]
    assert header in message and "'{x}'" in message
    sorbkit.fit(table).save(tmp_path / "run")
    assert message in [finding.message for finding in sorbkit.load(tmp_path / "run").predictor.train.findings]


def test_a_unit_that_cannot_be_converted_is_refused_without_an_option(small):
    with pytest.raises(sorbkit.InputError, match=r"Give it as the model has it: .*mg/L"):
        read_value("c0", "c0", "1 mM", sorbkit.read(small))


def test_a_treatment_calls_the_model_a_model(small):
    with pytest.raises(sorbkit.InputError, match="the model's table has no three cycles"):
        sorbkit.fit(small).treat({"C0": 20}, 1, cycles=3)


@pytest.mark.parametrize(("protocol", "words"), [("auto", "isotherm model"), ("classic", "published classic protocol")])
def test_a_report_names_its_method_in_words(protocol, words):
    assert _method(Settings(protocol)) == words
