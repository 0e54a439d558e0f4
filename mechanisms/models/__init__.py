"""The grading models. A new model is one file and one line here."""

from mechanisms.models.base import Model
from mechanisms.models.mean import MEAN
from mechanisms.models.median import MEDIAN
from mechanisms.registry import Registry

DEFAULT_MODEL = "calibrated"

MODELS: Registry[Model] = Registry(
    "model",
    MEAN,
    MEDIAN,
)
