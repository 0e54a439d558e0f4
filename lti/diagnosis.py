"""Turns a platform's refusal into plain words and a remedy."""

import re
from typing import NamedTuple

import httpx

from lti.errors import PlatformError, Remedy

LONGEST_WAIT = 3600
QUOTED = 160


class Symptom(NamedTuple):
    statuses: tuple[int, ...]
    words: str
    remedy: Remedy
    meaning: str


# The first that fits is taken.
SYMPTOMS = [
    Symptom((429,), "", Remedy.WAIT, "{lms} asked us to slow down."),
    Symptom((403,), "rate limit", Remedy.WAIT, "{lms} asked us to slow down."),
    Symptom((408, 502, 503, 504), "", Remedy.WAIT, "{lms} is not answering at the moment."),
    Symptom(
        (409,), "", Remedy.TRY_A_FEW_TIMES, "{lms} holds a grade with a later time. Its clock may be ahead."
    ),
    Symptom((400,), "before last updated", Remedy.TRY_A_FEW_TIMES, "{lms} holds a grade with a later time."),
    Symptom((500,), "", Remedy.TRY_A_FEW_TIMES, "{lms} reported an error of its own."),
    Symptom(
        (422,), "unpublished", Remedy.STAFF, "The assignment is not published in {lms}. Publish it there."
    ),
    Symptom(
        (422,), "concluded", Remedy.STAFF, "The course has ended in {lms}. Reopen it there to send grades."
    ),
    Symptom(
        (422,), "allowed attempts", Remedy.STAFF, "The student has no attempts left in {lms}. Allow one more."
    ),
    Symptom(
        (422,),
        "cannot grade",
        Remedy.STAFF,
        "{lms} does not allow grading this now. Is its grading period closed?",
    ),
    Symptom((422,), "student", Remedy.STAFF, "{lms} does not count this person as a student of the course."),
    Symptom(
        (400,),
        "incorrect score",
        Remedy.STAFF,
        "{lms} does not count this person as a student of the course.",
    ),
    Symptom(
        (404, 410), "", Remedy.STAFF, "{lms} cannot find it. It may have been deleted, or the course closed."
    ),
    Symptom((412,), "", Remedy.STAFF, "In {lms}, this column belongs to another tool."),
    Symptom(
        (401, 403),
        "",
        Remedy.STAFF,
        "{lms} refused access. Its administrator should check the tool's permissions.",
    ),
]


def sentence(template: str, lms: str) -> str:
    text = template.format(lms=lms)
    return text[0].upper() + text[1:]


def explain(response: httpx.Response, lms: str) -> PlatformError:
    # Moodle explains in the reason phrase, and Canvas in a body of one shape or another.
    status, said = response.status_code, f"{response.reason_phrase} {response.text[:2000]}".lower()
    wait = response.headers.get("retry-after", "")
    retry_after = min(int(wait), LONGEST_WAIT) if re.fullmatch(r"[0-9]{1,9}", wait) else 0
    for symptom in SYMPTOMS:
        if status in symptom.statuses and symptom.words in said:
            return PlatformError(sentence(symptom.meaning, lms), symptom.remedy, status, retry_after)
    if response.is_server_error:
        return PlatformError(sentence("{lms} is not answering at the moment.", lms), Remedy.WAIT, status)
    if 300 <= status < 400:
        return PlatformError(
            sentence("{lms} answered with a redirect, which we never follow.", lms), Remedy.STAFF, status
        )
    return PlatformError(
        f"{sentence('{lms} refused it', lms)} ({status}): {quotation(response)}", Remedy.NONE, status
    )


def quotation(response: httpx.Response) -> str:
    """The platform's own words, less any long enough to be a token."""
    text = response.text[:2000].strip("[] \n")
    # A whole error page, such as Moodle's, has nothing quotable near its start.
    text = text if text and not text.startswith("<") else response.reason_phrase
    words = re.findall(r"[\w.~+/=-]+", text)
    return " ".join(word for word in words if len(word) < 30 and not re.search(r"\d.*[a-zA-Z].*\d", word))[
        :QUOTED
    ]
