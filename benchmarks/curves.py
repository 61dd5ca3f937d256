"""The laboratory report: python benchmarks/curves.py [SOURCE_OF_ANOTHER_VERSION]

Its wall time, beside that of the version in another `src` folder; and how often its 95% intervals hold the truth of
the simulated paper. That tests the statistics, and says nothing about real biochar. Use an idle machine.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from common import show

import sorbkit
from sorbkit.analysis.curves.least_squares import fit_equation
from sorbkit.experiments.series.series import fitted_points
from sorbkit.tables import simulated_paper as truth

ROOT = Path(__file__).parents[1]
TABLE, REPEATS, SEEDS = ROOT / "tests/cases/simulated/one_biochar.csv", 5, 100


def seconds(source: Path) -> float:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "sorbkit", "curves", TABLE, "-o", Path(folder, "report")]
        start = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True, env=os.environ | {"PYTHONPATH": str(source)})
        return time.perf_counter() - start


def hits(seed: int) -> dict[str, list[bool]]:
    results = sorbkit.curves(truth.paper(seed), jobs=1)
    capacities = (pair for own in results.capacities for pair in zip(own.names, own.estimates, strict=True))
    alone = [
        (one.labels["material"], fit_equation(one.fits["langmuir"].equation, *fitted_points(one)).parameters["qmax"])
        for one in results.series
        if one.varied == "c0"
    ]
    return {
        "qmax": [own.low < truth.CAPACITIES[name] < own.high for name, own in capacities],
        "qmax, from the means alone": [own.low < truth.CAPACITIES[name] < own.high for name, own in alone],
        "ΔH°": [own.delta_h.low < truth.ENTHALPY < own.delta_h.high for own in results.thermodynamics],
        "loss of qmax": [
            own.capacity_loss.low < 100 * truth.LOSS_PER_CYCLE < own.capacity_loss.high
            for own in results.reuse
            if own.capacity_loss
        ],
        "an inert ion is not called real": [
            not any(effect.is_real for effect in own.effects if effect.ion == "Na+") for own in results.ions
        ],
    }


if __name__ == "__main__":
    sources = [ROOT / "src", *map(Path, sys.argv[1:])]
    times = np.median([[seconds(source) for source in sources] for _ in range(REPEATS)], axis=0)
    show([{"source": source, "seconds": own} for source, own in zip(sources, times, strict=True)])
    every = [hits(seed) for seed in range(SEEDS)]
    pooled = {name: np.concatenate([own[name] for own in every]) for name in every[0]}
    show([{"what": name, "share": own.mean(), "of": len(own)} for name, own in pooled.items()])
