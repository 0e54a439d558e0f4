"""What the last fit found."""

from django.db import models

from grading.models.assignment import Assignment
from grading.models.course import Member


class Estimate(models.Model):
    assignment = models.OneToOneField(Assignment, models.CASCADE, related_name="estimate")
    inputs_revision = models.PositiveBigIntegerField()
    model = models.CharField(max_length=30)
    priors = models.JSONField(null=True)
    seed = models.IntegerField()
    # Row by row with the belief and the graph, as little-endian 64-bit integers.
    submission_ids = models.BinaryField()
    # Likewise, as 64-bit floats: how generous each submission's reviewers are on average, in points.
    leniency = models.BinaryField()
    belief = models.BinaryField()
    graph = models.BinaryField()
    offset = models.JSONField(null=True)
    converged = models.BooleanField()
    notices = models.JSONField(default=list)
    fitted_at = models.DateTimeField(auto_now=True)


class UncertaintyPoint(models.Model):
    """The class's uncertainty when it had this many checks."""

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="uncertainty_points")
    checks = models.PositiveIntegerField()
    uncertainty = models.FloatField()

    class Meta:
        ordering = ["checks"]
        constraints = [models.UniqueConstraint(fields=["assignment", "checks"], name="one_point_per_count")]


class ReviewerScore(models.Model):
    """A reviewer's meta-grade over the term so far. Bias and consistency are shares of a scale's width."""

    member = models.OneToOneField(Member, models.CASCADE, related_name="reviewer_score")
    score = models.FloatField()
    meta_grade = models.FloatField()
    reviews = models.PositiveIntegerField()
    bias = models.FloatField()
    consistency = models.FloatField()
    constant = models.BooleanField()
    hedged = models.BooleanField()
