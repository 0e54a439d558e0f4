"""The mechanisms. A new mechanism is one file and one line here."""

from mechanisms.metagrading.amse_p import AMSE_P
from mechanisms.metagrading.balanced import BALANCED
from mechanisms.metagrading.base import Mechanism
from mechanisms.metagrading.corr import CORR
from mechanisms.metagrading.dmi import DMI
from mechanisms.metagrading.loo import LOO
from mechanisms.metagrading.mcc import MCC
from mechanisms.metagrading.mse import MSE
from mechanisms.metagrading.mse_p import MSE_P
from mechanisms.metagrading.oa import OA
from mechanisms.metagrading.phi import PHI
from mechanisms.metagrading.phi_p import PHI_P
from mechanisms.metagrading.phi_star import PHI_STAR
from mechanisms.metagrading.pts import PTS
from mechanisms.metagrading.r2 import R2
from mechanisms.metagrading.workshop import WORKSHOP
from mechanisms.registry import Registry

DEFAULT_MECHANISM = "balanced"

MECHANISMS: Registry[Mechanism] = Registry(
    "mechanism",
    BALANCED,
    MSE,
    OA,
    PTS,
    DMI,
    *PHI,
    MSE_P,
    *PHI_P,
    *PHI_STAR,
    AMSE_P,
    R2,
    CORR,
    MCC,
    LOO,
    WORKSHOP,
)
