"""Concentrations from absorbances, through the workbook's own calibration line.

A = slope·C + intercept (Beer and Lambert's law, with a blank), so C = (A − intercept) / slope × the dilution factor.
"""

import re
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from sorbkit.chemistry.units import parse_unit
from sorbkit.experiments.findings import Finding, FindingKind, Severity
from sorbkit.experiments.source import row_number
from sorbkit.system.errors import InputError, at_place
from sorbkit.system.text import tidy
from sorbkit.tables.layout.canvas import Area, text_of
from sorbkit.tables.layout.captions import Caption
from sorbkit.tables.layout.ledger import Fate, Kind
from sorbkit.tables.layout.neighbours import paired
from sorbkit.tables.layout.opening import Opened
from sorbkit.tables.layout.piece import Added, Piece, Site
from sorbkit.tables.meaning.cells import decimal_marks, parse_cell, parse_numbers
from sorbkit.tables.meaning.headers import is_bookkeeping, key, meaning, name_and_unit
from sorbkit.tables.meaning.vocabulary import mentions_standards

FROM_ABSORBANCE = FindingKind("from_absorbance", "Ce was worked out from the absorbance, by {line}.", Severity.REMARK)
ABOVE_STANDARDS = FindingKind(
    "above_standards",
    "The absorbance is above that of the highest standard, where the line may no longer hold. The rows are kept.",
)
_FEWEST_STANDARDS = 3
# Standards that are not called so must lie this well on a line (R²), and those that are, this well to be of any use.
_UNNAMED_R2, _LEAST_R2 = 0.995, 0.95
# An absorbance is beyond the standards if it is this many times the highest.
_BEYOND = 1.05
_NUMBER = r"\d*[.,]?\d+(?:e[-+]?\d+)?"
_EQUATION = re.compile(
    rf"(?:y|a|abs\w*) ?= ?(?P<slope>{_NUMBER}) ?[*·×]? ?(?:x|c\w*)(?: ?(?P<sign>[-+−]) ?(?P<intercept>{_NUMBER}))?",
    re.IGNORECASE,
)
_INVERSE = re.compile(
    rf"c\w* ?= ?(?P<slope>{_NUMBER}) ?[*·×]? ?a\w*(?: ?(?P<sign>[-+−]) ?(?P<intercept>{_NUMBER}))?", re.IGNORECASE
)
_RATIO = re.compile(rf"1 ?(?:[:/]|in) ?({_NUMBER})|[x×] ?({_NUMBER})")
_INITIAL = ("a0", "abs0", "ai", "absinitial", "initialabs", "initialabsorbance", "absorbanceinitial")
# A flask has one of these, and a standard has none.
_OF_A_FLASK = ("dose", "mass", "time", "q", "removal", "material")


@dataclass(frozen=True)
class _Line:
    """`unit` is that of the standards' concentration, and `highest` their highest absorbance."""

    site: Site
    slope: float
    intercept: float
    unit: str = ""
    highest: float = np.inf
    r2: float | None = None
    solute: str = ""

    def concentration(self, absorbance: pd.Series) -> pd.Series:
        return (absorbance - self.intercept) / self.slope

    def __str__(self) -> str:
        intercept = float(f"{self.intercept:.4f}")
        constant = f" {'+' if intercept > 0 else '−'} {abs(intercept):g}" if intercept else ""
        return f"A = {self.slope:.4g} C{constant}" + (f" (R² {self.r2:.4f})" if self.r2 else "")


def _values(cells: pd.Series) -> pd.Series:
    return parse_numbers(cells, decimal_marks(cells) or Counter({".": 1})).values


def _solute(piece: Piece) -> str:
    names = set(map(text_of, piece.column("solute"))) - {""} if "solute" in piece.positions else set()
    return key(names.pop()) if len(names) == 1 else ""


def _fitted_line(piece: Piece) -> _Line | None:
    """The line through a piece's rows, taken as standards."""
    columns = [
        (str(header), cells)
        for header, cells in piece.cells.items()
        if piece.quantity_of(str(header)) in ("c0", "ce", None) and not is_bookkeeping(str(header))
    ]
    for header, cells in sorted(columns, key=lambda column: not piece.quantity_of(column[0])):
        both = pd.DataFrame({"c": _values(cells), "a": _values(piece.column("absorbance"))}).dropna()
        if both.nunique().min() >= _FEWEST_STANDARDS:
            slope, intercept = np.polyfit(both["c"], both["a"], 1)
            found = meaning(piece.mapped(header) or header)
            unit = found.unit if found else parse_unit(name_and_unit(header)[1], "concentration")
            r2 = both.corr().iat[0, 1] ** 2
            return _Line(piece.site, slope, intercept, unit.symbol if unit else "", both["a"].max(), r2, _solute(piece))
    return None


