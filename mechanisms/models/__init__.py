"""The grading models. A new model is one file and one line here."""

from mechanisms.models.base import Model
from mechanisms.models.calibrated import CALIBRATED
from mechanisms.models.mean import MEAN
from mechanisms.models.median import MEDIAN
from mechanisms.models.pg1 import PG1, PG1_ST, PG1_STB
from mechanisms.models.pg2 import PG2
from mechanisms.models.pg3 import PG3, PG3_SB
from mechanisms.models.pgz import PGZ
from mechanisms.models.vancouver import VANCOUVER
from mechanisms.registry import Registry

DEFAULT_MODEL = "calibrated"

MODELS: Registry[Model] = Registry(
    "model",
    CALIBRATED,
    PG1,
    PG1_ST,
    PG1_STB,
    PG2,
    PG3,
    PG3_SB,
    PGZ,
    MEAN,
    MEDIAN,
    VANCOUVER,
)
