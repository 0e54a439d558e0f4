"""The test platform's token, roster and gradebook services."""

import html
import itertools
import json
import secrets
import time
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlencode

AGS = "https://purl.imsglobal.org/spec/lti-ags/scope/"
SCOPES = {
    "items": f"{AGS}lineitem",
    "results": f"{AGS}result.readonly",
    "scores": f"{AGS}score",
    "roster": "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly",
}
ALL_SCOPES = set(SCOPES.values())
CANVAS_SUBMISSION = "https://canvas.instructure.com/lti/submission"
CANVAS_PAGE = 50


class Reply(NamedTuple):
    status: int
    body: Any = ""
    headers: dict | None = None
    reason: str | None = None


@dataclass
class Cell:
    """One student's place in a column. `score` is what the gradebook shows."""

    score: float | None = None
    comment: str = ""
    stamp: float = 0
    by_teacher: bool = False
    # Canvas keeps what a tool sent apart from the gradebook.
    result: tuple | None = None
    attempts: int = 0
    submitted_at: float | None = None


class Services:
    def __init__(self):
        self.scopes, self.tokens, self.numbers = set(ALL_SCOPES), {}, itertools.count(11)
        self.scores, self.clock_ahead, self.secrets_seen = [], 0, []

    def address(self, path):
        return f"{self.url}/{path}" + ("" if self.is_canvas else "?type_id=2")

    def add_item(self, course, fields):
        number = str(next(self.numbers))
        course.items[number] = fields | {
            "id": self.address(f"courses/{course.id}/items/{number}"),
            "grades": {},
        }
        return number

    def edit(self, item, subject, score):
        """A teacher types in the gradebook."""
        cell = item["grades"].setdefault(subject, Cell())
        cell.score, cell.by_teacher = score, True
        if not self.is_canvas:
            cell.stamp = int(time.time())
        elif cell.result:
            cell.result = score, cell.result[1]

    def serve(self, method, path, query, headers, body):
        if path == "/token":
            return self._token(dict(parse_qsl(body)))
        _, _, course_id, *rest = path.split("/")
        course, service = self.courses[course_id], rest[-1]
        granted = self.tokens.get(headers.get("Authorization", "").removeprefix("Bearer "), ())
        if SCOPES[service] not in granted:
            return Reply(401)
        with self.lock:
            if service == "roster":
                return self._roster(course, path, query, headers)
            if not self.is_canvas and query.get("type_id") != "2":
                return Reply(400)
            if self.is_canvas and course.is_closed:
                return self._refusal(
                    422, "This course has concluded. AGS requests will no longer be accepted"
                )
            if service == "items":
                if method == "POST":
                    return Reply(201, _public(course.items[self.add_item(course, json.loads(body))]))
                return self._paged([_public(item) for item in course.items.values()], path, query)
            if (item := course.items.get(rest[1])) is None:
                return self._refusal(404, "The specified resource does not exist.")
            if service == "results":
                return self._paged(self._results(item, query.get("user_id")), path, query)
            assert headers["Content-Type"] == "application/vnd.ims.lis.v1.score+json"
            return self._score(course, item, json.loads(body))

    def _token(self, form):
        claims = self.verify(
            form["client_assertion"], audience=f"{self.url}/token", options={"require": ["jti"]}
        )
        assert form["grant_type"] == "client_credentials" and claims["sub"] == self.client_id
        asked = set(form["scope"].split())
        if self.is_canvas and asked - self.scopes:
            return Reply(400, {"error": "invalid_scope"})
        token = secrets.token_hex(16)
        self.tokens[token] = asked & self.scopes
        self.secrets_seen += [token, form["client_assertion"]]
        return Reply(200, {"access_token": token, "expires_in": 3600, "scope": " ".join(self.tokens[token])})

    def _roster(self, course, path, query, headers):
        from tests.lms_platform import ROLES

        if headers["Accept"] != "application/vnd.ims.lti-nrps.v2.membershipcontainer+json":
            return Reply(400)
        members = []
        for subject, person in course.people.items():
            if person["role"] in ("admin", "test student", "visitor") or person.get("has_left"):
                continue
            short = ["Instructor" if person["role"] == "teacher" else "Learner"]
            name = person["name"] if self.is_canvas else html.escape(person["name"], quote=False)
            member = {"user_id": subject, "roles": ROLES[person["role"]] if self.is_canvas else short}
            members.append(
                member
                | {"status": person.get("status", "Active")}
                | ({} if self.is_anonymous else {"name": name, "email": person["email"]})
            )
        page = self._paged(members, path, query)
        return page._replace(body={"context": {"id": course.id}, "members": page.body})

    def _paged(self, rows, path, query):
        if not self.is_canvas:
            return Reply(200, rows)
        page = int(query.get("page", 1))
        links = {"first": 1} | ({"next": page + 1} if page * CANVAS_PAGE < len(rows) else {})
        header = ",".join(
            f'<{self.url}{path}?{urlencode(query | {"page": to})}>; rel="{rel}"' for rel, to in links.items()
        )
        return Reply(200, rows[(page - 1) * CANVAS_PAGE : page * CANVAS_PAGE], {"Link": header})

    def _results(self, item, only):
        rows, grades = [], item["grades"]
        for subject in [only] if only else grades:
            cell = grades.get(subject)
            if cell is None or (self.is_canvas and cell.result is None):
                continue
            score, maximum = cell.result if self.is_canvas else (cell.score, item["scoreMaximum"])
            if self.is_canvas and cell.by_teacher and score is not None:
                score *= maximum / item["scoreMaximum"]
            shown = (
                {}
                if score is None
                else {"resultScore": score, "resultMaximum": maximum, "comment": cell.comment}
            )
            rows.append({"userId": subject, **shown})
        return rows

    def _score(self, course, item, sent):
        self.scores.append(sent)
        stamp, given = datetime.fromisoformat(sent["timestamp"]).timestamp(), sent.get("scoreGiven")
        if course.people.get(sent["userId"], {}).get("role") != "student":
            return self._refusal(
                *(
                    (422, "User not found in course or is not a student")
                    if self.is_canvas
                    else (400, "Incorrect score received")
                )
            )
        is_final = given is not None and sent["gradingProgress"] == "FullyGraded"
        score = given * item["scoreMaximum"] / sent["scoreMaximum"] if is_final else None
        cell = item["grades"].setdefault(sent["userId"], Cell())
        return (self._canvas_score if self.is_canvas else self._moodle_score)(item, cell, sent, stamp, score)

    def _canvas_score(self, item, cell, sent, stamp, score):
        extension = sent.get(CANVAS_SUBMISSION, {})
        if item.get("is_unpublished"):
            return self._refusal(422, "This assignment is still unpublished")
        if stamp < cell.stamp:
            return self._refusal(400, "Provided timestamp of then before last updated timestamp of now")
        if extension.get("new_submission", True):
            cell.attempts, cell.submitted_at = cell.attempts + 1, time.time()
        yields = score is not None and cell.score is not None and extension.get("prioritize_non_tool_grade")
        if not (yields or extension.get("preserve_score")):
            cell.score, cell.by_teacher = score, False
        cell.result, cell.stamp = (sent.get("scoreGiven"), sent.get("scoreMaximum")), stamp
        cell.comment += sent.get("comment", "")
        return Reply(200, {"resultUrl": item["id"]})

    def _moodle_score(self, item, cell, sent, stamp, score):
        if cell.stamp >= int(stamp):
            return self._refusal(409, "Refusing score with an earlier timestamp")
        if item.get("is_locked"):
            return self._refusal(500, "Internal Server Error")
        is_activity = "resourceLinkId" in item
        if not (cell.by_teacher and is_activity):
            cap = item.get("cap", item["scoreMaximum"])
            cell.score, cell.comment = score and round(min(max(score, 0), cap), 5), sent.get("comment", "")
        cell.stamp = int(time.time() + self.clock_ahead if is_activity else stamp)
        return Reply(200, [])

    def _refusal(self, status, words):
        return (
            Reply(status, {"errors": {"message": words}}, reason="")
            if self.is_canvas
            else Reply(status, [], reason=words)
        )


def _public(item):
    return {name: value for name, value in item.items() if name != "grades"}
