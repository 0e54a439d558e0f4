"""From supervised classes to curves of error, and from many curves to tables with standard errors.

Runs of one repetition share their classes, so they are averaged first and the errors are over repetitions.
"""

import numpy as np
import pandas as pd

from simulations.experiment import mean_and_se

SIZE = ["students", "reviews_per_test"]
ALL, ORDER = "all", "order"
_STEP = "step "


def kendall(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Kendall's tau-b along the last axis, for many short samples at once. It is 0 where one is all ties."""
    earlier, later = np.triu_indices(first.shape[-1], 1)
    # In single precision, grades that differ only by rounding error tie.
    one, other = (
        np.sign(values.take(earlier, axis=-1) - values.take(later, axis=-1))
        for values in (first.astype(np.float32), second.astype(np.float32))
    )
    untied = np.vecdot(one, one).astype(float) * np.vecdot(other, other)
    return np.vecdot(one, other) / np.sqrt(np.maximum(untied, 1))


def curves(grades: np.ndarray, truth: np.ndarray, to_unit: float, points: int) -> dict[str, pd.DataFrame]:
    """Each metric over the whole class, with a row for each class and a column for each even step.

    A step that falls between two checks takes a value between theirs.
    """
    checks = np.linspace(0, truth.shape[1], points + 1)
    before, beyond = np.floor(checks).astype(int), checks % 1
    needed, place = np.unique([before, np.ceil(checks).astype(int)], return_inverse=True)
    grades, truth = grades[:, needed], truth[:, None]
    metrics = {
        "rmse": to_unit * np.sqrt(np.mean((grades - truth) ** 2, axis=-1)),
        "tau": kendall(grades, truth),
    }
    return {
        name: pd.DataFrame((1 - beyond) * values[:, place[0]] + beyond * values[:, place[1]])
        .round(5)
        .add_prefix(_STEP)
        for name, values in metrics.items()
    }


def results(rows: pd.DataFrame, points: int) -> pd.DataFrame:
    """Every model's curve by rule and by generator, each averaged over the other, and over both."""
    rows = rows[rows["metric"] != ORDER]
    steps = {f"{_STEP}{step}": step / points for step in range(points + 1)}
    simulated = "generator" in rows
    by = [*([*SIZE, "generator"] if simulated else []), "model", "rule", "metric"]
    margins = [["rule"], ["generator"], ["rule", "generator"]] if simulated else [[], ["rule"]]
    repetitions = pd.concat(
        rows.assign(**dict.fromkeys(pooled, ALL)).groupby([*by, "repetition"], sort=False)[list(steps)].mean()
        for pooled in margins
    )
    groups = repetitions.rename(columns=steps).rename_axis(columns="checked").groupby(by, sort=False)
    return pd.DataFrame({"mean": groups.mean().stack(), "se": groups.sem().stack()}).reset_index()


def overall(rows: pd.DataFrame) -> pd.DataFrame:
    """Each metric's `level`, averaged along its curve and over all classes, by model, rule and generator.

    `against-first-rule` and `against-first-model` are differences in the same classes.
    """
    rows = rows[rows["metric"] != ORDER]
    rows = rows.drop(columns=rows.filter(like=_STEP)).assign(level=rows.filter(like=_STEP).mean(axis=1))
    factors = [name for name in ("generator", "model", "rule") if name in rows]
    by = [*factors, "metric"]
    means = rows.groupby([*by, "repetition"], sort=False)["level"].mean().reset_index()
    measures = {
        f"against-first-{factor}": means["level"]
        - means.groupby([name for name in (*by, "repetition") if name != factor])["level"].transform("first")
        for factor in ("rule", "model")
    }
    long = means.assign(**measures).melt([*by, "repetition"], var_name="measure")
    for factor in factors:
        long = pd.concat([long, long.assign(**{factor: ALL})])
    return _over_repetitions(long, [*by, "measure"])


def orders(rows: pd.DataFrame) -> pd.DataFrame:
    """Kendall's tau between the orders in which a rule checks one class under two models."""
    pairs = rows[rows["metric"] == ORDER].reindex(columns=["rule", "model", "other", "repetition", "value"])
    return _over_repetitions(pairs, ["rule", "model", "other"])


def _over_repetitions(rows: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    return mean_and_se(rows.groupby([*by, "repetition"], sort=False)["value"].mean().reset_index(), by)