def _typed_line(text: str) -> re.Match[str] | None:
    return _EQUATION.search(tidy(text)) or _INVERSE.search(tidy(text))


def _standard_rows(piece: Piece) -> np.ndarray:
    """The rows of a piece with absorbances that are standards: those that are called so, or all, or none."""
    for _, cells in piece.cells.items():
        called = cells.isin([cell for cell in cells.unique() if isinstance(cell, str) and mentions_standards(cell)])
        if called.sum() >= _FEWEST_STANDARDS:
            return called.to_numpy()
    own = replace(piece, cells=piece.cells.drop(columns=list(piece.added), errors="ignore"))
    could_be = set(own.positions).isdisjoint(_OF_A_FLASK) and not {"c0", "ce"} <= set(own.positions)
    line = _fitted_line(own) if could_be else None
    # The sheet's name may speak of standards while it has the samples too.
    titles = [name for name in list(piece.names.values())[:1] if not _typed_line(name)]
    is_called = any(map(mentions_standards, [*titles, *piece.cells.columns]))
    is_called &= "dilution" not in own.positions
    return np.full(len(piece.cells), bool(line and (is_called or (line.r2 or 0) >= _UNNAMED_R2)))


def _stated_line(site: Site, caption: Caption) -> _Line | None:
    """A line that was typed, as an equation or as its slope and intercept."""
    pairs = {key(name): parse_cell(value.replace(",", "."), ".").value for name, value in caption.pairs}
    slope, intercept = pairs.get("slope", pairs.get("斜率")), pairs.get("intercept", pairs.get("截距", 0))
    for text in caption.texts:
        if match := _typed_line(text):
            slope, size = (float((match[part] or "0").replace(",", ".")) for part in ("slope", "intercept"))
            intercept = size if match["sign"] == "+" else -size
            if match.re is _INVERSE and slope:
                slope, intercept = 1 / slope, -intercept / slope
    return _Line(site, slope, intercept) if slope and slope > 0 else None


def _line_for(piece: Piece, samples: list[Piece], lines: list[_Line]) -> _Line:
    """The line of its solute, else of its sheet, else of its file. Several on one sheet go by where they stand."""
    site = piece.site
    lines = [line for line in lines if not (line.solute and _solute(piece)) or line.solute == _solute(piece)]
    on_sheet = [line for line in lines if (line.site.file, line.site.sheet) == (site.file, site.sheet)]
    on_sheet = [line for line in on_sheet if line.r2] or on_sheet
    inside = [line for line in on_sheet if line.site.area and site.area and line.site.area.overlaps(site.area)]
    if len(inside) == 1:
        return inside[0]
    if len(on_sheet) > 1:
        areas = list({own.site.area: None for own in samples if own.site.area and own.site.sheet == site.sheet})
        pairs = paired([line.site.area for line in on_sheet if line.site.area], areas) or {}
        if site.area and (own := pairs.get(areas.index(site.area))) is not None:
            return on_sheet[own]
    lines = on_sheet or lines
    lines = [line for line in lines if line.site.file == site.file] or lines
    lines = [line for line in lines if line.r2] or lines
    if len(lines) == 1:
        return lines[0]
    if lines:
        raise InputError(
            "several_lines",
            "its absorbances may go with any of several sets of standards: {places}. "
            "Put the right one on its sheet, or name the solute of each.",
            places=[str(line.site) for line in lines],
        )
    raise InputError(
        "no_standards",
        "it has absorbances, but no standards to turn them into concentrations. Add a block of "
        "'Concentration (mg/L)' and 'Absorbance' titled Standards, or a column 'Ce (mg/L)'.",
    )


def _column(piece: Piece, names: tuple[str, ...]) -> pd.Series | None:
    found = (cells for header, cells in piece.cells.items() if key(name_and_unit(str(header))[0]) in names)
    return next(map(_values, found), None)


