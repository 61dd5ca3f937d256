"""The controls that say how an uploaded table is to be read. Every page with a table has the same."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any
from urllib.parse import quote, unquote

from sorbkit import Options
from sorbkit.api import to_json
from sorbkit.api.interactive import menus
from sorbkit.api.interactive.previewing import Preview, preview_design, preview_experiments, preview_rows
from sorbkit.web.forms import Group, Typed, menu, text
from sorbkit.web.questions.question import Reader
from sorbkit.web.subjects import Subject

_CONSTANTS = {
    "solute": "Solute",
    "material": "Biochar",
    "c0": "C0 (mg/L)",
    "dose": "Dose (g/L)",
    "volume": "Volume (L)",
    "basis": "Basis, such as P or PO4",
    "molar_mass": "Molar mass (g/mol)",
}
OWN = {
    "ignore": "Ignore",
    "preparation": "My own input: preparation",
    "property": "My own input: property",
    "condition": "My own input: condition",
    "outcome": "An outcome (never an input)",
}
_WHOSE = {"": "Ask if in doubt", "own": "are my own, new biochars", "table": "are those of the model's table"}
_BY_A_MODEL = (Reader.ROWS, Reader.CANDIDATES, Reader.MEASURED)
_WHICH_UNIT = "Which unit is it in?"


@lru_cache(maxsize=4)
def _preview(subject: Subject, reader: Reader, version: str) -> Preview:
    """A large workbook takes seconds. `version` differs whenever the reading may."""
    upload = subject.upload
    if reader is Reader.EXPERIMENTS:
        return preview_experiments(upload.files, upload.options)
    if reader in _BY_A_MODEL:
        is_measured, is_partial = reader is Reader.MEASURED, reader is Reader.CANDIDATES
        return preview_rows(subject.model, subject.file, upload.options, measured=is_measured, partial=is_partial)
    return preview_design(upload.files, upload.options) if reader is Reader.DESIGN else Preview()


def preview(subject: Subject, reader: Reader) -> Preview:
    version = to_json([subject.upload.options, subject.run and subject.workspace.version(subject.run)])
    return _preview(subject, reader, version)


@dataclass(frozen=True)
class ColumnMenus:
    """A column's two menus. An empty `meaning` or `unit` is still to be chosen, or does not apply.

    `key` names their fields. It is encoded, since a form would change a header's line breaks and outer spaces.
    """

    header: str
    meaning: str
    unit: str
    question: str
    note: str

    @property
    def key(self) -> str:
        return quote(self.header, safe="")

    @property
    def shown(self) -> str:
        return f"{self.meaning}|{self.unit}"


def column_menus(subject: Subject, read: Preview) -> list[ColumnMenus]:
    """Those with a question come first."""
    choices, found = subject.upload.choices, []
    for column in {column.label: column for column in read.columns if column.constant is None}.values():
        chosen, role = choices.get(column.label, {}), column.role
        meaning = column.quantity or (role if role in OWN else "ignore" if role else "")
        if chosen.get("unit") == "":
            found.append(ColumnMenus(column.label, chosen["quantity"], "", _WHICH_UNIT, ""))
        elif column.question:
            found.append(ColumnMenus(column.label, column.quantity or "", "", column.question, ""))
        else:
            meaning, unit = (
                meaning or chosen.get("quantity") or chosen.get("role", ""),
                column.unit or chosen.get("unit"),
            )
            found.append(ColumnMenus(column.label, meaning, unit or "", "", "" if chosen else column.note))
    return sorted(found, key=lambda own: not own.question)


def reading_groups(subject: Subject, reader: Reader) -> list[Group]:
    opening = [text("read:sheet", "Sheet", "all"), text("read:encoding", "Encoding", "automatic")]
    if reader in _BY_A_MODEL and subject.model.predictor.train.count("study") > 1:
        opening.insert(0, menu("read:materials", "Labels without a study", _WHOSE))
    constants = [text(f"constant:{name}", label) for name, label in _CONSTANTS.items()]
    constants.append(text("read:constants", "Anything else", "pH = 6; Time = 24 h"))
    left_out = [] if reader is Reader.COLUMNS else [Group("What the sheet leaves out", constants)]
    return [*left_out, Group("How to open it", opening)]


def reading_answers(options: Options) -> Typed:
    """What the `reading_groups` show."""
    others = "; ".join(f"{name} = {own}" for name, own in options.constants.items() if name not in _CONSTANTS)
    answers = {
        "sheet": options.sheet,
        "encoding": options.encoding,
        "materials": options.materials,
        "constants": others,
    }
    constants = {f"constant:{name}": str(own) for name, own in options.constants.items()}
    return Typed({f"read:{name}": own or "" for name, own in answers.items()} | constants)


def _sent_menus(typed: Typed) -> dict[str, str]:
    """By header, as `ColumnMenus.shown` has them."""
    return {unquote(key): f"{typed[f'meaning:{key}']}|{typed[f'unit:{key}']}" for key in typed.under("was")}


def keep_reading(subject: Subject, typed: Typed) -> None:
    """Store what the controls say. A menu that the user left alone stays sorbkit's own reading."""
    choices, units = dict(subject.upload.choices), menus.units_on_offer()
    for header, sent in _sent_menus(typed).items():
        meaning, _, unit = sent.partition("|")
        if sent == typed[f"was:{quote(header, safe='')}"]:
            continue
        choices.pop(header, None)
        if meaning in OWN:
            choices[header] = {"role": meaning}
        elif meaning:
            choices[header] = {"quantity": meaning} | ({"unit": unit} if meaning in units else {})
    constants = typed.pairs("read:constants") | typed.under("constant")
    opening: dict[str, Any] = {name: typed[f"read:{name}"] or None for name in ("sheet", "encoding", "materials")}
    options = Options(constants=constants, **opening)
    subject.upload.describe(options, {} if typed["step"] == "reset" else choices)


def reads_as_sent(now: list[ColumnMenus], typed: Typed) -> bool:
    """Whether every column is read as its menus showed. One change can alter how another column is understood."""
    sent = _sent_menus(typed)
    return not sent or sent == {own.header: own.shown for own in now}
