"""What the user asked for, and the published protocols, as settings over the same parts."""

from dataclasses import dataclass, replace

from sorbkit.chemistry.glossary import DESCRIPTORS, FLAGS
from sorbkit.experiments.derived import RATIOS
from sorbkit.models.regressors.boosters import why_missing
from sorbkit.models.regressors.catalogue import regressor_name, usable
from sorbkit.system.errors import InputError

PROTOCOLS = ("auto", "boosted", "classic")
# The libraries take seeds of 31 or 32 bits, and folds and trials add to the seed, so this leaves them room.
_LARGEST_SEED = 2**30 - 1


@dataclass(frozen=True)
class Settings:
    """`model` names one regressor of the catalogue; `trials` is the length of each search."""

    protocol: str = "auto"
    model: str | None = None
    trials: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if self.protocol not in PROTOCOLS:
            raise InputError(
                "unknown_protocol",
                "there is no protocol '{protocol}'. Choose from: {protocols}.",
                protocol=self.protocol,
                protocols=PROTOCOLS,
            )
        if self.trials is not None and self.trials < 1:
            raise InputError("bad_trials", "the number of trials must be at least 1.")
        if not 0 <= self.seed <= _LARGEST_SEED:
            raise InputError("bad_seed", "the seed must be between 0 and {most}.", most=_LARGEST_SEED)


@dataclass(frozen=True)
class Protocol:
    """The method of the study with this `doi`.

    Its regressors are given the table's own columns, and of the inputs that sorbkit derives only those in `derived`.
    `repeats` of five-fold cross-validation choose the winner; `chained` says whether forests fill the gaps. The study
    shuffles inputs for its regressor `shuffled`, and draws the joint effects of so many `pairs` of inputs.
    """

    name: str
    doi: str
    regressors: tuple[str, ...]
    derived: tuple[str, ...]
    test_share: float
    trials: int
    pairs: int
    repeats: int = 1
    chained: bool = False
    shuffled: str | None = None

    def available(self) -> list[str]:
        """The regressors that can be imported here. Refuses if there is none."""
        if names := [name for name in self.regressors if usable(name)]:
            return names
        raise InputError(
            "boosters_missing", "{cause} The default model needs no booster.", cause=why_missing(self.regressors)
        )

    def missing(self) -> tuple[str, ...]:
        """The regressors that the protocol goes on without."""
        available = self.available()
        return tuple(name for name in self.regressors if name not in available)


# The first study's descriptors. Both of its ions have the same charge, so it has no use for that.
_ION_DESCRIPTORS = tuple(name for name in DESCRIPTORS if name != "charge")
# The regressors, inputs and test shares are the studies' own. The numbers of trials are sorbkit's, and trade time
# against a finer search.
_BOOSTED = Protocol(
    name="boosted",
    doi="10.3390/w18121416",
    regressors=("catboost", "xgboost", "lightgbm"),
    derived=(*_ION_DESCRIPTORS, *RATIOS, *FLAGS.values()),
    test_share=0.3,
    trials=30,
    pairs=3,
    chained=True,
)
_CLASSIC = Protocol(
    name="classic",
    doi="10.3390/w17192795",
    regressors=("svr", "knn", "elastic_net", "poisson", "bayesian_linear", "random_forest"),
    derived=_ION_DESCRIPTORS,  # the study has one solute, but a table of several must tell them apart somehow
    test_share=0.2,
    trials=25,
    pairs=9,
    repeats=5,  # it is meant for small tables, where one round of folds would choose the winner by luck
    shuffled="random_forest",
)
PUBLISHED = {protocol.name: protocol for protocol in (_BOOSTED, _CLASSIC)}


def protocol_for(settings: Settings) -> Protocol | None:
    """None for sorbkit's own model, which has nothing to tune. One named regressor is tuned as in its protocol."""
    if settings.protocol == "auto" and settings.model is None:
        return None
    name = regressor_name(settings.model) if settings.model else None
    protocol = PUBLISHED.get(settings.protocol) or (_BOOSTED if name in _BOOSTED.regressors else _CLASSIC)
    return replace(
        protocol, regressors=(name,) if name else protocol.regressors, trials=settings.trials or protocol.trials
    )
