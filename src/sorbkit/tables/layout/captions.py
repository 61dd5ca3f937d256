"""What lies around a sheet's tables: titles, constants and stray numbers, and the tables that each belongs to."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from sorbkit.chemistry.glossary import GLOSSARY, is_label
from sorbkit.chemistry.ions import parse_solute
from sorbkit.chemistry.units import is_unit
from sorbkit.tables.layout.canvas import KEY_ENDS, NUMBER, VALUE, WORD, Area, Canvas, is_key, overlap, spanning
from sorbkit.tables.meaning.cells import parse_cell
from sorbkit.tables.meaning.headers import is_bookkeeping, key, meaning, name_and_unit, quantity_of
from sorbkit.tables.meaning.statements import agreed, is_furnace, may_be_constant, statements
from sorbkit.tables.meaning.vocabulary import LIKE_BC500, mentions_characterisation, mentions_experiment, other_words

# Past this many rows a heap of cells is no caption, and is only listed.
_MOST_ROWS = 60
# A first row of this many words and no name with its value heads a table of words.
_FEWEST_HEADERS = 3
# Two words are a name and its value if a name and a number stand this many rows above or below them.
_LIST_NEIGHBOURS = (-3, -2, -1, 1, 2, 3)
_ITEM = re.compile(r"([^;,:=]+)[:=]([^;,:=]+)")


@dataclass(eq=False)
class Caption:
    """Cells that touch each other, and are in no table.

    `texts` stand alone, `pairs` are names with their values, and `loose` counts the numbers that have no name.
    `words` are the other texts that stand side by side, as a name and its value would.
    """

    area: Area
    texts: list[str] = field(default_factory=list)
    pairs: list[tuple[str, str]] = field(default_factory=list)
    words: list[tuple[str, str]] = field(default_factory=list)
    loose: int = 0

    @property
    def has_numbers(self) -> bool:
        return bool(self.pairs or self.loose)

    @property
    def is_understood(self) -> bool:
        return not self.loose and all(_is_constant(*pair) for pair in self.pairs)

    def _stated(self, texts: Iterable[str]) -> dict[str, str]:
        in_texts = [item for text in texts for item in _conditions_in(text).items()]
        constants = agreed([pair for pair in self.pairs if _is_constant(*pair)], fallback=in_texts)
        if any(map(mentions_characterisation, self.texts)):
            return of_the_material(constants)
        if _lists_pyrolysis(constants):
            return of_the_material({of_furnace(header): value for header, value in constants.items()})
        return of_the_material(constants) if _lists_properties(constants) else constants

    def own_constants(self, wanted: frozenset[str]) -> dict[str, str]:
        """Those of a model's own inputs, by the keys of their names."""
        in_texts = [(part[1], part[2]) for text in self.texts for part in _ITEM.finditer(text)] if wanted else []
        named = (*in_texts, *self.words, *self.pairs)
        return {name.strip(): value.strip() for name, value in named if key(name_and_unit(name)[0]) in wanted}

    @cached_property
    def constants(self) -> dict[str, str]:
        """Those that it names. A title may state more."""
        return self._stated(self.texts)

    @cached_property
    def general_constants(self) -> dict[str, str]:
        """Those that may hold for other tables than its own: not the pH in `Kinetics (pH 5)`."""
        return self._stated(text for text in self.texts if not mentions_experiment(text))


def _conditions_in(text: str) -> dict[str, str]:
    """The constants of a line that is little else. `Next time try pH 8` has none."""
    stated = statements(text, bare=False)
    return stated.constants if other_words(stated.rest) <= len(stated.constants) else {}


def _role(header: str) -> str:
    return GLOSSARY[str(quantity_of(header))].role


def _lists_properties(constants: dict[str, str]) -> bool:
    """Whether they are measured properties, and no condition but a pH."""
    roles = {_role(header) for header in constants if key(header) != "ph"}
    return "property" in roles and "condition" not in roles


def _lists_pyrolysis(constants: dict[str, str]) -> bool:
    """Whether they have a furnace's temperature, and no condition that only a flask has."""
    conditions = {quantity_of(header): header for header in constants if _role(header) == "condition"}
    heat = conditions.get("temperature")
    is_hot = (
        heat
        and np.isfinite(value := parse_cell(constants[heat], ".").value)
        and is_furnace(str(value), name_and_unit(heat)[1])
    )
    return bool(is_hot) and set(conditions) <= {"temperature", "time", "mass", "ph"}


def of_furnace(header: str) -> str:
    return (
        f"Pyrolysis {header}"
        if quantity_of(header) in ("temperature", "time") and meaning(f"Pyrolysis {header}")
        else header
    )


