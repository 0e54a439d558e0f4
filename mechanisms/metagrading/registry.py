"""The mechanisms. A new mechanism is one file and one line here."""

from mechanisms.metagrading.balanced import BALANCED
from mechanisms.metagrading.base import Mechanism
from mechanisms.metagrading.mse import MSE
from mechanisms.registry import Registry

DEFAULT_MECHANISM = "balanced"

MECHANISMS: Registry[Mechanism] = Registry("mechanism", BALANCED, MSE)
