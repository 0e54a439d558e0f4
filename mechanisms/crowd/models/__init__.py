"""The error models, under the names of the dissertation's Table 2.5."""

from mechanisms.crowd.models.base import ErrorModel, Fitted
from mechanisms.crowd.models.by_category import by_category
from mechanisms.crowd.models.dawid_skene import fit_dawid_skene
from mechanisms.crowd.models.own_curves import fit_2pl, fit_3pl
from mechanisms.crowd.models.shared_slope import fit_1pl
from mechanisms.registry import Registry

__all__ = ["DAWID_SKENE", "ERROR_MODELS", "ErrorModel", "Fitted"]

DAWID_SKENE = ErrorModel(
    "DS", "Dawid-Skene", "Each worker has an accuracy in each category, and tasks are alike.", fit_dawid_skene
)
_1PL = ErrorModel(
    "1PL", "One-parameter logistic", "Workers differ in ability and tasks in difficulty.", fit_1pl
)
_2PL = ErrorModel(
    "2PL", "Two-parameter logistic", "Tasks also differ in how much ability helps.", fit_2pl, stand_in=_1PL
)
_3PL = ErrorModel(
    "3PL", "Three-parameter logistic", "Tasks also differ in the chance of a guess.", fit_3pl, stand_in=_1PL
)

# From the simplest, which wins a tie.
ERROR_MODELS: Registry[ErrorModel] = Registry(
    "error model", DAWID_SKENE, *(form for irt in (_1PL, _2PL, _3PL) for form in (irt, by_category(irt)))
)
