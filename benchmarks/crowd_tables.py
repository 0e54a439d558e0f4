"""Our reports on the seven sets, beside the dissertation's tables. docs/crowd.md explains the differences."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, logit
from scipy.stats import gaussian_kde

from benchmarks import crowd_published as printed
from gradefiles.labels import read_labels
from mechanisms.crowd.bandwidth import bandwidth_test
from mechanisms.crowd.dip import dip_test
from mechanisms.crowd.models.shared_slope import fit_1pl
from mechanisms.crowd.responses import Responses
from tests.shared_data import DATA

Report = dict[str, Any]
Entry = tuple[str, str, Any, Any, bool]
"""What kind of figure it is, where in its table, ours, the printed one, and whether they agree."""


def responses_in(name: str) -> Responses:
    return read_labels((DATA / "crowd" / f"{name}.csv").read_bytes()).responses()


def compare(reports: dict[str, Report]) -> None:
    entries = pd.DataFrame(
        [(name, *entry) for name, report in reports.items() for entry in _entries(name, report)],
        columns=["set", "figure", "place", "ours", "printed", "agrees"],
    )
    print(entries.groupby("figure")["agrees"].agg(agree="sum", of="size").to_string(), end="\n\n")
    print("Where they differ\n" + entries[~entries["agrees"]].drop(columns="agrees").to_string(index=False))
    for title, row in (
        ("BIC, and the winner if C1PL's log-likelihood is 0, as in the authors' program", _bic),
        ("Over 40 samples of 500 difficulties, as the authors drew one: lowest and highest", _sampling_noise),
        ("Aggregation with the truths hidden", _aggregation),
    ):
        rows = {name: found for name, report in reports.items() if (found := row(name, report))}
        print(f"\n{title}\n{pd.DataFrame(rows).T.to_string()}")
    print(
        "\nExperts in WB (printed: 27 diabolical tasks, 17 with the majority right):",
        reports["WB"]["experts"],
    )


def _entries(name: str, report: Report) -> Iterator[Entry]:
    data, dependence = report["data"], report["category_dependence"]
    counts = (data["workers"], data["tasks"], *(each["responses"] for each in data["categories"]))
    yield from _same("2.1 counts", ("workers", "tasks", "0", "1"), counts, printed.COUNTS[name])
    yield from _test("2.2", "", dependence, "mad", printed.CATEGORY[name])
    for end, ours, theirs in zip(
        ("low", "high"), dependence["published_interval"], printed.INTERVALS[name], strict=True
    ):
        yield "2.2 interval, within 0.02", end, round(ours, 3), theirs, abs(ours - theirs) <= 0.02
    for table, section, rows in (("2.3", "task", printed.TASKS), ("2.4", "worker", printed.WORKERS)):
        for test, row in zip(report[f"{section}_heterogeneity"], rows[name], strict=True):
            yield from _test(table, test["category"], test, "dim", row)
    for (way, ours), theirs in zip(report["best_model"].items(), printed.BEST[name], strict=True):
        yield f"2.5 best by {way}", "", ours, theirs, ours == theirs
    for test, theirs in zip(("dip", "bandwidth"), printed.MODALITY[name], strict=True):
        yield from _p("2.6", test, report["proficiency"][f"{test}_p"], theirs)
    if name in printed.RESAMPLING:
        yield from _test("2.7", "", report["resampling"], "variance", printed.RESAMPLING[name])
    yield from _same("2.8 grades", report["evidence"], report["evidence"].values(), printed.EVIDENCE[name])


def _same(figure: str, places: Any, ours: Any, theirs: Any) -> Iterator[Entry]:
    for place, one, other in zip(places, ours, theirs, strict=True):
        yield figure, place, one, other, one == other


def _test(table: str, place: str, test: Report, statistic: str, row: tuple[float, ...]) -> Iterator[Entry]:
    for figure, ours, theirs, margin in (
        ("statistic, to the digit", test[statistic], row[0], 0.0005 + 1e-9),
        ("null median, within 0.005", test["null_median"], row[1], 0.005),
    ):
        yield f"{table} {figure}", place, round(ours, 3), theirs, abs(ours - theirs) <= margin
    yield from _p(table, place, test["p"], row[2])


def _p(table: str, place: str, ours: float, theirs: float) -> Iterator[Entry]:
    mean = (ours + theirs) / 2
    error = np.sqrt(2 * mean * (1 - mean) / 1000)
    yield f"{table} p, within 3 standard errors", place, ours, theirs, abs(ours - theirs) <= 3 * error
    yield f"{table} verdict at 5%", place, ours, theirs, (ours < 0.05) == (theirs < 0.05)


def _bic(name: str, report: Report) -> dict[str, Any]:
    models, responses = {row["model"]: row for row in report["models"]}, responses_in(name)
    abilities = responses.confusion().any(axis=2).sum()
    penalty = (models["C1PL"]["parameters"] + abilities) * np.log(len(responses))
    return {
        **{model: round(models[model]["bic"]) for model in ("DS", "C1PL")},
        "penalty alone": round(penalty),
        "winner": "C1PL" if penalty < models["DS"]["bic"] else "DS",
        "printed": printed.BEST[name][1],
    }


def _sampling_noise(name: str, report: Report) -> dict[str, Any]:
    if name not in printed.RESAMPLING:
        return {}
    responses, rng = responses_in(name).without_repeats(), np.random.default_rng(0)
    fits = [fit_1pl(responses.take(responses.category == category)) for category in (0, 1)]
    found = []
    for _ in range(40):
        chances = []
        for fit in fits:
            a, b, _ = fit.curves.take(fit.curve_of[fit.curve_of >= 0])
            drawn = gaussian_kde(b, "silverman").resample(500, rng)
            chances.append(expit(a[0] * (fit.ability[:, None] - drawn)).mean(axis=1))
        logits = logit(np.mean(chances, axis=0))
        found.append((logits.var(), dip_test(logits, 499, rng)[1], bandwidth_test(logits, 499, rng)[1]))
    theirs = (printed.RESAMPLING[name][0], *printed.MODALITY[name])
    return {
        figure: f"{ours.min():.3f} to {ours.max():.3f} (printed {value:.3f})"
        for figure, ours, value in zip(
            ("variance", "dip p", "bandwidth p"), np.array(found).T, theirs, strict=True
        )
    }


def _aggregation(name: str, report: Report) -> dict[str, Any]:
    found = report["aggregation"]
    return {
        key: f"{value:.1%}"
        for key, value in (found["accuracy"] | {"expected": found["expected_accuracy"]}).items()
    }
