"""What to do about a message, in the app's words."""

from typing import assert_never

from sorbkit.api import InputError, Message, Remedy, Values, capitalised, plainly


def in_the_app(remedy: Remedy, values: Values) -> str:
    match remedy:
        case Remedy.ADMIT_COLUMN:
            return "If you did set it, choose 'My own input: condition' from its menu."
        case Remedy.ANSWER_QUESTIONS | Remedy.DESCRIBE_BLOCK | Remedy.FEWER_JOBS | Remedy.OVERWRITE:
            return plainly(remedy, values)
        case Remedy.CHOOSE_SHEET:
            return "Type a sheet's name under Sheet."
        case Remedy.DESCRIBE_BIOCHAR:
            return "Choose one from the menu, or describe yours below it."
        case Remedy.DESCRIBE_COLUMN:
            return "Correct the header in your file, or choose the column's unit from its menu."
        case Remedy.FIX_INPUTS:
            return "You can give your own in the question's form."
        case Remedy.FIT_WITH_CONSTANTS:
            names = " and ".join(values["constants"])
            return f"If it is the same, open the model's table, type its {names} there, and fit it again."
        case Remedy.GIVE_LIMIT:
            return "Choose 'Least dose for a limit', and type a limit above zero."
        case Remedy.NAME_ENCODING:
            return "If its text looks garbled, save it as xlsx, or type its encoding under Encoding."
        case Remedy.NAME_VARIABLES:
            return "Type their headers under Factors and Responses."
        case Remedy.PREDICT_OR_SUGGEST:
            return "Use Predict for an estimate, or Your biochar for assays."
        case Remedy.SAVE_UPGRADED:
            return "You can go on using it as it is, or keep the new model."
        case Remedy.SAY_WHOSE_MATERIALS:
            return "Or answer under 'Labels without a study'."
        case Remedy.SEE_READING:
            return "The table's page shows how each column was understood."
        case Remedy.SET_GOALS:
            return "You can set other goals in the question's form."
        case Remedy.STATE_BED:
            return "You can give your own in the question's form."
        case Remedy.STATE_CONSTANTS:
            return "Add it to your file as a column, or type it under 'What the sheet leaves out'."
        case Remedy.STATE_LEVELS:
            return "Type what −1 and +1 stand for in the question's form."
        case Remedy.USE_COLUMN:
            return "Use the tab Column runs."
        case Remedy.USE_CURVES:
            return "For batch experiments, use the tab Laboratory report."
        case Remedy.USE_DEFAULT_MODEL:
            return "Choose sorbkit's own method."
        case Remedy.USE_SURFACE:
            return "Use the tab Response surface for that."
        case _:
            assert_never(remedy)


def worded(message: Message | InputError) -> str:
    """As a sentence. One that starts with a place, such as a file's name, keeps its first letter."""
    text = message.worded(in_the_app).removeprefix("table: ")  # what a form's values are called when they are read
    return text if isinstance(message, InputError) and message.places else capitalised(text)
