"""Which submission staff should check next, and how many more checks they will need."""

from mechanisms.selection.choosing import Choice, choose_next, plan_checks
from mechanisms.selection.forecasting import Forecast, forecast
from mechanisms.selection.graph import ReviewGraph
from mechanisms.selection.rule import RANDOM_SHARE
from mechanisms.selection.rules import DEFAULT_RULE, RULES

__all__ = [
    "DEFAULT_RULE",
    "RANDOM_SHARE",
    "RULES",
    "Choice",
    "Forecast",
    "ReviewGraph",
    "choose_next",
    "forecast",
    "plan_checks",
]
