"""A crowd diagnosis as text to read."""

from collections.abc import Iterator, Sequence
from textwrap import fill
from typing import Any

from mechanisms.classroom.sheet import counted, quoted
from mechanisms.crowd.diagnosis import SURE
from mechanisms.crowd.evidence import TITLES

WIDTH = 100
Report = dict[str, Any]


def summary(report: Report) -> str:
    sections = [_data(report)]
    if report["evidence"]:
        sections += [_evidence(report), _categories(report), _heterogeneity(report), _models(report)]
        sections.append(_proficiency(report))
    return "\n\n".join("\n".join(section) for section in (*sections, _aggregation(report))) + "\n"


def _data(report: Report) -> Iterator[str]:
    data = report["data"]
    yield f"{counted(data['labels'], 'label')} by {counted(data['workers'], 'worker')} on {counted(data['tasks'], 'task')}"
    for each in data["categories"]:
        if each["tasks"]:
            yield _said(
                f"Truth {quoted(each['category'])}: {counted(each['tasks'], 'task')} and "
                f"{counted(each['responses'], 'label')}, {each['correct'] / each['responses']:.1%} correct."
            )
    if not any(each["tasks"] for each in data["categories"]):
        yield _said("No truth is given, so the labels are aggregated and no assumption is tested.")


def _evidence(report: Report) -> Iterator[str]:
    yield "Strength of the evidence"
    yield from _aligned([(TITLES[name], grade) for name, grade in report["evidence"].items()], texts=2)


def _categories(report: Report) -> Iterator[str]:
    test = report["category_dependence"]
    low, high = test["interval"]
    yield "Do errors depend on the category?"
    yield _said(
        f"The median worker's accuracy differs between the categories by {test['mad']:.3f} "
        f"(95%: {low:.3f} to {high:.3f}). {_against_chance(test, 'With the truths shuffled')}"
    )


def _heterogeneity(report: Report) -> Iterator[str]:
    yield "Within a category, do tasks differ, and workers? (accuracy of the better half less the worse)"
    rows = [
        (
            kind,
            quoted(test["category"]),
            *(f"{test[name]:.3f}" for name in ("dim", "null_median", "null_max")),
            _p(test["p"]),
        )
        for kind, section in (("Tasks", "task_heterogeneity"), ("Workers", "worker_heterogeneity"))
        for test in report[section]
    ]
    yield from _aligned([("", "Truth", "Observed", "Shuffled", "At most", "p"), *rows], texts=2)


def _models(report: Report) -> Iterator[str]:
    best = report["best_model"]
    yield f"Which model fits best? {best['cross_validation']} by cross-validation, {best['bic']} by BIC"
    rows = [
        (
            row["model"],
            f"{row['score']:.4f}",
            f"{row['behind']:.4f} ± {row['behind_se']:.4f}" if row["behind"] else "",
            f"{row['parameters']:,}",
            f"{row['bic']:,.0f}",
        )
        for row in report["models"]
    ]
    yield from _aligned([("Model", "Held-out score", "Behind the best", "Parameters", "BIC"), *rows], texts=1)


def _proficiency(report: Report) -> Iterator[str]:
    shape, test, experts = report["proficiency"], report["resampling"], report["experts"]
    yield "How is proficiency distributed? (logit-probability of correctness)"
    yield _said(
        f"Under {test['model']} its variance is {test['variance']:.3f}. "
        + _against_chance(test, "With identical workers")
    )
    if not shape:
        return
    without = f", without {counted(shape['outliers'], 'worker')} always right or always wrong"
    yield _said(
        f"Under {shape['model']} it peaks at {shape['largest_mode']:.2f}{without if shape['outliers'] else ''}. "
        f"Against a single mode: p = {_p(shape['dip_p'])} by the dip test, {_p(shape['bandwidth_p'])} by the "
        "bandwidth test."
    )
    if experts["distinct_group"]:
        yield _said(
            f"A distinct group of {counted(experts['workers'], 'expert')} stands out. Most of them are right, and "
            f"most others wrong, on {counted(experts['diabolical_tasks'], 'diabolical task')}. The majority of all "
            f"workers is still right on {experts['majority_still_right']:,} of those."
        )
    else:
        yield _said("No distinct group of experts stands out.")


def _aggregation(report: Report) -> Iterator[str]:
    found = report["aggregation"]
    yield "Aggregation by Dawid-Skene"
    if accuracy := found["accuracy"]:
        yield _said(
            f"With the truths hidden it gets {accuracy['dawid_skene']:.1%} of them right, and majority vote "
            f"{accuracy['majority_vote']:.1%}."
        )
    yield _said(
        f"Over the {counted(found['tasks'], 'task')} that it estimates, it expects to be {found['expected_accuracy']:.1%} "
        f"right, and is less than {SURE:.0%} sure of {found['doubtful_tasks']:,}. It takes workers to err "
        "independently, so it is too sure where some tasks mislead everyone."
    )


def _against_chance(test: Report, condition: str) -> str:
    return f"{condition} it is typically {test['null_median']:.3f} and at most {test['null_max']:.3f}: p = {_p(test['p'])}."


def _p(value: float) -> str:
    return f"{value:.3f}" if value >= 0.001 else f"{value:.5f}"


def _said(text: str) -> str:
    return fill(text, WIDTH, initial_indent="  ", subsequent_indent="  ")


def _aligned(rows: Sequence[Sequence[str]], texts: int) -> Iterator[str]:
    """The first `texts` columns to the left, and the rest to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (f"{cell:{'<' if place < texts else '>'}{widths[place]}}" for place, cell in enumerate(row))
        yield ("  " + "   ".join(cells)).rstrip()
