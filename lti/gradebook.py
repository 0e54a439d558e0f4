"""Assignment and Grade Services: columns, results and scores."""

import math
from datetime import datetime
from typing import Any, NamedTuple

import httpx
from django.conf import settings

from lti import addresses, claims
from lti.errors import PlatformError, Remedy
from lti.fetching import json_of
from lti.models import Family
from lti.services import LINE_ITEMS, RESULTS, SCORES, Connection

MEDIA = "application/vnd.ims.lis."
CANVAS_SUBMISSION = "https://canvas.instructure.com/lti/submission"
# A power of two, so that Canvas scales it back without rounding.
CANVAS_PROBE = 1024
# In the LMS's points: a platform may keep two decimals, and Moodle keeps five.
ROUNDING, EXACTLY = 0.0051, 0.00001


class Result(NamedTuple):
    """What the LMS holds for one student."""

    score: float | None = None
    maximum: float = 1
    comment: str = ""

    @property
    def share(self) -> float | None:
        return None if self.score is None else self.score / self.maximum

    def equals(self, share: float | None, within: float = ROUNDING) -> bool:
        if self.score is None or share is None:
            return self.score is None and share is None
        return abs(self.score - share * self.maximum) < within


def same_column(one: str, other: str) -> bool:
    """Canvas names one column on each of a school's domains."""
    return one.split("/", 3)[3:] == other.split("/", 3)[3:]


def line_items(connection: Connection, address: str) -> list[dict[str, Any]]:
    pages = connection.pages(
        LINE_ITEMS, _under(connection, address), f"{MEDIA}v2.lineitemcontainer+json", list
    )
    return [item for page in pages for item in page if isinstance(item, dict) and claims.text(item.get("id"))]


def create_line_item(connection: Connection, address: str, item: dict[str, Any]) -> str:
    try:
        response = connection.post(LINE_ITEMS, address, f"{MEDIA}v2.lineitem+json", item)
    except PlatformError as error:
        # It may yet be carried out, and must then show in the list before we look again.
        error.retry_after = max(error.retry_after, 2 * settings.LTI_TIMEOUT)
        raise
    return str(addresses.parsed(json_of(response, dict).get("id")))


def results(connection: Connection, column: str, subject: str = "") -> dict[str, Result]:
    address = _under(connection, column, "/results", **({"user_id": subject} if subject else {}))
    found = {}
    for page in connection.pages(RESULTS, address, f"{MEDIA}v2.resultcontainer+json", list):
        for row in page:
            try:
                score, maximum = row.get("resultScore"), float(row.get("resultMaximum") or 1)
                result = Result(
                    None if score is None else float(score), maximum, claims.text(row.get("comment"), 50_000)
                )
                is_sound = math.isfinite(result.share or 0) and claims.identifier(row.get("userId"))
            except (AttributeError, TypeError, ValueError, ArithmeticError):
                is_sound = False
            # Skipping a row would pass a teacher's grade off as a blank.
            if not is_sound:
                raise PlatformError("The LMS's grades could not be understood.", Remedy.TRY_A_FEW_TIMES)
            found[claims.identifier(row["userId"])] = result
    return found


def send_score(
    connection: Connection,
    column: str,
    subject: str,
    points: float | None,
    maximum: float,
    stamp: datetime,
    replacing: Result,
    submitted_at: datetime | None,
) -> None:
    """Without points it clears the grade."""
    family = connection.registration.family
    score: dict[str, Any] = {
        "userId": subject,
        "timestamp": stamp.isoformat(timespec="milliseconds"),
        "activityProgress": "Completed",
        "gradingProgress": "FullyGraded",
    }
    if submitted_at:
        score["submission"] = {"submittedAt": min(submitted_at, stamp).isoformat(timespec="milliseconds")}
    scale = 1
    if family == Family.CANVAS:
        # As a new submission it would be late, and would use up an attempt.
        score[CANVAS_SUBMISSION] = {"new_submission": False}
        if replacing.score is None:
            # Canvas reports no grade that a teacher typed before our first. The flag makes it keep such a grade.
            # It then rescales the result that it reports, which shows only if our maximum is not its own.
            score[CANVAS_SUBMISSION]["preserve_score" if points is None else "prioritize_non_tool_grade"] = (
                True
            )
            scale = CANVAS_PROBE
    elif replacing.comment:
        # A score without a comment erases the teacher's. Canvas alone would add it a second time.
        score["comment"] = replacing.comment
    if points is not None:
        score |= {"scoreGiven": points * scale, "scoreMaximum": maximum * scale}
    connection.post(SCORES, _extended(column, "/scores"), f"{MEDIA}v1.score+json", score)


def _extended(address: str, path: str) -> str:
    """Moodle's addresses end in a query, which has to stay at the end."""
    start, mark, query = address.partition("?")
    return f"{start.rstrip('/')}{path}{mark}{query}"


def _under(connection: Connection, address: str, path: str = "", **query: str) -> str:
    if connection.registration.family == Family.CANVAS:
        query["limit"] = "100"
    url: httpx.URL = addresses.parsed(_extended(address, path))
    return str(url.copy_merge_params(query) if query else url)
