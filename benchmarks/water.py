"""The precipitation check: python benchmarks/water.py

Its agreement with the reference and of its grid with single waters, the rows that it flags, and the time that it takes.
"""

import logging
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from common import path_of, show

import sorbkit
from sorbkit.chemistry.speciation import engine
from sorbkit.chemistry.speciation.saturation import LEAST_SHARE, saturation
from sorbkit.chemistry.speciation.screening import screen
from sorbkit.chemistry.speciation.solids import SOLIDS
from sorbkit.chemistry.speciation.water import Water

REFERENCE = Path(__file__).parents[1] / "tests/chemistry/speciation/speciation.csv"
ROWS, WATERS = 100_000, 5000


def against_the_reference() -> list[dict]:
    """Its waters hold 10 mmol/L of NaNO3, and the closed ones 1 mmol/L of carbonate."""
    names, found = {solid.phase: solid.name for solid in SOLIDS}, []
    for row in pd.read_csv(REFERENCE).query("status == 'ok'").itertuples():
        background = {"NaNO3": 849.95} | ({"CO3": 60.008} if row.system == "closed" else {})
        alkalinity = None if row.system == "open" else 0
        water = Water.of({row.metal: row.mg_L}, row.pH, background=background, alkalinity=alkalinity)
        indices = saturation(water)[row.metal].indices
        expected = {names.get(phase): float(si) for phase, si in (pair.split("=") for pair in row.all_SI.split(";"))}
        difference = max(abs(indices[name] - si) for name, si in expected.items() if name)
        found.append((row.system + (f", pH {row.pH:g}" if row.system == "open" and row.pH >= 9 else ""), difference))
    by_system = pd.DataFrame(found, columns=["waters", "difference"]).groupby("waters")["difference"]
    return by_system.agg(count="size", largest_difference="max").reset_index().to_dict("records")


def grid(solute: str, background: dict[str, float]) -> dict:
    drawn = np.random.default_rng(1).uniform([0, 2, 15], [2.7, 12, 45], (WATERS, 3))
    waters = [Water.of({solute: 10**log}, ph, temperature=heat, background=background) for log, ph, heat in drawn]
    shares = screen(waters, [0] * WATERS).share
    exact = np.array([saturation(water)[solute].share for water in waters])
    differing = ((shares >= LEAST_SHARE) != (exact >= LEAST_SHARE)).sum()
    return {"solute": solute, "other_verdicts": differing, "largest_share_error": np.abs(shares - exact).max()}


def flagged(name: str) -> dict:
    findings = sorbkit.read(path_of(name)).findings
    codes = ("precipitation", "barely_saturated", "precipitation_unchecked")
    return {"table": name} | {code: sum(len(own.keys) for own in findings if own.code == code) for code in codes}


def times() -> list[dict]:
    model, rng = sorbkit.fit(path_of("metals"), jobs=1), np.random.default_rng(0)
    same = pd.read_csv(path_of("metals")).sample(ROWS, replace=True, random_state=0, ignore_index=True).iloc[:, :-1]
    waters = {"pH": rng.uniform(2, 10, ROWS), "Temperature (°C)": rng.uniform(15, 45, ROWS)}
    different = same.assign(**waters, **{"C0/dose (mg/g)": 10 ** rng.uniform(0, 2.7, ROWS)})
    wide = {"ph": "2:11", "temperature": "15:45", "ceiling": "5:300"}
    jobs: dict[str, Callable] = {
        "predict, the table's waters": lambda: model.predict(same),
        "predict, every water different": lambda: model.predict(different),
        "optimize": lambda: model.optimize(fix={"solute": "Pb"}),
        "optimize, over the whole water": lambda: model.optimize(fix={"solute": "Cd"}, vary=wide),
    }
    results = []
    for what, job in jobs.items():
        engine.solve.cache_clear()
        start = time.process_time()
        job()
        results.append({"what": what, "cpu_seconds": time.process_time() - start})
    return results


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    show([own | {"largest_difference": f"{own['largest_difference']:.2g}"} for own in against_the_reference()])
    show([*(grid(solute, {}) for solute in ("Pb", "Cd", "Cu", "Al")), grid("P", {"CaCl2": 300})])
    show([flagged(name) for name in ("metals", "phosphate", "trace_ions")])
    show(times())
