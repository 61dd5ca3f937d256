"""What became of each block. Every number of a sheet is in a block, and every block has an entry here."""

from dataclasses import dataclass
from enum import Enum

from sorbkit.experiments.findings import Finding, FindingKind, Severity
from sorbkit.experiments.source import Block
from sorbkit.system.remedies import Remedy
from sorbkit.tables.layout.piece import Site

BLOCKS_LEFT_OUT = FindingKind("block_left_out", "{place}Not used: {blocks}.", Severity.REMARK)
BLOCKS_UNKNOWN = FindingKind(
    "block_unknown",
    "{place}{blocks} could not be made out, and so not used. That matters only if experiments are there.",
    remedy=Remedy.DESCRIBE_BLOCK,
)
# A finding names this many blocks of a sheet, and counts the rest.
_MOST_NAMED = 6


class Kind(Enum):
    """What a block was taken for."""

    FLASKS = "flasks"
    PROPERTIES = "properties"
    CONSTANTS = "constants"
    STANDARDS = "standards"
    COPY = "copy"
    SUMMARY = "summary"
    FITTED_PARAMETERS = "fitted_parameters"
    MODEL_CURVES = "model_curves"
    COLUMN_RUN = "column_run"
    DESORPTION = "desorption"
    IGNORED = "ignored"
    UNREAD = "unread"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Fate:
    kind: Kind
    rows: int
    remark: str
    used: bool = False


class Ledger:
    def __init__(self) -> None:
        self._fates: dict[Site, Fate] = {}
        self._sheets: list[tuple[str, str | None]] = []

    def open_sheet(self, file: str, sheet: str | None) -> None:
        """Blocks are listed in the order in which their sheets were opened."""
        self._sheets.append((file, sheet))

    def record(self, site: Site, fate: Fate) -> None:
        """A later entry replaces an earlier one, but a block that was used in part stays used."""
        if fate.used or not (site in self._fates and self._fates[site].used):
            self._fates[site] = fate

    def of_kind(self, kind: Kind) -> dict[Site, Fate]:
        return {site: fate for site, fate in self._fates.items() if fate.kind is kind}

    def blocks(self) -> tuple[Block, ...]:
        def order(site: Site) -> tuple[int, ...]:
            corner = (site.area.rows.start, site.area.columns.start) if site.area else ()
            return self._sheets.index((site.file, site.sheet)), *corner

        fates = ((site, self._fates[site]) for site in sorted(self._fates, key=order))
        return tuple(
            Block(site.file, site.sheet, str(site.area or ""), fate.rows, fate.used, fate.kind.value, fate.remark)
            for site, fate in fates
        )

    def findings(self) -> list[Finding]:
        """For each sheet, the blocks that were left out, and apart from them those that could not be made out."""
        named: dict[tuple[str, str | None, bool], list[str]] = {}
        for block in self.blocks():
            if not block.used and block.kind != Kind.IGNORED.value:
                is_unknown = block.kind == Kind.UNKNOWN.value
                reason = block.remark if block.kind == Kind.UNREAD.value else block.kind.replace("_", " ")
                text = block.range if is_unknown else f"{block.range or 'all of it'} ({reason.rstrip('.')})"
                named.setdefault((block.file, block.sheet, is_unknown), []).append(text)
        several_files = len({file for file, _ in self._sheets}) > 1
        findings = []
        for (file, sheet, is_unknown), texts in named.items():
            more = [f"and {len(texts) - _MOST_NAMED} more"] if len(texts) > _MOST_NAMED else []
            place = ", ".join(filter(None, (file if several_files else "", sheet and f"sheet '{sheet}'")))
            values = {"place": f"In {place}: " if place else "", "blocks": texts[:_MOST_NAMED] + more}
            findings.append(Finding(BLOCKS_UNKNOWN if is_unknown else BLOCKS_LEFT_OUT, (), (), values, sheet))
        return findings
