"""Tables as plain rows."""

from typing import Any

import pandas as pd


def records(table: pd.DataFrame) -> list[dict[str, Any]]:
    """With None for blanks, since JSON has no NaN."""
    return table.astype(object).where(table.notna(), None).to_dict("records")
