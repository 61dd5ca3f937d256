"""What titles, tags and sheet names say of a block: its solute, its material, its study, and the name of its series.

A name is a material only on evidence: the workbook uses it as one elsewhere, it looks like BC500, or the same
experiment was done under another name too.
"""

import re
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from sorbkit.chemistry.compounds import looks_organic, parse_compound
from sorbkit.chemistry.glossary import GLOSSARY, INORGANIC, MEASUREMENTS
from sorbkit.chemistry.ions import parse_solute
from sorbkit.experiments.grouping import label_key
from sorbkit.experiments.nominal import half_digits
from sorbkit.tables.layout.canvas import text_of
from sorbkit.tables.layout.piece import Level, Piece
from sorbkit.tables.meaning.headers import is_usual_solute, name_and_unit, quantity_of
from sorbkit.tables.meaning.systems import system_in
from sorbkit.tables.meaning.vocabulary import (
    LIKE_BC500,
    is_eluent,
    is_filler,
    is_replicate,
    mentions_coexisting,
    mentions_experiment,
    mentions_fit,
)

# A longer name is a sentence.
_MOST_WORDS, _LONGEST_NAME = 5, 200
_WORD = re.compile(r"(?:[^\s_,;:()]|(?<=\w)\([IV]+\))+")
_OF_UPTAKE = re.compile(r"sorption|removal|uptake|isotherm|kinetic|adsor|remo[cç]|吸附|去除", re.IGNORECASE)
_CITATION = re.compile(r"[^\W\d].*\b(19|20)\d\d[a-z]?|.* et al.*")
# An element's symbol has one capital: `as`, `CU` and the `al.` of a citation are words or initials.
_NO_SYMBOL = re.compile(r"([a-z]{1,2}|[A-Z]{2})\.?")
_RAW_DATA = re.compile(r"raw[ _]?(data|results?|values?|readings?)", re.IGNORECASE)
_MATRIX = re.compile(r"ionic( strength)?|salinity|salts?|interferences?|(water )?matrix", re.IGNORECASE)
_FACTOR = re.compile(
    r"(effects?|influence|(in the )?presence) of (?!ph |dos\w+ |temperature |time ).+?(?= on | for | by |[,(]|$)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class _Name:
    """A name without its filler: the `solute` that it mentions, and the `label` that is left.

    A solute is not `sure` if it may as well be a biochar's initials or its modifier, like MB or Mg.
    """

    text: str
    solute: str = ""
    sure: bool = False
    label: str = ""
    names_experiment: bool = False


def _solute_in(words: list[str], text: str) -> tuple[range, bool] | None:
    """The words that name the only solute, and whether that is sure."""
    found: list[tuple[range, bool]] = []
    for size in (3, 2, 1):
        for at in range(len(words) - size + 1):
            own, phrase = range(at, at + size), " ".join(words[at : at + size])
            is_ion = parse_solute(phrase)[0] and not _NO_SYMBOL.fullmatch(phrase)
            if (is_ion or looks_organic(phrase)) and not any(at in span for span, _ in found):
                is_full = bool(parse_compound(phrase)) or bool(is_ion and phrase not in (*INORGANIC, "F", "Co", "Cs"))
                found.append((own, is_full or bool(_OF_UPTAKE.search(text) and (is_ion and phrase == "P"))))
    sure = [own for own in found if own[1]]
    return (sure or found)[0] if len(sure or found) == 1 else None


def _is_topic(word: str) -> bool:
    """Whether a word says which experiment this is. Capitals alone, such as RE or T, may be a biochar's initials."""
    quantity = quantity_of(word)
    is_quantity = quantity and GLOSSARY[quantity].role in ("condition", "target", "outcome") and not word.isupper()
    return bool(is_quantity or mentions_experiment(word) or mentions_fit(word))


def _unhyphenated(word: str) -> list[str]:
    """`BC300-Pb` and `BC300-kinetics` are two things, but `Zn-BC` and `BC-Mg` are one."""
    start, _, end = word.rpartition("-")
    is_solute = parse_solute(end)[0] and end.istitle() and end not in INORGANIC
    return (
        [start, end]
        if start and not mentions_fit(word) and (is_solute or parse_compound(end) or mentions_experiment(end))
        else [word]
    )


def _parsed(text: str) -> _Name:
    plain = _RAW_DATA.sub("data", text[:_LONGEST_NAME])
    if system := system_in(plain):  # `Single` and `Binary` name experiments, and no materials
        plain = plain.replace(system, " effect ")
    spaced = re.sub(r"(等温线?|动力学|热力学|吸附|的影响)|[对的]", r" \1 ", plain)
    # In `Effect of NaCl on Pb uptake`, NaCl is neither the material nor the solute.
    spaced = re.sub(r"\(\d{1,2}\)$| [-–+&] |(?<=\w)\+(?=[A-Za-z])", " ", _FACTOR.sub("effect ", spaced))
    words = [part for word in _WORD.findall(spaced) for part in _unhyphenated(word)]
    span, sure = _solute_in(words, text) or (range(0), False)
    is_label: list[bool] = []
    about_experiment, after_filler = False, False
    for at, word in enumerate(words):
        is_topic = _is_topic(word)
        about_experiment |= is_topic and not is_filler(word)
        # The 2 of `Table 2` goes with its word.
        after_filler = is_topic or is_filler(word) or (after_filler and bool(re.fullmatch(r"S?\d{1,2}\.?", word)))
        is_label.append(not (at in span or after_filler))
    # The `de` of `casca de arroz` is part of the name.
    rest = [
        word
        for at, word in enumerate(words)
        if is_label[at]
        or (at not in span and word.islower() and 0 < at < len(words) - 1 and is_label[at - 1] and is_label[at + 1])
    ]
    label = "" if [word.casefold() for word in rest] == ["biochar"] and len(words) > 1 else " ".join(rest)
    return _Name(text, " ".join(words[span.start : span.stop]), sure, label, about_experiment)


def _settled(names: dict[str, _Name]) -> dict[str, _Name]:
    """Names at one level are of one kind: among solutes, a misspelt or unknown word is a solute too."""
    sure = [name for name in names.values() if name.sure and not name.names_experiment]
    all_solutes = len(names) > 1 and all(name.solute and name.solute not in INORGANIC for name in names.values())
    settled = {}
    for text, name in names.items():
        if name.solute and not (name.sure or sure or all_solutes):
            name = replace(name, solute="", label=name.text if not name.names_experiment else name.label)
        elif not name.solute and 2 * len(sure) >= len(names) and len({own.label for own in sure}) == 1:
            extra = name.label.removeprefix(sure[0].label).strip()
            if (
                name.label.startswith(sure[0].label)
                and extra
                and not (name.names_experiment or LIKE_BC500.fullmatch(extra))
            ):
                name = replace(name, solute=extra, label=sure[0].label)
        settled[text] = name
    return settled


def _same_results(one: Piece, other: Piece) -> bool:
    """Whether they agree but for rounding, in every result that both have."""
    shared = [name for name in MEASUREMENTS if name in one.positions and name in other.positions]
    if not shared or len(one.cells) != len(other.cells):
        return False
    ours, theirs = (np.concatenate([piece.numbers(name) for name in shared]) for piece in (one, other))
    return not (np.abs(ours - theirs) > np.maximum(half_digits(ours), half_digits(theirs))).any()


def _compared_materials(pieces: list[Piece], level: Level, names: dict[str, _Name]) -> set[str]:
    """The labels under which the same experiment was done."""
    runs: dict[object, dict[str, Piece]] = {}
    for piece in pieces:
        name = names.get(piece.names.get(level, ""))
        is_short = name and name.label and len(name.label.split()) <= _MOST_WORDS
        if name and is_short and (level is Level.TAG or re.search(r"[^\W\d]", name.label)):
            runs.setdefault(None if level is Level.TAG else piece.experiment, {})[name.label] = piece
    found: set[str] = set()
    for by_label in runs.values():
        first, *others = by_label.values()
        has_plain_word = any(label.istitle() and label.isalpha() for label in by_label)
        is_copy = has_plain_word and all(_same_results(first, other) for other in others)
        found |= set(by_label) if others and not is_copy else set()
    return found


def _evident_materials(names: dict[str, _Name], known: set[str]) -> set[str]:
    """The labels that are materials elsewhere, that look like one, or that a solute is said to be on."""
    return {
        name.label
        for name in names.values()
        if label_key(name.label) in known
        or LIKE_BC500.fullmatch(name.label)
        or (name.solute and len(name.label.split()) <= _MOST_WORDS and re.search(r"\+| (on|onto|by) ", name.text))
    } - {""}


def _is_no_material(piece: Piece, name: _Name, stated: dict[str, str]) -> bool:
    """Whether a name is that of an ion, of an eluent, or of the factor in one of the piece's own columns."""
    own = (str(header) for header, cells in piece.cells.items() if not quantity_of(header) and cells.nunique() > 1)
    factors = (name_and_unit(header)[0].casefold() for header in own)
    is_factor = _MATRIX.fullmatch(name.label) or any(name.label.casefold() in (one, *one.split()) for one in factors)
    return "Competing ion" in stated or bool(is_factor) or (piece.varies("cycle") and is_eluent(name.text))


def _labelled(piece: Piece, level: Level, name: _Name, materials: set[str]) -> tuple[Piece, bool]:
    """The piece with what a name states, and whether the name has more to say."""
    stated = {}
    has_solute = "solute" in piece.positions or piece.has_solute_in_headers
    # Under `Competitive adsorption`, a heavy metal's column holds its own uptake, and a salt's that of another.
    is_coexisting = any(map(mentions_coexisting, piece.names.values())) and not is_usual_solute(name.solute)
    if level is Level.TAG and (is_coexisting or (has_solute and name.solute)):
        stated["Competing ion"] = name.text
    elif name.solute and not has_solute and not mentions_coexisting(name.text):
        stated["Solute"] = name.solute
    if _CITATION.fullmatch(name.label) and level is not Level.TAG:
        stated["Study"] = name.label
    elif name.label in materials and piece.is_one_material and not _is_no_material(piece, name, stated):
        stated["Material"] = name.label
    labelled = piece.with_constants(stated, level.value)
    typed = {text_of(labelled.column(own).iloc[0]) for own in ("material", "solute") if own in labelled.positions}
    taken = [value for header, value in stated.items() if header in labelled.added and header not in piece.added]
    taken += [own for own in (name.label, name.solute) if own and own in typed]
    is_spent = taken and not name.names_experiment and (not name.label or name.label in taken or name.text in taken)
    return labelled, not is_spent and not is_replicate(name.text)


def _with_series(pieces: list[Piece], left: list[dict[Level, str]]) -> list[Piece]:
    """Each piece's series: the names that are `left` of it, where they tell it from others or name an experiment."""
    telling = {level for level in Level if len({names.get(level) for names in left}) > 1}
    kept = [
        [text for level, text in reversed(own.items()) if level in telling or mentions_experiment(text)] for own in left
    ]
    series = [
        ", ".join(dict.fromkeys(text for text in own if not any(text != other and text in other for other in own)))
        for own in kept
    ]
    # Two blocks that nothing else tells apart are still two series.
    alike = [
        (name, piece.site.file, piece.experiment, *(own.what for own in piece.added.values()), *piece.names.values())
        for name, piece in zip(series, pieces, strict=True)
    ]
    sites = Counter(own for own, _ in {(own, piece.site) for own, piece in zip(alike, pieces, strict=True)})
    return [
        replace(piece, series=piece.series or (f"{name} {piece.site.area}".strip() if sites[own] > 1 else name) or None)
        for name, own, piece in zip(series, alike, pieces, strict=True)
    ]


def with_names(pieces: list[Piece], known_materials: set[str], *, has_general_material: bool) -> list[Piece]:
    """The pieces, labelled from their names. `known_materials` has the keys of the labels in use elsewhere.

    Where a sheet of constants names the material, two names for one experiment are no evidence of two materials.
    """
    left: list[dict[Level, str]] = [{} for _ in pieces]
    pieces = list(pieces)
    for level in Level:
        names = _settled({text: _parsed(text) for piece in pieces if (text := piece.names.get(level))})
        if level is Level.TAG:  # `Sample 2` over a column is a name, though in a title it would be filler
            names = {
                t: n if n.label or n.solute or n.names_experiment else replace(n, label=t) for t, n in names.items()
            }
        materials = _evident_materials(names, known_materials)
        if level is Level.TAG or not has_general_material:
            materials |= _compared_materials(pieces, level, names)
        for at, piece in enumerate(pieces):
            if name := names.get(piece.names.get(level, "")):
                pieces[at], has_more = _labelled(piece, level, name, materials)
                left[at] |= {level: name.text} if has_more else {}
    return _with_series(pieces, left) if len(pieces) > 1 else pieces