def _dilution(piece: Piece) -> pd.Series | None:
    """Each row's factor: 10 for `10`, `10x`, `1:10`, 0.1, or 1 mL made up to 10 mL. A blank is an undiluted sample."""
    if "dilution" not in piece.positions:
        aliquot, made_up = _column(piece, ("aliquot", "aliquotvolume")), _column(piece, ("finalvolume", "madeupto"))
        return None if aliquot is None or made_up is None else made_up / aliquot
    typed = piece.column("dilution").map(text_of)
    factors = _values(typed.str.replace(_RATIO, r"\1\2", regex=True))
    if (unread := typed[~(factors > 0) & typed.str.contains(r"\d")]).size:
        template = "row {row}: the dilution '{cell}' is not understood. Type the factor, such as 10."
        raise InputError("unreadable_dilution", template, row=row_number(unread.index[0]), cell=unread.iloc[0])
    # A factor that is given once, on the first row, holds for all.
    factors = (factors.ffill() if factors.count() == 1 and factors.notna().iloc[0] else factors).fillna(1)
    return 1 / factors if factors.max() <= 1 else factors


def _with_ce(piece: Piece, line: _Line) -> Piece:
    if line.r2 and (line.r2 < _LEAST_R2 or line.slope <= 0):
        template = "the standards ({place}) do not lie on a rising line: {line}. Check them."
        raise InputError("poor_standards", template, place=str(line.site), line=str(line))
    absorbance = _values(piece.column("absorbance"))
    dilution = _dilution(piece)
    factor = 1 if dilution is None else dilution
    ce = (line.concentration(absorbance) * factor).clip(lower=0)
    words = f"{line} of {line.site.seen_from(piece.site)}" + ("" if dilution is None else ", times the dilution factor")
    findings: list[Finding] = [
        *FROM_ABSORBANCE.where(ce.notna(), "ce", line=words),
        *ABOVE_STANDARDS.where(absorbance > _BEYOND * line.highest, "absorbance"),
    ]
    unit = f" ({line.unit})" if line.unit else ""
    piece = piece.with_column(f"Ce{unit}", ce, Added("Ce", line.site, is_worked_out=True))
    if "c0" not in piece.positions and (initial := _column(piece, _INITIAL)) is not None:
        c0 = line.concentration(initial) * factor
        piece = piece.with_column(f"C0{unit}", c0, Added("C0", line.site, is_worked_out=True))
    return replace(piece, findings=(*piece.findings, *findings))


def _apart_from_standards(pieces: list[Piece], opened: Opened) -> tuple[list[Piece], list[_Line]]:
    lines, others = [], []
    for piece in pieces:
        is_standard = _standard_rows(piece) if "absorbance" in piece.positions else np.zeros(1, bool)
        if is_standard.any() and (line := _fitted_line(replace(piece, cells=piece.cells[is_standard]))):
            # Standards among the samples are listed as a block of their own.
            rows, area = row_number(piece.cells.index[is_standard]), piece.site.area
            own = area and not is_standard.all() and Area(range(rows.min() - 1, rows.max()), area.columns)
            lines.append(replace(line, site=replace(piece.site, area=own or area)))
            remark = f"Standards, which no block needs: {line}."
            opened.ledger.record(lines[-1].site, Fate(Kind.STANDARDS, int(is_standard.sum()), remark))
            piece = replace(piece, cells=piece.cells[~is_standard])
        others += [piece] if len(piece.cells) else []
    return others, lines


def without_standards(pieces: list[Piece], opened: Opened) -> list[Piece]:
    """The pieces without their standards, which are no flasks."""
    return _apart_from_standards(pieces, opened)[0]


def with_concentrations(pieces: list[Piece], opened: Opened) -> list[Piece]:
    """The pieces without their standards, and with Ce wherever there was only an absorbance."""
    others, lines = _apart_from_standards(pieces, opened)
    wanting = [piece for piece in others if "absorbance" in piece.positions and not piece.has_results]
    if wanting:
        lines += filter(None, (_stated_line(site, caption) for site, caption in opened.captions.items()))
    if not lines and any(piece.has_results for piece in others):
        return others  # raw readings beside the results that were worked out from them
    rows = {site: fate.rows for site, fate in opened.ledger.of_kind(Kind.STANDARDS).items()}
    for piece in wanting:
        with at_place(str(piece.site) if len(others) > 1 else ""):
            line = _line_for(piece, wanting, lines)
            others[others.index(piece)] = _with_ce(piece, line)
        opened.ledger.record(line.site, Fate(Kind.STANDARDS, rows.get(line.site, 1), f"Standards: {line}.", used=True))
    return others
