"""Research data that lives beside the checkout, because it may not be redistributed."""

from pathlib import Path

import pandas as pd
import pytest

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
CLASS_SCALES = {
    "hg-maib": (0, 30),
    "xu-ds-class1": (0, 10),
    "xu-ds-class3": (0, 10),
    "xu-db-10pt": (0, 10),
    "auckland-r": (0, 14),
    "mi-mooc": (0, 25),
}

needs_shared_data = pytest.mark.skipif(not DATA.is_dir(), reason="the research data in ../shared is absent")


def real_class(name):
    """A real class's reviews, staff grades and scale."""
    folder = DATA / "classes" / name
    return pd.read_csv(folder / "reviews.csv"), pd.read_csv(folder / "staff.csv"), CLASS_SCALES[name]
