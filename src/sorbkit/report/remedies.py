"""Remedies as a page words them: its reader knows neither the program's names nor how they are typed."""

from sorbkit.chemistry.glossary import in_words
from sorbkit.system.display import listed
from sorbkit.system.remedies import Remedy, Values, plainly
from sorbkit.tables.column_runs.facts import FACTS


def _named(example: Values) -> str:
    return listed(f"the {in_words(name)}" for name in example)


def _of_a_bed(example: tuple[str, object]) -> str:
    name, value = example
    return f"{FACTS[name].words if name in FACTS else name.replace('_', ' ')} {value}"


def on_a_page(remedy: Remedy, values: Values) -> str:
    """The plain words, but for those that give an example as it is typed."""
    match remedy:
        case Remedy.FIX_INPUTS:
            return f"You can fix {_named(values['fixed'])} yourself."
        case Remedy.SET_GOALS:
            return "Set a goal for each to ask for that."
        case Remedy.STATE_BED:
            return f"State your own, as in: {', '.join(map(_of_a_bed, values['constants'].items()))}."
        case Remedy.STATE_CONSTANTS:
            return f"You can state {_named(values['constants'])} once, for every row."
        case _:
            return plainly(remedy, values)
