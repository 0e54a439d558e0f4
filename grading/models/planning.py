"""An assignment's grading plan, and the department's budget that pays for it."""

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse

from grading.models.assignment import Assignment
from grading.models.course import Course, Department
from grading.models.fields import validate_points
from mechanisms.planning.question import DEFAULT_MINUTES, MOST_MINUTES


class Plan(models.Model):
    """The latest question to the planner and its answer, beside whichever plan is in force."""

    assignment = models.OneToOneField(Assignment, models.CASCADE, related_name="plan")
    # The instructor's own entries, with blanks left blank.
    entries = models.JSONField(default=dict)
    # A `mechanisms.planning` Question and its Answer, which sharpens while the job runs.
    question = models.JSONField()
    answer = models.JSONField(null=True)
    # Rises with each question, so that nobody applies a plan from an answer that they have not seen.
    asked = models.PositiveIntegerField(default=0)

    # One of an answer's plans, with its `minutes` and `parameters`.
    applied = models.JSONField(null=True)
    applied_hours = models.FloatField(default=0)
    # The submissions that it took out of peer review. None until they have been drawn.
    drawn = models.JSONField(null=True)

    @property
    def course(self) -> Course:
        return self.assignment.course


class Budget(models.Model):
    """A department's staff hours for its courses of one term."""

    department = models.ForeignKey(Department, models.CASCADE, related_name="budgets")
    term = models.CharField(max_length=100, help_text="As its courses give it, such as Spring 2027.")
    hours = models.FloatField("staff hours", validators=[validate_points, MinValueValidator(0)])
    hourly_rate = models.FloatField(
        null=True,
        blank=True,
        validators=[validate_points, MinValueValidator(0.01)],
        help_text="In your currency. With it, costs are shown too.",
    )
    minutes = models.FloatField(
        "minutes for one grading",
        default=DEFAULT_MINUTES,
        validators=[validate_points, MinValueValidator(0.1), MaxValueValidator(MOST_MINUTES)],
        help_text="For courses whose own grading times have not been measured yet.",
    )
    revision = models.PositiveBigIntegerField(default=0, editable=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["department", "term"], name="one_budget_per_term")]

    def __str__(self) -> str:
        return self.term

    def get_absolute_url(self) -> str:
        return reverse("budget", args=[self.department_id, self.pk])

    def assignments(self) -> models.QuerySet[Assignment]:
        return Assignment.objects.filter(
            course__department=self.department_id, course__term__iexact=self.term
        )


class Share(models.Model):
    """An assignment's part of a budget."""

    budget = models.ForeignKey(Budget, models.CASCADE, related_name="shares")
    assignment = models.OneToOneField(Assignment, models.CASCADE, related_name="share")
    hours = models.FloatField(default=0)
    # Set by hand, so no split moves it.
    is_fixed = models.BooleanField(default=False)
    minutes = models.FloatField()
    # A `mechanisms.planning.department.Curve`. Keeping it lets an adjustment be split at once.
    curve = models.JSONField()
    has_own_parameters = models.BooleanField()
