"""Whether peers' chances against one instructor can be predicted from their reliability and their effort."""

from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from mechanisms.errors import InputError
from mechanisms.planning import CRITERIA, SCORES, chances_against_instructor, fit_classes, peer_review
from simulations.experiment import Experiment, Figures, Study, Unit, mean_and_se
from simulations.forecasts import scoring
from simulations.forecasts.settings import LEAST_SHAPE, ClassSettings, classes_of, repeats_setting
from simulations.settings import setting
from simulations.style import INK, panels

INPUTS = ["alpha_tau", "mu_e"]
FIGURES = {"greater-mean": "figure-3.7", "first-order": "figure-b.1", "second-order": "figure-b.2"}
_RESAMPLES, _GRID = 50, 40


@dataclass(frozen=True)
class Settings(ClassSettings):
    alpha_tau: tuple[float, ...] = setting(
        (1.2, 2.0, 2.8),
        "shapes of the gamma distribution of peers' reliability",
        low=LEAST_SHAPE,
        high=10_000,
    )
    mu_e: tuple[float, ...] = setting(
        (0.7, 0.8, 0.9), "means of peers' effort, whose variance alpha-e and beta-e fix", low=0.01, high=0.99
    )
    peers: int = setting(6, "peer grades for each submission", low=1, high=50)
    repeats: int = repeats_setting()

    def effort(self, mean: float) -> dict[str, float]:
        """The shapes of the beta distribution that has this mean and the settings' variance."""
        both = self.alpha_e + self.beta_e
        variance = self.alpha_e * self.beta_e / (both**2 * (both + 1))
        size = mean * (1 - mean) / variance - 1
        if size * min(mean, 1 - mean) < 0.001:
            raise InputError(
                f"Effort cannot have a mean of {mean:g} with the variance of alpha-e and beta-e."
            )
        return {"alpha_e": mean * size, "beta_e": (1 - mean) * size}


class Regression:
    """An ARD regression, on standardised values so that its priors do not depend on their units."""

    def __init__(self, inputs: np.ndarray, chances: np.ndarray) -> None:
        from sklearn.linear_model import ARDRegression

        self.centre, self.spread = inputs.mean(axis=0), inputs.std(axis=0)
        self.level, self.unit = chances.mean(), chances.std()
        standard = (chances - self.level) / (self.unit or 1)
        self.model = ARDRegression().fit((inputs - self.centre) / self.spread, standard)
        self.slopes = self.model.coef_ * self.unit / self.spread
        self.intercept = self.level - self.centre @ self.slopes
        misses = chances - self.intercept - inputs @ self.slopes
        self.r_squared = 1 - np.mean(misses**2) / self.unit**2 if self.unit else np.nan

    def predict(self, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The predictive distribution's mean and standard deviation."""
        mean, sd = self.model.predict((inputs - self.centre) / self.spread, return_std=True)
        return self.level + self.unit * mean, self.unit * sd


def units(study: Study[Settings]) -> list[Unit]:
    settings = study.settings
    settings.check_peers(settings.peers)
    if min(len(settings.alpha_tau), len(settings.mu_e)) < 2:
        raise InputError("A regression needs at least two values each of alpha-tau and mu-e.")
    for mean in settings.mu_e:
        settings.effort(mean)
    cells = product(settings.alpha_tau, settings.mu_e, settings.batches())
    return [{"alpha_tau": shape, "mu_e": mean, **batch} for shape, mean, batch in cells]


def work(study: Study[Settings], unit: Unit, rng: np.random.Generator) -> pd.DataFrame:
    settings, cell = study.settings, {name: unit[name] for name in INPUTS}
    classes = classes_of(study, unit, alpha_tau=unit["alpha_tau"], **settings.effort(unit["mu_e"]))
    reviews = peer_review(classes, settings.peers * settings.students)
    forecasts = fit_classes(classes, reviews, draws=settings.draws)
    return pd.concat(
        pd.DataFrame({**cell, "score": score.name, "criterion": criterion, "value": chances})
        for score in SCORES
        for criterion, chances in chances_against_instructor(
            classes, forecasts, score, settings.repeats
        ).items()
    )


def summarise(study: Study[Settings], rows: pd.DataFrame) -> pd.DataFrame:
    return mean_and_se(rows, [*INPUTS, "score", "criterion"])


def tables(study: Study[Settings], rows: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Table 3.2, with each line's coefficients."""
    found = []
    for (criterion, score), part in rows.groupby(["criterion", "score"], sort=False):
        cells = {cell: chances.to_numpy() for cell, chances in part.groupby(INPUTS)["value"]}
        inputs, fits = np.array(list(cells)), []
        for chances in scoring.resampled_means(study, pd.DataFrame(cells)).to_numpy()[: 1 + _RESAMPLES]:
            both, alone = Regression(inputs, chances), Regression(inputs[:, :1], chances)
            fits.append([both.r_squared, both.r_squared - alone.r_squared, both.intercept, *both.slopes])
        statistics = ["r-squared", "gain-from-mu-e", "intercept", "slope-alpha-tau", "slope-mu-e"]
        names = {"criterion": criterion, "score": score}
        found.append(scoring.estimates(pd.DataFrame(fits, columns=statistics), names))
    return {"regressions": pd.concat(found, ignore_index=True)}


def figures(study: Study[Settings], results: pd.DataFrame, rows: pd.DataFrame) -> Figures:
    ranges = [(results[name].min(), results[name].max()) for name in INPUTS]
    grid = np.meshgrid(*(np.linspace(*ends, _GRID) for ends in ranges))
    for criterion in CRITERIA:
        title = f"{criterion.label}: peers' chance against one instructor"
        figure, axes = panels(title, 2, 2, size=(4.9, 3.3), sharex=True, sharey=True)
        for line, score in zip(axes, SCORES, strict=True):
            cells = results[(results["criterion"] == criterion.name) & (results["score"] == score.name)]
            regression = Regression(cells[INPUTS].to_numpy(), cells["mean"].to_numpy())
            mean, sd = regression.predict(np.stack(grid, axis=-1).reshape(-1, 2))
            maps = ("predicted chance", mean.clip(0, 1), "Blues"), ("its standard deviation", sd, "Oranges")
            for panel, (what, values, colours) in zip(line, maps, strict=True):
                shown = panel.pcolormesh(*grid, values.reshape(_GRID, _GRID), cmap=colours, rasterized=True)
                figure.colorbar(shown).outline.set_visible(False)
                panel.set_title(f"{score.label}: {what}")
                panel.grid(visible=False)
                panel.use_sticky_edges = False
                panel.margins(0.06)
            tag = {"boxstyle": "round,pad=0.25", "facecolor": "white", "edgecolor": INK, "linewidth": 0.4}
            for shape, effort, chance in cells[[*INPUTS, "mean"]].to_numpy():
                line[0].text(shape, effort, f"{chance:.2f}", ha="center", va="center", fontsize=8, bbox=tag)
            line[0].set_ylabel("Mean effort (mu-e)")
        for panel in axes[-1]:
            panel.set_xlabel("Shape of reliability (alpha-tau)")
        figure.supxlabel("Colours are the regression's. The numbers are the simulated chances.")
        yield FIGURES[criterion.name], figure


PREDICTORS = Experiment(
    "predictors",
    "Predicting dominance",
    "How well a regression on peers' reliability and effort predicts their chances against one instructor.",
    "Dissertation, Table 3.2 and Figures 3.7, B.1 and B.2",
    Settings,
    units,
    work,
    summarise,
    figures,
    tables,
)
