"""What an uploaded file of scores would add to a course. Nothing here writes."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from gradefiles import ParsedFile, read_reviews, read_staff
from grading.models import Assignment, Check, Review, Upload, UploadKind
from mechanisms.classroom import Classroom
from mechanisms.errors import InputError

UNNAMED = "(no name)"
MOST_ASSIGNMENTS = 100


class Score(NamedTuple):
    total: float
    by_criterion: dict[str, float]


Pair = tuple[str, str]
"""An author, and who scored their work."""


@dataclass
class Part:
    """The share of a file that belongs to one assignment, which is unsaved if the file would create it."""

    name: str
    assignment: Assignment
    authors: list[str]
    scores: dict[Pair, Score]
    stored: dict[Pair, tuple[int, Score]]
    undone: list[Pair]
    """Reviews that the file lists without a score."""

    @property
    def new(self) -> int:
        return len(self.scores.keys() - self.stored.keys())

    @property
    def changed(self) -> int:
        return sum(
            pair in self.stored and self.stored[pair][1] != score for pair, score in self.scores.items()
        )

    @property
    def unchanged(self) -> int:
        return len(self.scores) - self.new - self.changed

    @property
    def also_scored_by_others(self) -> set[str]:
        return {author for author, _ in self.stored.keys() - self.scores.keys()} & {
            author for author, _ in self.scores
        }

    @property
    def range(self) -> tuple[float, ...]:
        totals = [score.total for score in self.scores.values()]
        return (min(totals), max(totals)) if totals else ()


class ScoreImport:
    def __init__(self, upload: Upload) -> None:
        assert upload.assignment
        self.upload, self.target = upload, upload.assignment
        self.is_staff = upload.kind == UploadKind.STAFF
        others = upload.course.assignments.filter(collects_work=False).exclude(pk=self.target.pk)
        self._named = {
            name.casefold(): assignment
            for assignment in [*others, self.target]
            for name in (assignment.title, assignment.name_in_files)
            if name
        }
        self.file = self._read()

    def _read(self) -> ParsedFile:
        read: Any = read_staff if self.is_staff else read_reviews
        arguments = {
            "data": bytes(self.upload.content),
            "assignment": UNNAMED,
            "columns": self.upload.columns,
        }
        names: list[str] = []

        def scale_of(name: str) -> tuple[float, float]:
            names.append(name)
            if len(set(names)) > MOST_ASSIGNMENTS:
                raise InputError(
                    f"The file names more than {MOST_ASSIGNMENTS} assignments. Is that column right?"
                )
            return self._named.get(name.casefold(), self.target).scale

        try:
            file = read(scale=scale_of, **arguments)
        except InputError:
            if not self._is_for_target_alone(names):
                raise
        else:
            if not self._is_for_target_alone(names) or scale_of(names[0]) == self.target.scale:
                return file
        return read(scale=self.target.scale, **arguments)

    def _is_for_target_alone(self, names: list[str]) -> bool:
        """One assignment's reviews, sent to an empty assignment, go there whatever the file calls them."""
        return len(set(names)) == 1 and not self.is_staff and not self.target.submissions.exists()

    @cached_property
    def parts(self) -> list[Part]:
        names = self.file.classroom.assignments.tolist()
        known = {name: self._named[name.casefold()] for name in names if name.casefold() in self._named}
        unknown = [name for name in names if name not in known]
        if self._is_for_target_alone(names) or names == unknown == names[:1]:
            known = {names[0]: self.target}
        elif unknown and self.target not in known.values() and not self.target.submissions.exists():
            known[unknown[0]] = self.target
        if len(set(known.values())) < len(known):
            raise InputError("Two of the file's assignments have names that stand for one assignment here.")
        return [
            self._part(index, name, known.get(name) or self._like_target(name))
            for index, name in enumerate(names)
        ]

    @property
    def notices(self) -> list[str]:
        notices = list(self.file.notices)
        for part in self.parts:
            low, high = part.assignment.scale
            if len(part.scores) >= 20 and part.range[1] - low <= (high - low) / 2:
                notices.append(
                    f"No score in {part.assignment} is above {part.range[1]:g}. Is it really out of {high:g}?"
                )
            if self.is_staff and (strangers := sorted(set(part.authors) - _authors(part.assignment))):
                notices.append(
                    f"{len(strangers)} of the authors, such as {strangers[0]}, are new to {part.assignment}."
                )
            if self.is_staff and (twice := sorted(part.also_scored_by_others)):
                notices.append(
                    f"{len(twice)} of the submissions, such as {twice[0]}, also have another staff grade, and will "
                    "get the average. Withdraw the other on the submission's page to have the file's stand alone."
                )
        return notices

    def _like_target(self, name: str) -> Assignment:
        settings = ("scale_low", "scale_high", "model", "rule", "random_share", "tolerance")
        return Assignment(
            course=self.upload.course, title=name, **{key: getattr(self.target, key) for key in settings}
        )

    def _part(self, index: int, name: str, assignment: Assignment) -> Part:
        classroom = self.file.classroom
        authors = classroom.authors[classroom.assignment_of == index].tolist()
        scores, rows = self._scores(classroom, index), self.file.rows
        blanks = rows[(rows["assignment"] == name) & rows["score"].isna()]
        listed = set() if self.is_staff else set(zip(blanks["author"], blanks["grader"], strict=True))
        undone = [(author, who) for author, who in sorted(listed - scores.keys()) if who not in ("", author)]
        return Part(name, assignment, authors, scores, self._stored(assignment), undone)

    def _scores(self, classroom: Classroom, index: int) -> dict[Pair, Score]:
        if self.is_staff:
            submission, total, parts = (
                classroom.staff_submission,
                classroom.staff_score,
                classroom.staff_criteria,
            )
            scorer = np.array(classroom.staff_names, object)[classroom.staff_member]
        else:
            submission, total, parts = (
                classroom.review_submission,
                classroom.review_score,
                classroom.review_criteria,
            )
            scorer = classroom.graders[classroom.review_grader]
        rows = np.flatnonzero(classroom.assignment_of[submission] == index)
        criteria = classroom.criteria[index] if parts is not None else ()
        by_criterion = (np.empty((len(total), 0)) if parts is None else parts)[rows].tolist()
        return {
            (author, who): Score(
                score, {key: value for key, value in zip(criteria, values, strict=False) if value == value}
            )
            for author, who, score, values in zip(
                classroom.authors[submission[rows]],
                scorer[rows],
                total[rows].tolist(),
                by_criterion,
                strict=True,
            )
        }

    def _stored(self, assignment: Assignment) -> dict[Pair, tuple[int, Score]]:
        model, scorer = (Check, "marker") if self.is_staff else (Review, "reviewer__identifier")
        rows = model.objects.filter(submission__assignment=assignment.pk or 0, score__isnull=False)
        return {
            (author, who): (pk, Score(*score))
            for pk, author, who, *score in rows.values_list(
                "pk", "submission__label", scorer, "score", "criterion_scores"
            )
        }


def _authors(assignment: Assignment) -> set[str]:
    return set(assignment.submissions.values_list("label", flat=True)) if assignment.pk else set()
