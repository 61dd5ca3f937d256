"""How theory does on the one public mixture, six PFAS on three biochars: python benchmarks/measured_mixtures.py

The model is fitted to the flasks of single solutes alone, and predicts each mixed flask from its C0 and dose.
"""

import os
from pathlib import Path

import numpy as np
from common import show

import sorbkit
from sorbkit.analysis.scores.mixtures import without_measured_mixtures
from sorbkit.experiments.mixtures import is_mixed
from sorbkit.uncertainty.metrics import accuracy

# In g/L. The file does not state it, but (Ci − Cw)/Cs is this in every row.
DOSE = 2

if __name__ == "__main__":
    path = Path(os.environ["SORBKIT_DATA"], "raw", "pfas_single_and_mixed.xlsx")
    table = sorbkit.read(path, constants={"dose": DOSE})
    every = table.with_releases.frame
    mixed, predictor = every[is_mixed(every)], sorbkit.fit(table.take(~is_mixed(table.frame)), jobs=1).predictor
    predicted = without_measured_mixtures(predictor, mixed)
    q, taken_up = mixed["q"].to_numpy(), mixed["q"].to_numpy() > 0
    print(f"{len(q)} rows in {mixed['flask'].nunique()} flasks, of which {(~taken_up).sum()} have a negative q\n")
    show(
        [
            {
                "by": name,
                "typical_error, q > 0": accuracy(q[taken_up], own[taken_up]).typical_error,
                "mae, q > 0": accuracy(q[taken_up], own[taken_up]).mae,
                "mae, all rows": np.abs(own - q).mean(),
            }
            for name, own in predicted.items()
        ]
    )
    show(
        mixed[["solute", "q"]].assign(**predicted).groupby("solute", sort=False).mean().reset_index().to_dict("records")
    )
    print(sorbkit.evaluate(table, jobs=1).mixtures.sentence)
