"""The selection rules. A new rule is one file and one line here."""

from mechanisms.registry import Registry
from mechanisms.selection.rule import Rule
from mechanisms.selection.rules.evr import EVR
from mechanisms.selection.rules.gdv import GDV
from mechanisms.selection.rules.gpd import GPD
from mechanisms.selection.rules.mer import MER
from mechanisms.selection.rules.pmv import PMV
from mechanisms.selection.rules.rnd import RND

DEFAULT_RULE = "evr"

RULES: Registry[Rule] = Registry("selection rule", RND, GPD, GDV, PMV, MER, EVR)