def of_the_material(constants: dict[str, str]) -> dict[str, str]:
    """Constants that come with a biochar's characterisation: the pH is its own, and no condition is the flasks'."""
    own = {"Biochar pH" if key(header) == "ph" else header: value for header, value in constants.items()}
    return {header: value for header, value in own.items() if _role(header) != "condition"}


def _is_constant(name: str, value: str) -> bool:
    if is_label(quantity_of(name)):  # `Sample` beside `Description` are two headers
        return may_be_constant(name) and not is_bookkeeping(value)
    return may_be_constant(name) and (value[0].isdigit() or value[0] in ".,")


def _clusters(canvas: Canvas) -> list[list[tuple[int, range]]]:
    """The free runs of cells, gathered where they touch. A value may stand one blank cell away from its name."""
    clusters: list[list[tuple[int, range]]] = []
    open_runs: list[tuple[range, list[tuple[int, range]]]] = []
    for row in range(len(canvas)):
        runs: list[range] = []
        for run in canvas.runs(row):
            is_value = runs and run.start - runs[-1].stop == 1 and is_key(canvas.text(row, runs[-1][-1]))
            runs[-1:] = [spanning(runs[-1], run)] if is_value else [*runs[-1:], run]
        above, open_runs = open_runs, []
        for run in runs:
            cluster = next((own for other, own in above if overlap(run, other)), [])
            clusters += [] if cluster else [cluster]
            cluster.append((row, run))
            open_runs.append((run, cluster))
    return clusters


def _may_be_title(text: str) -> bool:
    return bool(
        mentions_experiment(text)
        or statements(text, bare=True).constants
        or any(LIKE_BC500.fullmatch(word) or parse_solute(word)[0] for word in text.split())
    )


def _read_run(canvas: Canvas, row: int, run: range, caption: Caption) -> None:
    cells = [cell for cell in zip(canvas.texts(row, run), canvas.pattern(row, run), strict=True) if cell[0]]
    cells = [cell for at, cell in enumerate(cells) if at == 0 or cell != cells[at - 1] or cell[1] == NUMBER]  # merged
    is_in_list = len(cells) == 2 and any(canvas.pattern(row + step, run) == WORD + NUMBER for step in _LIST_NEIGHBOURS)
    while cells:
        text, kind = cells.pop(0)
        name, (value, value_kind) = text.rstrip(":=： "), cells[0] if cells else ("", "")
        quantity = quantity_of(name)
        is_item = text != name or (is_in_list and not _may_be_title(text))
        caption.words += [(name, value)] if kind == value_kind == WORD else []
        if kind == NUMBER:
            caption.loose += 1
        elif kind == WORD and is_unit(value) and cells[1:] and cells[1][1] == NUMBER:
            cells[0] = (f"{name} ({value})", WORD)
        elif kind == WORD and value and (is_label(quantity) or value_kind in (NUMBER, VALUE)):
            cells.pop(0)
            if value_kind == NUMBER and cells and cells[0][1] == WORD and is_unit(cells[0][0]):
                name = f"{name_and_unit(name)[0]} ({cells.pop(0)[0]})"
            elif value_kind == VALUE and quantity and GLOSSARY[quantity].unit:
                name, value = next(iter(statements(f"{name} = {value}", bare=False).constants.items()), (name, value))
            caption.pairs.append((name, value))
        elif is_bookkeeping(name.partition(":")[0]) or (is_item and value):
            # Who did it, when and with what, is no title.
            said = cells.pop(0)[0] if value else text
            caption.texts += [said] if _may_be_title(said) else []
        elif not text.endswith(KEY_ENDS):
            caption.texts.append(text)


def _is_table_of_words(canvas: Canvas, cluster: list[tuple[int, range]]) -> bool:
    """In such a table a cell's neighbour is no value of it, though the cell may read `solute` or `material`."""
    first = Caption(Area(range(0), range(0)))
    _read_run(canvas, *cluster[0], first)
    return len(cluster) > 1 and len(first.texts) >= _FEWEST_HEADERS and not first.has_numbers


def find_captions(canvas: Canvas) -> list[Caption]:
    """All that is left on the canvas."""
    captions = []
    for cluster in _clusters(canvas):
        caption = Caption(Area(range(cluster[0][0], cluster[-1][0] + 1), spanning(*(run for _, run in cluster))))
        if len(caption.area.rows) > _MOST_ROWS:
            caption.loose = sum(canvas.pattern(row, run).count(NUMBER) for row, run in cluster)
        else:
            for row, run in cluster:
                _read_run(canvas, row, run, caption)
            if _is_table_of_words(canvas, cluster):
                caption.pairs = [(name, value) for name, value in caption.pairs if not is_label(quantity_of(name))]
        captions.append(caption)
    return captions
