"""The fitted isotherm model. A new material, a known one and an assayed one differ only in their evidence."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from sorbkit.experiments.grouping import end_to_end, first_of_each, group_numbers
from sorbkit.models.identity import MATERIAL, NEW, STUDY
from sorbkit.models.interface import Estimate
from sorbkit.models.isotherm.blocks import blocks_of
from sorbkit.models.isotherm.flasks import FlaskReader, Flasks
from sorbkit.models.isotherm.noise import Noise
from sorbkit.models.isotherm.places import Atlas, Places
from sorbkit.models.isotherm.posterior import Block, Evidence, Posterior, Probes
from sorbkit.models.isotherm.prior import Prior, Sources
from sorbkit.models.isotherm.response import CAPACITY, Response, height_levers, respond, spreads
from sorbkit.models.isotherm.tilt import Tilt
from sorbkit.models.scale import Scale
from sorbkit.models.stored import Arrays, nest, unnest
from sorbkit.system.tasks import one_thread


@dataclass(frozen=True, eq=False)
class Located:
    """Some rows as the model sees them: their `flasks`, and the `place` of each among `places`."""

    flasks: Flasks
    places: Places
    place: np.ndarray

    def __getitem__(self, rows: np.ndarray) -> "Located":
        used, place = np.unique(self.place[rows], return_inverse=True)
        return Located(self.flasks[rows], self.places[used], place)

    @property
    def study(self) -> np.ndarray:
        return self.places.study[self.place]

    def probes(self, directions: np.ndarray) -> Probes:
        return Probes(self.places, self.place, directions)

    def numbered(self, **numbers: int) -> "Located":
        return replace(self, places=self.places.numbered(**numbers))


def evidence_arrays(evidence: Evidence) -> Arrays:
    probes, places = evidence.probes, evidence.probes.places
    return {
        "places/study": places.study,
        "places/material": places.material,
        "places/block": places.block,
        "places/encoded": places.encoded,
        "place": probes.place,
        "slopes": probes.directions,
        "targets": evidence.targets,
        "noise": evidence.noise,
        "replicates": evidence.replicates,
    }


@one_thread()
def evidence_from(arrays: Arrays, atlas: Atlas) -> Evidence:
    places = atlas.places(*(arrays[f"places/{name}"] for name in ("encoded", "study", "material", "block")))
    probes = Probes(places, arrays["place"], arrays["slopes"])
    return Evidence(probes, arrays["targets"], arrays["noise"], arrays["replicates"])


def as_stored(evidence: Evidence, atlas: Atlas) -> Evidence:
    """As a saved run will have it, so that a model predicts the same to the last digit before and after saving."""
    return evidence_from(evidence_arrays(evidence), atlas)


@dataclass(frozen=True, eq=False)
class IsothermModel:
    """`evidence` is by block. With the `prior` it fixes the posterior, which one linear solution gives."""

    reader: FlaskReader
    atlas: Atlas
    scale: Scale
    prior: Prior
    evidence: dict[int, Evidence]
    noise: Noise
    tilt: Tilt = field(default_factory=Tilt)

    @cached_property
    @one_thread()
    def posterior(self) -> Posterior:
        return Posterior.of(
            self.prior, {number: Block.solved(own, self.prior) for number, own in self.evidence.items()}
        )

    def having(self, posterior: Posterior) -> Self:
        """This model with the evidence of a posterior that is solved already."""
        model = replace(self, evidence={number: block.evidence for number, block in posterior.blocks.items()})
        vars(model)["posterior"] = posterior
        return model

    def __getstate__(self) -> dict[str, object]:
        """Other processes solve the posterior again, since it is many times larger than the rest."""
        return {name: value for name, value in vars(self).items() if name not in ("posterior", "measured")}

    @cached_property
    def measured(self) -> Places:
        return end_to_end([own.probes.places for own in self.evidence.values()])

    def without(self, replicates: np.ndarray) -> Self:
        """As if the table had lacked the sets of replicates that a mask picks.

        It takes no steps, so the variances and the other flasks' linearisation have still seen them.
        """
        left = {number: ~replicates[own.replicates] for number, own in self.evidence.items()}
        changed = {number: self.evidence[number][kept] for number, kept in left.items() if not kept.all()}
        return self.having(self.posterior.replacing(changed))

    @one_thread()
    def given(self, more: Evidence) -> Self:
        """With further flasks, whose places say which block they join."""
        joined = {
            number: Evidence.joined([self.evidence[number], own]) if number in self.evidence else own
            for number, own in more.by_block().items()
        }
        return self.having(self.posterior.replacing(joined))

    def locate(self, frame: pd.DataFrame) -> Located:
        """For rows that are `numbered`."""
        encoder = self.atlas.encoder
        first, place = first_of_each(group_numbers(frame, [STUDY, MATERIAL, *encoder.sources_in(frame)]))
        rows = frame.iloc[first]
        study, material = rows[STUDY].to_numpy(int), rows[MATERIAL].to_numpy(int)
        places = self.atlas.places(self.atlas.encode(rows), study, material, np.full(len(rows), NEW))
        return self.in_blocks(Located(self.reader(frame, encoder.scaling_masses(frame)), places, place))

    def in_blocks(self, located: Located) -> Located:
        """With the blocks that follow from the places' studies and materials."""
        return replace(located, places=replace(located.places, block=blocks_of(located.places, self.measured)))

    def parameters(self, located: Located) -> np.ndarray:
        """Each row's most probable `theta`, with no tilt."""
        return self.posterior.mean(located.places)[:, located.place]

    def tilted(self, located: Located, shift: np.ndarray | float = 0.0) -> np.ndarray:
        """Each row's `theta` as it is predicted with. Co-solutes `shift` the logarithm of the isotherm's height."""
        theta = self.parameters(located)
        theta = np.where(located.study == NEW, self.tilt(theta, located.flasks), theta)
        theta[CAPACITY] += shift
        return theta

    def response(self, located: Located, shift: np.ndarray | float = 0.0) -> Response:
        return respond(self.tilted(located, shift), located.flasks)

    def heights(self, located: Located) -> Probes:
        """The height of each row's isotherm, at its own Ce."""
        theta = self.tilted(located)
        return located.probes(height_levers(theta, located.flasks, respond(theta, located.flasks).q, self.scale))

    def noise_of(self, located: Located, q: np.ndarray) -> np.ndarray:
        """The variance on the scale of a single measurement of each flask, whose q (mg/g) is expected."""
        return self.noise(located.study, self.scale.ln_q(q, located.flasks.ceiling))

    def estimate(self, located: Located, shift: np.ndarray | float = 0.0, doubt: np.ndarray | float = 0.0) -> Estimate:
        """`doubt` is the variance of the `shift`."""
        flasks, theta = located.flasks, self.tilted(located, shift)
        response = respond(theta, flasks)
        of_height = self.posterior.variance(located.probes(height_levers(theta, flasks, response.q, self.scale)))
        return spreads(theta, flasks, response, of_height + doubt, self.noise_of(located, response.q), self.scale)

    def arrays(self) -> Arrays:
        return {
            **nest("reader", self.reader.arrays()),
            **nest("atlas", self.atlas.arrays()),
            **nest("scale", self.scale.arrays()),
            **nest("prior", self.prior.arrays()),
            **nest("evidence", evidence_arrays(Evidence.joined(list(self.evidence.values())))),
            **nest("noise", self.noise.arrays()),
            **nest("tilt", self.tilt.arrays()),
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        atlas = Atlas.from_arrays(unnest("atlas", arrays))
        return cls(
            FlaskReader.from_arrays(unnest("reader", arrays)),
            atlas,
            Scale.from_arrays(unnest("scale", arrays)),
            Prior.from_arrays(unnest("prior", arrays), Sources(atlas.owners)),
            evidence_from(unnest("evidence", arrays), atlas).by_block(),
            Noise.from_arrays(unnest("noise", arrays)),
            Tilt.from_arrays(unnest("tilt", arrays)),
        )
