"""A known table, scattered over a workbook in random layouts, reads back whole."""

import itertools

import numpy as np
import openpyxl
import pandas as pd
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import sorbkit

HEADERS = {
    "material": ["Biochar", "Adsorbent", "材料"],
    "solute": ["Metal", "Adsorbate"],
    "c0": ["C0 (mg/L)", "Initial concentration, mg/L", "Ci (ppm)"],
    "time": ["Time (min)", "t (min)", "Contact time/min"],
    "ph": ["pH", "Initial pH"],
    "dose": ["Dose (g/L)", "Adsorbent dosage (g L-1)"],
    "temperature": ["T (°C)", "Temperature (°C)"],
    "ce": ["Ce (mg/L)", "Cf (mg/L)"],
    "q": ["qe (mg/g)", "q (mg/g)"],
}
IN_A_TITLE = {"c0": "C0 = {} mg/L", "time": "t = {} min", "ph": "pH {}", "dose": "{} g/L", "temperature": "{} °C"}
USUAL = {"solute": "Pb(II)", "c0": 50, "time": 1440, "ph": 5, "dose": 2, "temperature": 25}
EXPERIMENTS = {
    "Isotherm": ("c0", [10, 25, 50, 100, 200, 400]),
    "Kinetics": ("time", [5, 15, 30, 60, 120]),
    "Effect of pH": ("ph", [2, 3, 4, 6]),
}
MATERIALS = {"BC300": 60, "Rice husk": 120, "KOH-PB": 210}


class Workbook:
    def __init__(self, random):
        self.random, self.sheets, self.flasks = random, {}, []
        self.header = {name: random.choice(spellings) for name, spellings in HEADERS.items()}
        self.result = random.choice(["ce", "q"])

    def measured(self, material, varied, level):
        """A flask's result, which also enters the known table."""
        flask = USUAL | {"material": material, varied: level}
        ce = round(flask["c0"] * self.random.uniform(0.2, 0.8), 3)
        flask |= {"ce": ce, "q": (flask["c0"] - ce) / flask["dose"]}
        self.flasks.append(flask)
        return flask[self.result]

    def place(self, sheet, rows, *, beside):
        """Under or beside what the sheet has, with a random margin."""
        cells = self.sheets.setdefault(sheet, {})
        top, left = self.random.randrange(3), self.random.randrange(2)
        if cells and beside:
            top, left = min(row for row, _ in cells), max(column for _, column in cells) + 2 + left
        elif cells:
            top, left = max(row for row, _ in cells) + 2 + top, min(column for _, column in cells)
        for row, values in enumerate(rows):
            cells |= {(top + row, left + at): value for at, value in enumerate(values) if value is not None}

    def with_constants(self, title, head, body, constants, ways):
        """A table's rows, with its title and its constants in one of the usual places."""
        way, names = self.random.choice(ways), [self.header[name] for name in constants]
        values = list(constants.values())
        pairs = [[f"{name}:", value] for name, value in zip(names, values, strict=True)]
        if way == "title":
            stated = ", ".join(IN_A_TITLE[name].format(value) for name, value in constants.items() if name != "solute")
            return [[f"{title} {constants['solute']} ({stated})".strip()], *head, *body]
        above = [[title]] if title else []
        if way == "above":
            return [*above, *pairs, *[[]] * self.random.randrange(2), *head, *body]
        if way == "beside":
            width = max(map(len, head))
            lines = itertools.zip_longest([*head, *body], pairs, fillvalue=[])
            return [*above, *([*row, *[None] * (width + 1 - len(row)), *pair] for row, pair in lines)]
        blanks = [None] * len(names)
        head = [[*(names if row is head[-1] else blanks), *row] for row in head]
        return [
            *above,
            *head,
            *([*(blanks if at and way == "first row" else values), *row] for at, row in enumerate(body)),
        ]

    def add(self, experiment, materials):
        varied, levels = EXPERIMENTS[experiment]
        random, x, y = self.random, self.header[varied], self.header[self.result]
        constants = {name: value for name, value in USUAL.items() if name != varied}
        layout = random.choice(["tidy", "blocks", "sheets", "sections", "wide", "pairs", "turned"])
        ways = ["title", "above", "columns", "first row", "beside"]
        count = random.choice([1, 3]) if layout in ("tidy", "blocks", "sheets", "sections") else 1
        results = [y] if count == 1 else [y.replace(" (", f"{number} (") for number in (1, 2, 3)]

        def body(material):
            return [[level, *(self.measured(material, varied, level) for _ in results)] for level in levels]

        if layout in ("blocks", "sheets"):
            beside, ways = random.random() < 0.5, [random.choice(ways)]
            for material in materials:
                title, sheet = (material, experiment) if layout == "blocks" else ("", f"{material} {experiment}")
                self.place(
                    sheet, self.with_constants(title, [[x, *results]], body(material), constants, ways), beside=beside
                )
            return
        if layout == "tidy":
            head, rows = (
                [[self.header["material"], x, *results]],
                [[own, *row] for own in materials for row in body(own)],
            )
        elif layout == "sections":
            head, rows, ways = [[x, *results]], [row for own in materials for row in [[own], *body(own)]], ways[:2]
        else:
            columns = [body(material) for material in materials]
            rows = [[level, *(own[at][1] for own in columns)] for at, level in enumerate(levels)]
            head = random.choice([[[None, y], [x, *materials]], [[x, *(f"{own} {y}" for own in materials)]]])
            if layout == "pairs":
                head = [[cell for own in materials for cell in (own, None)], [x, y] * len(materials)]
                rows, ways = [[cell for own in columns for cell in own[at]] for at in range(len(levels))], ways[:2]
            if layout == "turned":
                lines = [[x, *(f"{own} {y}" for own in materials)], *rows]
                turned = [list(line) for line in zip(*lines, strict=True)]
                head, rows, ways = turned[:1], turned[1:], ways[:2]
        self.place(experiment, self.with_constants(experiment, head, rows, constants, ways), beside=False)

    def save(self, path):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, cells in self.sheets.items():
            sheet = book.create_sheet(name)
            for (row, column), value in cells.items():
                sheet.cell(row + 1, column + 1, value)
        book.save(path)
        return path


