"""What a user can do about a message, where that depends on the front that they are using.

The command line and the app word each remedy in their own `remedies.py`. Here are the words for Python, which `str()`
gives, and plain ones for files, which anyone may open.
"""

from collections.abc import Callable, Mapping
from enum import Enum
from typing import Any, assert_never


class Remedy(Enum):
    """A comment names the values that a message with this remedy must have."""

    ADMIT_COLUMN = "admit_column"  # header
    ANSWER_QUESTIONS = "answer_questions"  # questions, by column; map_questions and map_lines, the same for a map
    CHOOSE_SHEET = "choose_sheet"
    DESCRIBE_BIOCHAR = "describe_biochar"  # constants, an example by name
    DESCRIBE_BLOCK = "describe_block"
    DESCRIBE_COLUMN = "describe_column"
    FEWER_JOBS = "fewer_jobs"
    FIX_INPUTS = "fix_inputs"  # fixed, an example by name
    FIT_WITH_CONSTANTS = "fit_with_constants"  # constants, an example by name
    GIVE_LIMIT = "give_limit"
    NAME_ENCODING = "name_encoding"
    NAME_VARIABLES = "name_variables"
    OVERWRITE = "overwrite"
    PREDICT_OR_SUGGEST = "predict_or_suggest"
    SAVE_UPGRADED = "save_upgraded"  # run
    SAY_WHOSE_MATERIALS = "say_whose_materials"
    SEE_READING = "see_reading"
    SET_GOALS = "set_goals"  # goals, an example by name
    STATE_BED = "state_bed"  # constants, an example by name
    STATE_CONSTANTS = "state_constants"  # constants, an example by name
    STATE_LEVELS = "state_levels"  # levels, an example by name
    USE_COLUMN = "use_column"
    USE_CURVES = "use_curves"
    USE_DEFAULT_MODEL = "use_default_model"
    USE_SURFACE = "use_surface"


Values = Mapping[str, Any]
# One front's sentence for a remedy.
Wording = Callable[[Remedy, Values], str]


def _pairs(example: Values) -> str:
    return " and ".join(f"{name}={value}" for name, value in example.items())


def plainly(remedy: Remedy, values: Values) -> str:
    """Words that are true in every front."""
    match remedy:
        case Remedy.ADMIT_COLUMN:
            return "If you did set it, describe it as a condition."
        case Remedy.ANSWER_QUESTIONS:
            questions = "; ".join(f"'{column}' ({question})" for column, question in values["questions"].items())
            return f"Put the quantity and its unit in the header of: {questions}."
        case Remedy.CHOOSE_SHEET:
            return "Choose the sheet to read."
        case Remedy.DESCRIBE_BIOCHAR:
            return f"For example: {_pairs(values['constants'])}."
        case Remedy.DESCRIBE_BLOCK:
            return "Give such a block headers like 'C0 (mg/L)' and 'q (mg/g)'."
        case Remedy.DESCRIBE_COLUMN:
            return "Correct the header, or say what the column holds."
        case Remedy.FEWER_JOBS:
            return "Close other programs, and try again."
        case Remedy.FIX_INPUTS:
            return f"Fix your own, as in {_pairs(values['fixed'])}."
        case Remedy.FIT_WITH_CONSTANTS:
            return f"Fit the table again with a constant, as in {_pairs(values['constants'])}."
        case Remedy.GIVE_LIMIT:
            return "Give both, or neither."
        case Remedy.NAME_ENCODING:
            return "If its text looks garbled, name the file's encoding, or save it as xlsx."
        case Remedy.OVERWRITE:
            return "Choose another name."
        case Remedy.PREDICT_OR_SUGGEST:
            return "Ask for a prediction, or for suggested assays."
        case Remedy.SAVE_UPGRADED:
            return "Save it again, to keep the new model."
        case Remedy.SAY_WHOSE_MATERIALS:
            return "Or say for the whole file whether its materials are the table's or your own."
        case Remedy.SEE_READING:
            return "Check how its columns were read."
        case Remedy.STATE_BED:
            examples = (f"{name.replace('_', ' ')} = {value}" for name, value in values["constants"].items())
            return f"State your own, as in: {', '.join(examples)}."
        case Remedy.STATE_CONSTANTS:
            return f"A value for every row can be given as a constant, as in {_pairs(values['constants'])}."
        case Remedy.USE_COLUMN:
            return "Column runs have a report of their own."
        case Remedy.USE_CURVES:
            return "For batch experiments, ask for their curves."
        case Remedy.USE_DEFAULT_MODEL:
            return "Use the default model."
        case Remedy.NAME_VARIABLES:
            return "Say which columns are the factors, and which the responses."
        case Remedy.SET_GOALS:
            return f"Goals such as {_pairs(values['goals'])} would ask for that."
        case Remedy.USE_SURFACE:
            return "Ask for its response surface."
        case Remedy.STATE_LEVELS:
            return "Say what −1 and +1 stand for, to have actual ones."
        case _:
            assert_never(remedy)


