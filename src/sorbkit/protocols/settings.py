"""What the user asked for, and the published protocols, as settings over the same parts."""

from dataclasses import dataclass, replace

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
    """`repeats` of five-fold cross-validation choose the winner; `chained` says whether forests fill the gaps."""

    regressors: tuple[str, ...]
    test_share: float
    trials: int
    repeats: int = 1
    chained: bool = False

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


# The regressors and test shares are the studies' own. The numbers of trials are sorbkit's, and trade time against a
# finer search.
PUBLISHED = {
    # doi:10.3390/w18121416
    "boosted": Protocol(regressors=("catboost", "xgboost", "lightgbm"), test_share=0.3, trials=30, chained=True),
    # doi:10.3390/w17192795. It is meant for small tables, where one round of folds would choose the winner by luck.
    "classic": Protocol(
        regressors=("svr", "knn", "elastic_net", "poisson", "bayesian_linear", "random_forest"),
        test_share=0.2,
        trials=25,
        repeats=5,
    ),
}


def protocol_for(settings: Settings) -> Protocol | None:
    """None for sorbkit's own model, which has nothing to tune. One named regressor is tuned as in its protocol."""
    if settings.protocol == "auto" and settings.model is None:
        return None
    name = regressor_name(settings.model) if settings.model else None
    protocol = (
        PUBLISHED.get(settings.protocol)
        or PUBLISHED["boosted" if name in PUBLISHED["boosted"].regressors else "classic"]
    )
    return replace(
        protocol, regressors=(name,) if name else protocol.regressors, trials=settings.trials or protocol.trials
    )
