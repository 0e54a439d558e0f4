"""An assignment and how it is graded."""

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse

from grading.models.course import Course
from grading.models.fields import model_choices, rule_choices, validate_points
from mechanisms.selection import DEFAULT_RULE

DEFAULT_TOLERANCE_SHARE = 0.1


class Assignment(models.Model):
    course = models.ForeignKey(Course, models.CASCADE, related_name="assignments")
    title = models.CharField(max_length=200)
    # What uploaded files call this assignment, so that later files find it again.
    name_in_files = models.CharField(max_length=254, blank=True, editable=False)
    scale_low = models.FloatField("lowest score", default=0, validators=[validate_points])
    scale_high = models.FloatField("highest score", default=10, validators=[validate_points])
    model = models.CharField("grading model", max_length=30, choices=model_choices, default="calibrated")
    rule = models.CharField("selection rule", max_length=30, choices=rule_choices, default=DEFAULT_RULE)
    random_share = models.FloatField(
        "share of checks drawn at random",
        default=0.25,
        validators=[validate_points, MinValueValidator(0), MaxValueValidator(1)],
        help_text="Random checks catch a class that agrees on the wrong grade.",
    )
    tolerance = models.FloatField(
        null=True,
        blank=True,
        validators=[validate_points, MinValueValidator(0)],
        help_text="The typical error, in points, at which staff can stop checking. Empty means a tenth of the scale.",
    )

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("assignment", args=[self.pk])

    def clean(self) -> None:
        if self.scale_low >= self.scale_high:
            raise ValidationError({"scale_high": "The highest score must be above the lowest."})

    @property
    def scale(self) -> tuple[float, float]:
        return self.scale_low, self.scale_high

    @property
    def target_uncertainty(self) -> float:
        if self.tolerance is None:
            return DEFAULT_TOLERANCE_SHARE * (self.scale_high - self.scale_low)
        return self.tolerance
