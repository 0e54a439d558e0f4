"""The plain mean of the peer scores, which is what Moodle Workshop gives."""

from mechanisms.classroom import Classroom
from mechanisms.models.averages import peer_means, variance_of_peer_means
from mechanisms.models.base import Model, Posterior, Priors
from mechanisms.progress import Progress


def infer(classroom: Classroom, priors: Priors | None, seed: int, progress: Progress) -> Posterior:
    return Posterior(mean=peer_means(classroom)[0], own=variance_of_peer_means(classroom))


MEAN = Model(
    "mean",
    "Mean",
    "The plain mean of the peer scores.",
    infer,
    caution="It learns nothing from staff grades, and its intervals assume that peers are right on average.",
)