def scattered(random):
    book = Workbook(random)
    materials = random.sample(list(MATERIALS), random.choice([2, 3]))
    for experiment in random.sample(list(EXPERIMENTS), random.choice([1, 2, 3])):
        book.add(experiment, materials)
    first = next(iter(book.sheets))
    if random.random() < 0.3:
        book.sheets[f"Copy of {first}"[:31]] = dict(book.sheets[first])
    if random.random() < 0.5:
        book.place(first, [["Langmuir", "qmax", 40.1], [None, "KL", 0.05], [None, "R2", 0.998]], beside=False)
    if random.random() < 0.5:
        properties = [["Sample", "BET (m2/g)"], *([name, MATERIALS[name]] for name in materials)]
        book.place(random.choice([first, "Properties"]), properties, beside=True)
        book.flasks = [flask | {"surface_area": MATERIALS[flask["material"]]} for flask in book.flasks]
    return book


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=settings().max_examples // 4)
@given(st.randoms(use_true_random=True))
def test_a_scattered_table_reads_back(tmp_path, random):
    book = scattered(random)
    table = sorbkit.read(book.save(tmp_path / "book.xlsx"))
    known = pd.DataFrame(book.flasks).drop(columns="ce")
    order = ["material", "c0", "time", "ph", "q"]
    read, expected = (frame[list(known)].sort_values(order).reset_index(drop=True) for frame in (table.frame, known))
    pd.testing.assert_frame_equal(read, expected, check_dtype=False)

    cells = openpyxl.load_workbook(tmp_path / "book.xlsx")
    typed = [cells[sheet][cell].value for sheet, cell in table.origins[["sheet", "cell"]].to_numpy()]
    assert np.allclose(typed, table.frame[book.result])
    assert sum(block.rows for block in table.source.blocks if block.kind == "flasks") == len(known)
