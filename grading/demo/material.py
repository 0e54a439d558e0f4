"""The words that the simulated course is made of."""

from typing import Any

INSTRUCTIONS = """\
Pick one chart from a newspaper or a report, and write about 300 words on it.

1. State the claim that the chart is used to make.
2. Say what the data do and do not show.
3. Suggest one change that would make the chart more honest.
"""

_LEVELS = {
    "Claim": (3, "Is the chart's claim stated precisely?", ["Precise", "Clear", "Vague", "Absent"]),
    "Evidence": (
        4,
        "Does the argument rest on the data?",
        ["Convincing", "Sound", "Partial", "Thin", "None"],
    ),
    "Writing": (2, "Can a newcomer follow it in one reading?", ["Polished", "Readable", "Unclear"]),
    "Source": (1, "Could a reader find the chart again?", ["Cited", "Not cited"]),
}
RUBRIC: list[dict[str, Any]] = [
    {
        "key": title.lower(),
        "title": title,
        "description": description,
        "levels": [{"points": best - step, "label": label} for step, label in enumerate(labels)],
    }
    for title, (best, description, labels) in _LEVELS.items()
]

SUBJECTS = ("bus ridership", "rents", "river levels", "library loans", "bicycle thefts", "exam results")
ESSAY = """\
## A chart of {subject}

The chart is used to claim that {subject} changed sharply over five years. Its vertical axis starts well above \
zero, so a change of {change}% fills most of the picture.

The figures behind it do show a change. They do not show a cause: the way of counting was revised in the third \
year, and most of the movement falls in that year alone.

I would start the axis at zero and mark the revision. The trend would still be visible, and a reader could judge \
its size for themselves.
"""

COMMENTS = (
    "The point about the axis is made, but I could not tell which figures it rests on.",
    "A fair reading of the chart. The revision deserves more than one sentence.",
    "Clear and well argued. The suggested change would really help a reader.",
)
"""For weak, middling and strong work."""
