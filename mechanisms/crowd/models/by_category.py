"""Category-dependent item response models: one model for the tasks of each true category."""

from dataclasses import dataclass

import numpy as np

from mechanisms.crowd.models.base import ErrorModel, Fitted
from mechanisms.crowd.responses import Responses


@dataclass(frozen=True, eq=False)
class CategoryFits:
    parts: tuple[Fitted, ...]

    @property
    def parameters(self) -> int:
        return sum(part.parameters for part in self.parts)

    @property
    def log_likelihood(self) -> float:
        return sum(part.log_likelihood for part in self.parts)

    def predict(self, responses: Responses) -> np.ndarray:
        return np.choose(responses.category, [part.predict(responses) for part in self.parts])

    def proficiency(self) -> np.ndarray:
        """The categories weigh the same, as they do in the dissertation's Table 2.7."""
        return np.mean([part.proficiency() for part in self.parts], axis=0)

    def homogeneous(self) -> "CategoryFits":
        return CategoryFits(tuple(part.homogeneous() for part in self.parts))


def by_category(model: ErrorModel) -> ErrorModel:
    def fit(responses: Responses) -> CategoryFits:
        return CategoryFits(tuple(model.fit(responses.take(responses.category == each)) for each in (0, 1)))

    return ErrorModel(
        f"C{model.name}",
        f"Category-dependent {model.name}",
        f"{model.summary.removesuffix('.')}, with a separate ability in each category.",
        fit,
        model.stand_in and by_category(model.stand_in),
    )
