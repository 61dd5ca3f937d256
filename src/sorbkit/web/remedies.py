"""What to do about a message, in the app's words."""

from sorbkit.api import Remedy, Values, plainly


def in_the_app(remedy: Remedy, values: Values) -> str:
    match remedy:
        case Remedy.ADMIT_COLUMN:
            return "If you did set it, choose 'My own input: condition' from its menu."
        case Remedy.CHOOSE_SHEET:
            return "Type a sheet's name under Sheet, where the page has that box, or upload the sheet alone."
        case Remedy.DESCRIBE_COLUMN:
            return "Correct the header in your file, or choose the column's unit from its menu."
        case Remedy.FIX_INPUTS:
            return "Give your own in its box on this page."
        case Remedy.FIT_WITH_CONSTANTS:
            names = " and ".join(values["constants"])
            return f"Upload the model's table again, type its {names} on the table's page, and fit it."
        case Remedy.GIVE_LIMIT:
            return "Choose 'Least dose for a limit', and type a limit above zero."
        case Remedy.NAME_ENCODING:
            return "If its text looks garbled, save it as xlsx, or type its encoding where the page has that box."
        case Remedy.PREDICT_OR_SUGGEST:
            return "Use Predict for an estimate, or Next assays."
        case Remedy.SAVE_UPGRADED:
            return "You can go on using it as it is."
        case Remedy.SAY_WHOSE_MATERIALS:
            return "Or answer under 'Labels without a study', in the box for the file, and choose the file again."
        case Remedy.SEE_READING:
            return "The table's page shows how each column was understood."
        case Remedy.STATE_CONSTANTS:
            return "Add what is missing to your file as a column or, before a fit, type it on the table's page."
        case Remedy.USE_DEFAULT_MODEL:
            return "Choose the protocol Automatic."
        case _:
            return plainly(remedy, values)
