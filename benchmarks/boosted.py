"""The boosted protocol over five seeds, and the ion studies: python benchmarks/boosted.py [TRIALS]"""

import sys
from functools import partial

import pandas as pd
from common import load, show

import sorbkit
from sorbkit.analysis.ions import ion_studies
from sorbkit.analysis.published_intervals import as_published
from sorbkit.learning.metrics import accuracy
from sorbkit.learning.parallel import Runner, open_runner
from sorbkit.learning.protocols import protocol_for, select
from sorbkit.learning.settings import Recipe, Settings


def test_r2(table: sorbkit.Experiments, trials: int | None, seed: int) -> dict:
    chosen = select(table, protocol_for(Settings("boosted", trials=trials)), seed, Runner())
    train, test = map(table.take, chosen.split)
    scores = {
        name: accuracy(test.q, as_published(train, c.recipe, test.frame))["r2"] for name, c in chosen.candidates.items()
    }
    return scores | {"winner": scores[chosen.recipe.regressor]}


if __name__ == "__main__":
    metals, trials = load("metals")[0], int(sys.argv[1]) if len(sys.argv) > 1 else None
    pb_cd = sorbkit.read(metals[metals["Solute"].isin(["Pb2+", "Cd2+"])])
    with open_runner(None, None) as runner:
        for table in (pb_cd, sorbkit.read(metals)):
            studies = ion_studies(table, Recipe("catboost"), runner)
            for results in (studies.ablation, studies.unseen):
                show(
                    [
                        {"ion": ion, "variant": variant, **s}
                        for ion, own in results.items()
                        for variant, s in own.items()
                    ]
                )
        for name, table in (("Pb and Cd", pb_cd), ("phosphate", sorbkit.read(load("phosphate")[0]))):
            scores = pd.DataFrame(runner.run("", [partial(test_r2, table, trials, seed) for seed in range(5)]))
            show([{"table": name, "over seeds": how, **scores.agg(how)} for how in ("mean", "std", "min")])