def in_python(remedy: Remedy, values: Values) -> str:
    """Words for a program or a notebook."""
    match remedy:
        case Remedy.ADMIT_COLUMN:
            return f"If you did set it, give columns={{{values['header']!r}: {{'role': 'condition'}}}}."
        case Remedy.ANSWER_QUESTIONS:
            entries = "".join(
                f"\n    {column!r}: {{'quantity': '?', 'unit': '?'}},  # {question}"
                for column, question in values["map_questions"].items()
            )
            return (
                "Put the unit in the header, or replace each ? and give this to sorbkit.read or sorbkit.Options:"
                f"\ncolumns={{{entries}\n}}"
            )
        case Remedy.CHOOSE_SHEET:
            return "Choose a sheet with the argument `sheet` of sorbkit.read or sorbkit.Options."
        case Remedy.DESCRIBE_BIOCHAR:
            return f"For example: biochar={values['constants']}."
        case Remedy.DESCRIBE_BLOCK:
            return "Give such a block headers, or describe it under `blocks` in the argument `columns`."
        case Remedy.DESCRIBE_COLUMN:
            return "Correct the header, or describe it in the argument `columns` of sorbkit.read or sorbkit.Options."
        case Remedy.FEWER_JOBS:
            return "Try again, with jobs=1 if it recurs."
        case Remedy.FIX_INPUTS:
            return f"Give your own, as in fix={values['fixed']!r}."
        case Remedy.FIT_WITH_CONSTANTS:
            return f"Fit again, as in sorbkit.fit(sorbkit.read(table, constants={values['constants']}))."
        case Remedy.GIVE_LIMIT:
            return "Call optimize('dose', limit=CE)."
        case Remedy.NAME_ENCODING:
            return "If its text looks garbled, give the argument `encoding` to sorbkit.read or sorbkit.Options."
        case Remedy.OVERWRITE:
            return "Choose another name, or pass overwrite=True."
        case Remedy.PREDICT_OR_SUGGEST:
            return "Use Model.predict for an estimate, or Model.suggest for assays."
        case Remedy.SAVE_UPGRADED:
            return "Keep the new model with Model.save, under another name."
        case Remedy.SAY_WHOSE_MATERIALS:
            return "Or answer for all rows, with options=sorbkit.Options(materials='table') or materials='own'."
        case Remedy.SEE_READING:
            return "The `columns` and `findings` of sorbkit.read(table) show how it was read."
        case Remedy.STATE_BED:
            examples = (f"{name}={value!r}" for name, value in values["constants"].items())
            return f"Give your own to sorbkit.column, as in {', '.join(examples)}."
        case Remedy.STATE_CONSTANTS:
            return f"A value for every row can be given to read or Options, as in constants={values['constants']}."
        case Remedy.USE_COLUMN:
            return "Use sorbkit.column."
        case Remedy.USE_CURVES:
            return "For batch experiments, use sorbkit.curves."
        case Remedy.USE_DEFAULT_MODEL:
            return "Leave out the arguments `protocol` and `model`."
        case Remedy.NAME_VARIABLES:
            return "Name the columns with the arguments `factors` and `responses`."
        case Remedy.SET_GOALS:
            return f"Ask for that with goals={values['goals']}."
        case Remedy.USE_SURFACE:
            return "Use sorbkit.surface for that."
        case Remedy.STATE_LEVELS:
            return f"Say what −1 and +1 stand for, as in factors={values['levels']}."
        case _:
            assert_never(remedy)
