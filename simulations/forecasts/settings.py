"""The settings of every experiment under PG_Z, and the classes that they describe."""

from dataclasses import dataclass, fields
from typing import Any

from mechanisms.errors import InputError
from mechanisms.planning import DISSERTATION, Classes, World, simulate_classes
from mechanisms.planning.fitting import DRAWS
from simulations.experiment import Study, Unit, batches
from simulations.settings import setting

MOST_SUBMISSIONS = 500_000
LEAST_SHAPE = 0.1  # Below it, a gamma distribution draws reliabilities of exactly 0.
_SUBMISSIONS_IN_UNIT = 3000


def positive(name: str, help: str) -> Any:
    """One of the world's hyperparameters."""
    low = LEAST_SHAPE if name.startswith("alpha_tau") else 0.001
    return setting(float(getattr(DISSERTATION, name)), help, low=low, high=10_000)


@dataclass(frozen=True)
class ClassSettings:
    students: int = setting(120, "students in a class, each with one submission", low=5, high=2000)
    simulations: int = setting(100, "classes simulated", quick=10, low=2, high=10_000)
    draws: int = setting(DRAWS, "sweeps of the sampler that a fit averages", quick=80, low=20, high=10_000)
    top: int = setting(DISSERTATION.top, "the highest mark; marks are whole, from 0", low=1, high=100)
    mu_s: float = setting(float(DISSERTATION.mu_s), "the mean of the true grades", low=0, high=100)
    tau_s: float = positive("tau_s", "the precision of the true grades")
    beta_tau: float = positive("beta_tau", "the rate of the gamma distribution of peers' reliability")
    tau_b: float = positive("tau_b", "the precision of peers' biases")
    alpha_e: float = positive("alpha_e", "the first shape of the beta distribution of peers' effort")
    beta_e: float = positive("beta_e", "its second shape")
    tau_l: float = positive("tau_l", "the precision of a low-effort mark")
    epsilon: float = setting(DISSERTATION.epsilon, "the chance that such a mark is uniform", low=0, high=1)
    alpha_tau_staff: float = positive("alpha_tau_staff", "the shape of instructors' reliability")
    beta_tau_staff: float = positive("beta_tau_staff", "its rate")
    tau_b_staff: float = positive("tau_b_staff", "the precision of instructors' biases")

    def __post_init__(self) -> None:
        if self.mu_s > self.top:
            raise InputError(f"mu-s, {self.mu_s:g}, is above the highest mark, {self.top}.")
        if self.students * self.simulations > MOST_SUBMISSIONS:
            raise InputError(f"students times simulations must be at most {MOST_SUBMISSIONS:,}.")

    def world(self, **changes: Any) -> World:
        given = {one.name: getattr(self, one.name) for one in fields(World) if hasattr(self, one.name)}
        return World(**(given | changes))

    def batches(self) -> list[Unit]:
        return batches(self.simulations, _SUBMISSIONS_IN_UNIT // self.students)

    def check_peers(self, peers: int) -> None:
        if peers >= self.students:
            raise InputError(f"{peers} peers for each submission take more than {self.students} students.")


@dataclass(frozen=True)
class OneWorldSettings(ClassSettings):
    alpha_tau: float = positive("alpha_tau", "the shape of the gamma distribution of peers' reliability")


def repeats_setting() -> Any:
    return setting(
        1000, "sets of instructor's marks that a class is set against", quick=200, low=1, high=10_000
    )


@dataclass(frozen=True)
class PeerCountSettings(OneWorldSettings):
    peers: tuple[int, ...] = setting((4, 6, 8), "peer grades for each submission", low=1, high=50)
    repeats: int = repeats_setting()


def units_by_peers(study: Study[Any]) -> list[Unit]:
    """Batches for each number of peers, and with no peers for the instructor alone."""
    settings: PeerCountSettings = study.settings
    settings.check_peers(max(settings.peers))
    return [{"peers": peers, **batch} for peers in (*settings.peers, 0) for batch in settings.batches()]


def classes_of(study: Study[Any], unit: Unit, **changes: float) -> Classes:
    """A batch's classes. For one seed they are the same under every design, and in every experiment."""
    seed = int(study.rng("classes", unit["first"]).integers(2**32))
    return simulate_classes(unit["count"], study.settings.students, study.settings.world(**changes), seed)
