"""What to do about a message, in the command line's words."""

from typing import assert_never

from sorbkit.api import Remedy, Values


def _options(option: str, example: Values) -> str:
    return " ".join(f"{option} {name}={value}" for name, value in example.items())


def on_the_command_line(remedy: Remedy, values: Values) -> str:
    match remedy:
        case Remedy.ADMIT_COLUMN:
            return f'If you did set it, put "{values["header"]}" = {{ role = "condition" }} in a map for --columns.'
        case Remedy.ANSWER_QUESTIONS:
            return (
                "Put the unit in the header, or save these lines as columns.toml, replace each ? or delete its line, "
                "and add --columns columns.toml (`sorbkit check --write-columns columns.toml` writes the whole map):\n"
                f"{values['map_lines']}"
            )
        case Remedy.CHOOSE_SHEET:
            return "Choose a sheet with --sheet."
        case Remedy.DESCRIBE_BIOCHAR:
            return f"For example: {_options('--set', values['constants'])}."
        case Remedy.DESCRIBE_BLOCK:
            return "Give such a block headers, or describe it under [[blocks]] in a map for --columns."
        case Remedy.DESCRIBE_COLUMN:
            return "Correct the header, or describe the column with --columns."
        case Remedy.FEWER_JOBS:
            return "Try again, with --jobs 1 if it recurs."
        case Remedy.FIX_INPUTS:
            return f"Give your own, as in {_options('--fix', values['fixed'])}."
        case Remedy.FIT_WITH_CONSTANTS:
            return f"Run `sorbkit fit` again, with {_options('--set', values['constants'])}."
        case Remedy.GIVE_LIMIT:
            return "Give --goal dose --limit CE."
        case Remedy.NAME_ENCODING:
            return "If its text looks garbled, try another --encoding, such as utf-8, gbk or cp1252."
        case Remedy.OVERWRITE:
            return "Choose another name, or add --overwrite."
        case Remedy.PREDICT_OR_SUGGEST:
            return "Use `sorbkit predict` for an estimate, or `sorbkit suggest` for assays."
        case Remedy.SAVE_UPGRADED:
            return f'To keep the new model, run: sorbkit upgrade "{values["run"]}" -o NEW_RUN'
        case Remedy.SAY_WHOSE_MATERIALS:
            return "Or answer for the whole file, with --materials table or --materials own."
        case Remedy.SEE_READING:
            return "`sorbkit check` shows how it was read."
        case Remedy.STATE_BED:
            examples = (
                f"--{name.replace('_', '-')} {str(value).replace(' ', '')}"
                for name, value in values["constants"].items()
            )
            return f"Give your own, as in {' '.join(examples)}."
        case Remedy.STATE_CONSTANTS:
            return f"A value for every row can be given as in {_options('--set', values['constants'])}."
        case Remedy.USE_COLUMN:
            return "Use `sorbkit column`."
        case Remedy.USE_CURVES:
            return "For batch experiments, use `sorbkit curves`."
        case Remedy.USE_DEFAULT_MODEL:
            return "Use --protocol auto without --model."
        case Remedy.NAME_VARIABLES:
            return "Name the columns with --factor and --response."
        case Remedy.SET_GOALS:
            return f"Ask for that with {_options('--goal', values['goals'])}."
        case Remedy.USE_SURFACE:
            return "Use `sorbkit surface` for that."
        case Remedy.STATE_LEVELS:
            return f"Say what −1 and +1 stand for, as in {_options('--factor', values['levels'])}."
        case _:
            assert_never(remedy)
