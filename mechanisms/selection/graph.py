"""Who reviewed whom in one assignment, in a form that can be stored beside a belief."""

import io
import json
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import scipy
from numpy.typing import ArrayLike

from mechanisms.classroom import Classroom
from mechanisms.classroom.sheet import positions


@dataclass(frozen=True, eq=False)
class ReviewGraph:
    """The reviews of some submissions.

    A grader who wrote one of them has that submission's row as their code. Other graders have later codes.
    """

    authors: np.ndarray
    review_submission: np.ndarray
    review_grader: np.ndarray
    review_score: np.ndarray

    @classmethod
    def of(cls, classroom: Classroom, rows: ArrayLike | None = None) -> Self:
        """The graph over these submissions of the classroom, in the order of `Belief.rows(rows)`."""
        chosen = np.arange(len(classroom.authors))
        if rows is not None:
            chosen = chosen[np.asarray(rows)] if np.size(rows) else chosen[:0]
        local = np.full(len(classroom.authors), -1)
        local[chosen] = np.arange(len(chosen))
        keep = local[classroom.review_submission] >= 0

        authors = classroom.authors[chosen]
        codes = len(chosen) + np.arange(len(classroom.graders))
        as_grader = positions(classroom.graders, authors)
        codes[as_grader[as_grader >= 0]] = np.flatnonzero(as_grader >= 0)
        return cls(
            authors,
            local[classroom.review_submission[keep]].astype(np.int32),
            codes[classroom.review_grader[keep]].astype(np.int32),
            classroom.review_score[keep],
        )

    @cached_property
    def links(self) -> "scipy.sparse.csr_array":
        """Who is one review away from whom, in either direction."""
        size = max(len(self.authors), int(self.review_grader.max(initial=0)) + 1)
        ends = np.array([self.review_submission, self.review_grader])
        return scipy.sparse.csr_array(
            (np.ones(ends.size), tuple(np.hstack([ends, ends[::-1]]))), (size, size)
        )

    def to_bytes(self) -> bytes:
        # As JSON, because NumPy would pad every name to the length of the longest.
        authors = np.frombuffer(json.dumps(self.authors.tolist()).encode(), np.uint8)
        buffer = io.BytesIO()
        np.savez(buffer, authors, self.review_submission, self.review_grader, self.review_score)
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        with np.load(io.BytesIO(data), allow_pickle=False) as stored:
            authors, *reviews = stored.values()
        return cls(np.array(json.loads(authors.tobytes()), object), *reviews)
