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
    is_called = any(map(mentions_standards, [*list(piece.names.values())[:1], *piece.cells.columns]))
    is_called &= "dilution" not in own.positions
    return np.full(len(piece.cells), bool(line and (is_called or (line.r2 or 0) >= _UNNAMED_R2)))


def _stated_line(site: Site, caption: Caption) -> _Line | None:
    """A line that was typed, as an equation or as its slope and intercept."""
    pairs = {key(name): parse_cell(value.replace(",", "."), ".").value for name, value in caption.pairs}
    slope, intercept = pairs.get("slope", pairs.get("斜率")), pairs.get("intercept", pairs.get("截距", 0))
    for text in caption.texts:
        if match := _EQUATION.search(tidy(text)):
            slope, size = (float((match[part] or "0").replace(",", ".")) for part in ("slope", "intercept"))
            intercept = size if match["sign"] == "+" else -size
    return _Line(site, slope, intercept) if slope and slope > 0 else None


def _distance(one: Area | None, other: Area | None) -> int:
    return abs(one.rows.start - other.rows.start) + abs(one.columns.start - other.columns.start) if one and other else 0


def _line_for(piece: Piece, lines: list[_Line]) -> _Line:
    """The line of its solute, else of its sheet, else of its file. On its own sheet the nearest is its own."""
    site = piece.site
    lines = [line for line in lines if not (line.solute and _solute(piece)) or line.solute == _solute(piece)]
    on_sheet = [line for line in lines if (line.site.file, line.site.sheet) == (site.file, site.sheet)]
    if on_sheet:
        return min(on_sheet, key=lambda line: (line.r2 is None, _distance(line.site.area, site.area)))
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


def _with_ce(piece: Piece, line: _Line) -> Piece:
    if line.r2 and (line.r2 < _LEAST_R2 or line.slope <= 0):
        template = "the standards ({place}) do not lie on a rising line: {line}. Check them."
        raise InputError("poor_standards", template, place=str(line.site), line=str(line))
    absorbance = _values(piece.column("absorbance"))
    dilution = _values(piece.column("dilution")) if "dilution" in piece.positions else pd.Series(1.0, absorbance.index)
    # A factor that is given once holds for all; otherwise a blank is an undiluted sample.
    only_first = dilution.count() == 1 and dilution.notna().iloc[0]
    dilution = (dilution.ffill() if only_first else dilution).fillna(1)
    ce = ((absorbance - line.intercept) / line.slope * dilution).clip(lower=0)
    words = f"{line} of {line.site.seen_from(piece.site)}" + (
        ", times the dilution factor" if "dilution" in piece.positions else ""
    )
    findings: list[Finding] = [
        *FROM_ABSORBANCE.where(ce.notna(), "ce", line=words),
        *ABOVE_STANDARDS.where(absorbance > _BEYOND * line.highest, "absorbance"),
    ]
    piece = piece.with_column(f"Ce ({line.unit})" if line.unit else "Ce", ce, Added("Ce", line.site))
    return replace(piece, findings=(*piece.findings, *findings))


def with_concentrations(pieces: list[Piece], opened: Opened) -> list[Piece]:
    """The pieces without their standards, and with Ce wherever there was only an absorbance."""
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
    wanting = [piece for piece in others if "absorbance" in piece.positions and not piece.has_results]
    if wanting:
        lines += filter(None, (_stated_line(site, caption) for site, caption in opened.captions.items()))
    if not lines and any(piece.has_results for piece in others):
        return others  # raw readings beside the results that were worked out from them
    rows = {site: fate.rows for site, fate in opened.ledger.of_kind(Kind.STANDARDS).items()}
    for piece in wanting:
        with at_place(str(piece.site) if len(others) > 1 else ""):
            line = _line_for(piece, lines)
            others[others.index(piece)] = _with_ce(piece, line)
        opened.ledger.record(line.site, Fate(Kind.STANDARDS, rows.get(line.site, 1), f"Standards: {line}.", used=True))
    return others
