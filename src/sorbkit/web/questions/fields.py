"""Fields for a model's inputs and biochars, which several questions share."""

from collections.abc import Collection

from sorbkit.api import cell_text
from sorbkit.api.interactive.menus import Biochar, Input, biochars, inputs
from sorbkit.api.model import Model
from sorbkit.web.forms import Field, Typed, menu, open_menu, span_or_levels, text

CONDITIONS, DESCRIPTION = ("solute", "condition"), ("preparation", "property")
# Between a label and its study, in the menu of biochars. No label has one: they are tidied when they are read.
_APART = "\t"


def varying(model: Model, roles: Collection[str]) -> list[Input]:
    return [own for own in inputs(model) if own.varies and own.role in roles]


def input_field(own: Input, blank: str, *, prefix: str = "in", may_be_new: bool = False) -> Field:
    """`blank` says what becomes of a category that is not chosen. If it `may_be_new`, any can be typed."""
    name = f"{prefix}:{own.name}"
    if not own.levels:
        return text(name, own.label, f"table: {cell_text(own.low)} to {cell_text(own.high)}")
    if may_be_new and own.name != "solute":
        return open_menu(name, own.label, own.levels, blank)
    return menu(name, own.label, ({} if own.name == "solute" else {"": blank}) | {level: level for level in own.levels})


def biochar_choice(own: Biochar) -> str:
    return f"{own.identity.get('material', '')}{_APART}{own.identity.get('study', '')}".strip()


def biochar_menu(model: Model, blank: str) -> list[Field]:
    """Of those that have a label; no menu if none has."""
    choices = {
        biochar_choice(own): own.title
        for own in sorted(biochars(model), key=lambda own: (not own.is_assayed, own.title.casefold()))
        if "material" in own.identity
    }
    return [menu("biochar", "Biochar", {"": blank} | choices)] if choices else []


def chosen_biochar(model: Model, typed: Typed) -> dict[str, str]:
    """Its label; and its study, where the table has several."""
    label, _, study = typed["biochar"].partition(_APART)
    chosen = {"material": label, "study": study if model.predictor.train.count("study") > 1 else ""}
    return {name: own for name, own in chosen.items() if own}


def fixed_and_varied(model: Model, typed: Typed) -> tuple[dict[str, object], dict[str, object]]:
    """One value fixes an input, and a range or a list varies it."""
    numeric = {own.name for own in inputs(model) if not own.levels}
    fix: dict[str, object] = dict(chosen_biochar(model, typed))
    vary: dict[str, object] = {}
    for name, own in typed.under("in").items():
        if name in numeric and (span := span_or_levels(own)):
            vary[name] = span
        else:
            fix[name] = own
    return fix, vary
