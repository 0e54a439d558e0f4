"""What a fit believes about every grade, in a form that is cheap to store and to update."""

import io
from dataclasses import dataclass, fields, replace
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from mechanisms.errors import InputError

Z90 = 1.6448536269514722
"""Half the width of a central 90% interval, in standard deviations."""

_FORMAT = 1


class GradeTable(NamedTuple):
    grade: np.ndarray
    sd: np.ndarray
    low: np.ndarray
    high: np.ndarray


@dataclass(frozen=True, eq=False)
class Belief:
    """A Gaussian over the submissions' grades, in points: covariance `diag(own) + factors @ factors.T`.

    A staff grade is the grade plus noise of `staff_variance`. A checked row holds the staff's grade and has
    no variance left. A row that nobody has reviewed or checked has a NaN mean and no variance.
    """

    mean: np.ndarray
    own: np.ndarray
    factors: np.ndarray
    staff_variance: np.ndarray
    checked: np.ndarray
    scale_low: np.ndarray
    scale_high: np.ndarray

    def __len__(self) -> int:
        return len(self.mean)

    @property
    def unreviewed(self) -> np.ndarray:
        """The rows that still have no grade: no peer reviewed them, and staff have not checked them."""
        return np.isnan(self.mean)

    @property
    def variance(self) -> np.ndarray:
        """Each grade's variance, without the staff's own noise."""
        return self.own + np.einsum("ij,ij->i", self.factors, self.factors)

    def rows(self, indices: ArrayLike) -> Self:
        """The belief about some rows alone, such as one assignment's."""
        chosen = np.asarray(indices)
        if chosen.dtype != bool:
            chosen = chosen.astype(np.intp)
        part = {field.name: getattr(self, field.name)[chosen] for field in fields(self)}
        part["factors"] = part["factors"][:, part["factors"].any(axis=0)]
        return type(self)(**part)

    def condition(self, row: int, staff_grade: float) -> Self:
        """The belief once staff have given `row` this grade.

        A row that was checked before takes the new grade and moves no other, since its evidence is already
        counted. The next fit settles the difference.
        """
        low, high = self.scale_low[row], self.scale_high[row]
        if not low <= staff_grade <= high:
            raise InputError(f"The staff grade {staff_grade:g} is off the scale of {low:g} to {high:g}.")
        mean, own, factors = self.mean.copy(), self.own.copy(), self.factors.copy()
        loading = self.factors[row]
        if loading.any():
            noise = own[row] + self.staff_variance[row]
            total = noise + loading @ loading
            covariance = self.factors @ loading
            mean += covariance * (staff_grade - mean[row]) / total
            # Potter's square-root update, which keeps the number of factors.
            factors -= np.outer(covariance, loading / (total + np.sqrt(total * noise)))
        checked = self.checked.copy()
        mean[row], own[row], factors[row], checked[row] = staff_grade, 0, 0, True
        return replace(self, mean=mean, own=own, factors=factors, checked=checked)

    def table(self) -> GradeTable:
        """Each grade, with the sd and the 90% interval of the grade that staff would give."""
        sd = np.where(self.checked, 0, np.sqrt(self.variance + self.staff_variance))
        sd[self.unreviewed] = np.nan
        grade = np.clip(self.mean, self.scale_low, self.scale_high)
        low = np.maximum(grade - Z90 * sd, self.scale_low)
        high = np.minimum(grade + Z90 * sd, self.scale_high)
        return GradeTable(grade, sd, low, high)

    def uncertainty(self) -> float:
        """The root mean square sd of the rows that have a grade, in points. Checked rows count as 0."""
        sd = self.table().sd[~self.unreviewed]
        return float(np.sqrt(np.mean(sd**2))) if len(sd) else 0.0

    def to_bytes(self) -> bytes:
        buffer = io.BytesIO()
        np.savez(buffer, format=_FORMAT, **{field.name: getattr(self, field.name) for field in fields(self)})
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        with np.load(io.BytesIO(data), allow_pickle=False) as stored:
            if stored["format"] != _FORMAT:
                raise InputError("These grades were stored by another version of Secondmark. Fit them again.")
            return cls(**{field.name: stored[field.name] for field in fields(cls)})
