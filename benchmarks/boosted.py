"""The boosted protocol over five seeds, and the ion studies: python benchmarks/boosted.py [TRIALS]"""

import sys
from dataclasses import asdict, replace
from functools import partial

import pandas as pd
from common import load, show

import sorbkit
from sorbkit.models.interface import ModelSpec
from sorbkit.protocols.ablation import ion_studies
from sorbkit.protocols.intervals import as_published
from sorbkit.protocols.selection import select, starting_specs
from sorbkit.protocols.settings import Settings, protocol_for
from sorbkit.system.tasks import Runner, open_runner
from sorbkit.uncertainty.metrics import accuracy


def untuned(table: sorbkit.Experiments) -> ModelSpec:
    """CatBoost, as a run's ion studies have it."""
    return replace(starting_specs(table, protocol_for(Settings(model="catboost")), 0)[0], imputer=None)


def test_r2(table: sorbkit.Experiments, trials: int | None, seed: int) -> dict:
    chosen = select(table, protocol_for(Settings("boosted", trials=trials)), seed, Runner())
    train, test = map(table.take, chosen.split)
    scores = {
        name: accuracy(test.q, as_published(train, c.spec, test.frame)).r2 for name, c in chosen.candidates.items()
    }
    return scores | {"winner": scores[chosen.spec.regressor]}


if __name__ == "__main__":
    metals, trials = load("metals")[0], int(sys.argv[1]) if len(sys.argv) > 1 else None
    pb_cd = sorbkit.read(metals[metals["Solute"].isin(["Pb2+", "Cd2+"])])
    with open_runner(None, None) as runner:
        for table in (pb_cd, sorbkit.read(metals)):
            studies = ion_studies(table, untuned(table), runner)
            for results in (studies.ablation, studies.unseen):
                show(
                    [
                        {"ion": ion, "variant": variant, **pd.json_normalize(asdict(s)).iloc[0]}
                        for ion, own in results.items()
                        for variant, s in own.items()
                    ]
                )
        for name, table in (("Pb and Cd", pb_cd), ("phosphate", sorbkit.read(load("phosphate")[0]))):
            scores = pd.DataFrame(runner.run("", [partial(test_r2, table, trials, seed) for seed in range(5)]))
            show([{"table": name, "over seeds": how, **scores.agg(how)} for how in ("mean", "std", "min")])
