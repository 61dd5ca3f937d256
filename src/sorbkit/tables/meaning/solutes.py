"""Which solute each row holds, and what its table says of the molar mass."""

import numpy as np
import pandas as pd

from sorbkit.chemistry.compounds import looks_organic, parse_compound
from sorbkit.chemistry.glossary import GLOSSARY
from sorbkit.chemistry.ions import DOUBLE_MEANINGS, IONS, atoms_in, element_weight, may_be_organic, parse_solute
from sorbkit.chemistry.molar_mass import molar_mass, same_mass
from sorbkit.experiments.derived import column_or_gaps
from sorbkit.experiments.findings import Finding, FindingKind, Severity
from sorbkit.experiments.grouping import first_of_each, group_numbers
from sorbkit.experiments.table import Experiments
from sorbkit.system.errors import InputError
from sorbkit.system.messages import Message
from sorbkit.system.remedies import Remedy
from sorbkit.tables.meaning.headers import key

# Headers of the solute's column that say what kind of solute it holds.
_OF_METALS = ("metal", "heavymetal", "metalion", "metaltype", "heavymetaltype", "hm", "ion", "iontype")
_DICHROMATE = "dichromate"
DICHROMATE = FindingKind(
    "dichromate",
    "Dichromate is read as Cr(VI), and holds two Cr. Amounts are mg of Cr, unless a molar mass is stated.",
    Severity.REMARK,
)
SHARED_MOLAR_MASS = FindingKind(
    "filled_down",
    "The molar mass is given on another row of this solute, and was taken to hold for these too.",
    Severity.REMARK,
)
SOLUTE_SETTLED = FindingKind(
    "solute_settled", "'{written}' was read as {name}, judging by {evidence}. If that is wrong, write the name out."
)
_DOUBLE_MEANING = "'{written}' may be {element} or {organic}: write the name out, or give its molar mass."
AMBIGUOUS_SOLUTE = FindingKind(
    "ambiguous_solute", _DOUBLE_MEANING + " Until then it is a category, with no molar mass."
)


def molar_masses(frame: pd.DataFrame) -> pd.Series:
    """Each row's molar mass (g/mol), NaN where it is not known."""
    facts = frame.reindex(columns=["solute", "basis", "molar_mass"])
    first, group_of_row = first_of_each(group_numbers(facts, list(facts)))
    distinct = facts.iloc[first].astype(object)
    masses = [molar_mass(*row) for row in distinct.where(distinct.notna(), None).itertuples(index=False)]
    return pd.Series(np.array(masses, float)[group_of_row], frame.index)


def _table_name(text: str) -> str:
    ion = None if may_be_organic(text) else parse_solute(text)[0]
    return ion.name if ion else text


def named(frame: pd.DataFrame) -> pd.DataFrame:
    """Solutes under the ion table's names."""
    if "solute" not in frame:
        return frame
    names = {text: _table_name(text) for text in frame["solute"].dropna().unique()}
    return frame.assign(solute=frame["solute"].map(names).astype("str"))


def dichromates(frame: pd.DataFrame) -> list[Finding]:
    """The rows that name dichromate. Once they are named Cr(VI), only this finding remembers it."""
    solutes = column_or_gaps(frame, "solute")
    doubled = solutes.isin([text for text in solutes.dropna().unique() if parse_solute(text)[0] and atoms_in(text) > 1])
    return DICHROMATE.where(doubled, "solute")


def as_written(table: Experiments) -> pd.DataFrame:
    """A model's rows, with each solute under a name that weighs what it did in the user's table."""
    rows = [row for finding in table.findings if finding.kind == DICHROMATE for row in finding.keys]
    frame = table.frame
    return frame.assign(solute=frame["solute"].mask(frame.index.isin(rows), _DICHROMATE)) if rows else frame


def with_only_solute(frame: pd.DataFrame, trained: pd.DataFrame | None) -> pd.DataFrame:
    """Rows that name no solute hold that of a model's `trained` table, if it has only one."""
    names = [] if trained is None else column_or_gaps(trained, "solute").dropna().unique()
    return (
        frame.assign(solute=column_or_gaps(frame, "solute").astype("str").fillna(names[0]))
        if len(names) == 1
        else frame
    )


def rows_for_one_mass(frame: pd.DataFrame) -> pd.Series:
    """The rows that a molar mass given for the whole table is meant for: all, or its one solute that is no ion."""
    solutes = column_or_gaps(frame, "solute").map(_same_solute, na_action="ignore")
    if solutes.nunique() < 2:
        return pd.Series(True, frame.index)
    open_rows = solutes.notna() & column_or_gaps(frame, "molar_mass").isna()
    others = [
        name
        for name in solutes[open_rows].unique()
        if may_be_organic(name) or not (parse_solute(name)[0] or element_weight(name))
    ]
    if len(others) != 1 and open_rows.any():
        raise InputError(
            "one_mass_for_several",
            "one molar mass cannot hold for several solutes. Give a column headed 'Molar mass (g/mol)'.",
        )
    return solutes.isin(others)


def with_named_basis(frame: pd.DataFrame) -> pd.DataFrame:
    """The basis that a name states, as `NO3-N` does, in the column `basis`."""
    solutes = column_or_gaps(frame, "solute")
    stated = solutes.map({text: parse_solute(text)[1] for text in solutes.dropna().unique()}).astype("str")
    if stated.isna().all():
        return frame
    return frame.assign(basis=frame["basis"].fillna(stated) if "basis" in frame else stated)


def _same_solute(text: str) -> str:
    """What the spellings of solutes that weigh the same share."""
    if may_be_organic(text):
        return text.upper()
    if compound := parse_compound(text):
        return compound.name
    return _DICHROMATE if parse_solute(text)[0] and atoms_in(text) > 1 else _table_name(text).capitalize()


