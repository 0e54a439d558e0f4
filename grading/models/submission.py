"""A piece of work, and the peers' and staff's scores for it."""

from django.db import models
from django.urls import reverse

from grading.models.assignment import Assignment
from grading.models.course import Course, Member


class Submission(models.Model):
    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="submissions")
    label = models.CharField(max_length=254)
    authors = models.ManyToManyField(Member, through="Authorship", related_name="submissions")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["assignment", "label"], name="one_label_per_assignment")
        ]

    def __str__(self) -> str:
        return self.label

    def get_absolute_url(self) -> str:
        return reverse("submission", args=[self.pk])

    @property
    def course(self) -> Course:
        return self.assignment.course


class Authorship(models.Model):
    submission = models.ForeignKey(Submission, models.CASCADE, related_name="authorships")
    member = models.ForeignKey(Member, models.CASCADE, related_name="authorships")
    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="authorships")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["assignment", "member"], name="one_submission_per_author")
        ]


class Scoring(models.Model):
    """What a peer's review and a staff check have in common."""

    score = models.FloatField(null=True)
    criterion_scores = models.JSONField(default=dict)

    class Meta:
        abstract = True


class ReviewQuerySet(models.QuerySet["Review"]):
    def counted(self) -> "ReviewQuerySet":
        """The reviews that grades rest on."""
        return self.filter(score__isnull=False)


class Review(Scoring):
    submission = models.ForeignKey(Submission, models.CASCADE, related_name="reviews")
    reviewer = models.ForeignKey(Member, models.CASCADE, related_name="reviews")

    objects = ReviewQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["submission", "reviewer"], name="one_review_per_pair")]


class Check(Scoring):
    """A staff member's own grade for a submission."""

    submission = models.ForeignKey(Submission, models.CASCADE, related_name="checks")
    # A member's identifier, or the name that an uploaded file gave.
    marker = models.CharField(max_length=254)
    checked_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["submission", "marker"], name="one_check_per_marker")]

    @property
    def course(self) -> Course:
        return self.submission.course


class Claim(models.Model):
    """Keeps a submission for the staff member who is checking it."""

    submission = models.OneToOneField(Submission, models.CASCADE, related_name="claim")
    member = models.ForeignKey(Member, models.CASCADE, related_name="claims")
    reason = models.TextField()
    claimed_at = models.DateTimeField(auto_now_add=True)
