"""Values and pages for the eye."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from sorbkit.system.typeset import Face, plain, spans

if TYPE_CHECKING:
    import jinja2
    import markupsafe

_TAGS = {Face.PLAIN: "{}", Face.ITALIC: "<i>{}</i>", Face.SUBSCRIPT: "<sub>{}</sub>", Face.SUPERSCRIPT: "<sup>{}</sup>"}


def cell_text(value: Any) -> str:
    """A value for the eye: three significant digits or so."""
    import pandas as pd

    if isinstance(value, list):
        return ", ".join(map(cell_text, value))
    if pd.isna(value):
        return "–"
    if pd.api.types.is_bool(value):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.0f}" if 100 <= abs(value) < 1e7 else f"{value:.3g}"
    return str(value)


def aligned(frame: Any, *, sideways: bool = False) -> list[str]:
    """A DataFrame as lines of text; `sideways` suits a few rows of many columns."""
    from rich.cells import cell_len

    rows = [
        [str(header) for header in frame.columns],
        *([cell_text(value) for value in row] for row in frame.itertuples(index=False)),
    ]
    rows = [
        [" ".join("".join(filter(str.isprintable, cell.replace("\n", " "))).split()) for cell in row]
        for row in (zip(*rows, strict=True) if sideways else rows)
    ]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join(cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)).rstrip()
        for row in rows
    ]


def counted(count: int, one: str, several: str = "") -> str:
    """`1 study` or `1,204 studies`."""
    return f"{count:,} {one if count == 1 else several or one + 's'}"


def listed(words: Iterable[str]) -> str:
    """`a, b and c`."""
    *first, last = words
    return f"{', '.join(first)} and {last}" if first else last


def capitalised(text: str) -> str:
    """With a capital first letter, and the others as they are: `str.capitalize` would spoil a name such as BC500.

    A symbol, such as pH or q, stays as it is.
    """
    is_symbol = text[1:2].isupper() or text.split(" ", 1)[0] == "q"
    return text if is_symbol else text[:1].upper() + text[1:]


def two_decimals(value: float) -> str:
    """With a true minus sign, and none before zero."""
    return f"{value:z.2f}".replace("-", "−")


def p_value(p: float | None) -> str:
    return "–" if p is None else "p < 0.01" if p < 0.01 else f"p = {p:.2f}"


def _as_html(text: object) -> "markupsafe.Markup":
    from markupsafe import Markup

    return Markup().join(Markup(_TAGS[span.face]).format(span.text) for span in spans(str(text)))


def templates(*packages: str) -> "jinja2.Environment":
    """The templates of these packages. Everything is escaped."""
    import jinja2

    loader = jinja2.ChoiceLoader([jinja2.PackageLoader(name) for name in packages])
    environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters.update(cell=cell_text, plain=plain, typeset=_as_html)
    return environment