def with_shared_masses(frame: pd.DataFrame, trained: pd.DataFrame | None) -> tuple[pd.DataFrame, list[Finding]]:
    """A molar mass that is stated on one row, here or in a model's `trained` table, holds for the solute's others."""
    tables = [table for table in (frame, trained) if table is not None and "molar_mass" in table]
    if not tables:
        return frame, []

    def solutes(table: pd.DataFrame) -> pd.Series:
        return column_or_gaps(table, "solute").astype("str").fillna("").map(_same_solute)

    stated = pd.concat([table["molar_mass"].set_axis(solutes(table)) for table in tables])
    by_solute = stated[stated >= GLOSSARY["molar_mass"].low].groupby(level=0)
    agreed = by_solute.first()[by_solute.nunique() == 1]
    shared = column_or_gaps(frame, "molar_mass").fillna(solutes(frame).map(agreed))
    filled = shared.notna() & column_or_gaps(frame, "molar_mass").isna()
    return frame.assign(molar_mass=shared), SHARED_MOLAR_MASS.where(filled, "molar_mass")


def _meant(text: str, stated: float, header: str, others: list[str], trained: list[str]) -> tuple[str, str] | None:
    """The name that `CR` or the like stands for in this table, and the evidence; None if there is none."""
    symbol, organic = text.capitalize(), DOUBLE_MEANINGS[text.upper()].organic
    compound = parse_compound(organic)
    if pd.notna(stated):
        return symbol if same_mass(stated, element_weight(symbol) or 0) else text, "its molar mass"
    says_dye, says_metal = "dye" in key(header), key(header) in _OF_METALS
    same_compound = [name for name in (*trained, *others) if compound and parse_compound(name) is compound]
    organic_in_model = [name for name in trained if name.upper() == text.upper() and may_be_organic(name)]
    in_model = [] if says_metal else organic_in_model + [name for name in same_compound if name in trained]
    in_model += [name for name in trained if name == _table_name(symbol) and not says_dye]
    if len(set(in_model)) == 1:
        return in_model[0], "the model's table"
    # Only CR and MG are abbreviations that the whole field uses for one compound.
    as_organic = [*same_compound, organic][0] if compound and compound.abbreviation == text.upper() else text
    if says_dye or says_metal:
        return as_organic if says_dye else symbol, "the header"
    metals = [other for other in others if element_weight(other)]
    organics = [other for other in others if looks_organic(other)]
    if organics and not metals:
        return as_organic, "the other solutes"
    # Beside PB it is a metal. Beside Pb it would have been written Cr, and beside CR(VI) given its state.
    same_case = str.isupper if text.isupper() else str.islower
    alike = all(same_case(metal[:2]) and element_weight(metal) != element_weight(symbol) for metal in metals)
    return (symbol, "the other solutes") if metals and alike and not organics else None


def settled(frame: pd.DataFrame, header: str, trained: pd.DataFrame | None) -> tuple[pd.DataFrame, list[Finding]]:
    """Settle what may be a metal or an organic compound, such as `CR`, from the rest of the table.

    `header` is that of the solute's column. What cannot be settled stays a category, and has no molar mass.
    """
    texts = column_or_gaps(frame, "solute").dropna().unique().tolist()
    doubtful, others = [t for t in texts if may_be_organic(t)], [t for t in texts if not may_be_organic(t)]
    in_model = [] if trained is None else column_or_gaps(trained, "solute").dropna().unique().tolist()
    findings = []
    for text in doubtful:
        rows = frame["solute"] == text
        meant = _meant(text, column_or_gaps(frame, "molar_mass")[rows].median(), header, others, in_model)
        name = meant[0] if meant else text
        # Labels are compared without their case, so two solutes would pass for one.
        if name == text and text.capitalize() in map(_table_name, others):
            template = "the solutes include both '{symbol}' and '{written}'. " + _DOUBLE_MEANING
            raise InputError("ambiguous_solute", template, symbol=text.capitalize(), **_meanings(text))
        if meant is None:
            findings += AMBIGUOUS_SOLUTE.where(rows, "solute", **_meanings(text))
        elif name != text:
            findings += SOLUTE_SETTLED.where(rows, "solute", written=text, name=name, evidence=meant[1])
            frame = frame.assign(solute=frame["solute"].mask(rows, name))
    return frame, findings


def missing_mass(solute: str | None) -> Message:
    """Why a solute has no molar mass, and what to give."""
    if solute and may_be_organic(solute):
        return Message("ambiguous_solute", _DOUBLE_MEANING, **_meanings(solute))
    if (ion := IONS.get(solute or "")) and ion.bases:
        return Message(
            "no_basis",
            "A mole of {solute} weighs differently as {bases}, so the basis of the mg is needed.",
            Remedy.STATE_CONSTANTS,
            solute=solute,
            bases=" and as ".join(ion.bases),
            constants={"basis": ion.element},
        )
    if not solute:
        template = "No solute is named, nor a molar mass."
        return Message("no_solute", template, Remedy.STATE_CONSTANTS, constants={"solute": "NAME"})
    return Message(
        "unknown_molar_mass",
        "The molar mass of '{solute}' is not known. "
        "It may stand in a column headed 'Molar mass (g/mol)', or be a constant.",
        Remedy.STATE_CONSTANTS,
        solute=solute,
        constants={"molar_mass": "VALUE"},
    )


def _meanings(written: str) -> dict[str, str]:
    """The values for the question that an abbreviation such as `CR` raises."""
    return {"written": written, **DOUBLE_MEANINGS[written.upper()]._asdict()}
