"""The peers' and the staff's scores for a submission."""

from django.db import models
from django.urls import reverse

from grading.models.assignment import Rubric
from grading.models.course import Course, Member
from grading.models.submission import Submission


class Scoring(models.Model):
    """What a peer's review and a staff check have in common."""

    # On the assignment's present scale. The criteria's scores stay as they were given, under `rubric`.
    score = models.FloatField(null=True)
    rubric = models.ForeignKey(Rubric, models.RESTRICT, null=True, related_name="+")
    criterion_scores = models.JSONField(default=dict)
    criterion_comments = models.JSONField(default=dict)
    comment = models.TextField(blank=True)
    submission: Submission

    class Meta:
        abstract = True

    @property
    def course(self) -> Course:
        return self.submission.course


class ReviewState(models.TextChoices):
    ASSIGNED = "assigned", "Not started"
    STARTED = "started"
    SUBMITTED = "submitted"
    BROKEN = "broken", "Reported as broken"
    CONFLICT = "conflict", "Reported as a conflict"


REPORTED = (ReviewState.BROKEN, ReviewState.CONFLICT)
COUNTED = models.Q(state=ReviewState.SUBMITTED, is_excluded=False)
_TALLIED = ("state", "is_extra", "is_excluded")


class ReviewQuerySet(models.QuerySet["Review"]):
    def counted(self) -> "ReviewQuerySet":
        """The reviews that grades rest on."""
        return self.filter(COUNTED)

    def of_classmates(self) -> "ReviewQuerySet":
        """Without practice on calibration samples. There are few of those, so this needs no join."""
        return self.exclude(submission__in=Submission.objects.filter(is_calibration=True))

    def completion(self) -> dict[int, tuple[int, int]]:
        """For each reviewer, how many count and how many were theirs to do."""
        owed = models.Q(is_extra=False) & ~models.Q(state__in=REPORTED)
        counts = (
            self.of_classmates()
            .values("reviewer")
            .annotate(done=models.Count("pk", filter=COUNTED), due=models.Count("pk", filter=owed))
        )
        return {
            reviewer: (min(done, due), due)
            for reviewer, done, due in counts.values_list("reviewer", "done", "due")
        }


class Review(Scoring):
    submission = models.ForeignKey(Submission, models.CASCADE, related_name="reviews")
    reviewer = models.ForeignKey(Member, models.CASCADE, related_name="reviews")
    state = models.CharField(max_length=10, choices=ReviewState, default=ReviewState.ASSIGNED)
    # Offered to cover for an idle reviewer. Leaving it undone costs nothing.
    is_extra = models.BooleanField(default=False)
    is_excluded = models.BooleanField(default=False)
    comments_hidden = models.BooleanField(default=False)
    draft = models.JSONField(null=True)
    # Rises with each save, so that an old tab cannot overwrite a newer one unasked.
    version = models.PositiveIntegerField(default=0)
    report = models.TextField(blank=True)
    submitted_at = models.DateTimeField(null=True)
    reopened_until = models.DateTimeField(null=True)

    objects = ReviewQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["submission", "reviewer"], name="one_review_per_pair")]
        # These hold all that counting needs, for a course and for an assignment, so it reads no comments.
        indexes = [
            models.Index(fields=["reviewer", *_TALLIED, "submission"], name="reviewers_tallies"),
            models.Index(fields=["submission", *_TALLIED, "reviewer"], name="submissions_tallies"),
        ]

    def get_absolute_url(self) -> str:
        return reverse("review", args=[self.pk])


class Rating(models.Model):
    """An author's word on a review's feedback. It changes no grade."""

    review = models.ForeignKey(Review, models.CASCADE, related_name="ratings")
    member = models.ForeignKey(Member, models.CASCADE, related_name="+")
    is_helpful = models.BooleanField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["review", "member"], name="one_rating_per_author")]


class Check(Scoring):
    """A staff member's own grade for a submission."""

    submission = models.ForeignKey(Submission, models.CASCADE, related_name="checks")
    # A member's identifier, or the name that an uploaded file gave.
    marker = models.CharField(max_length=254)
    checked_at = models.DateTimeField(auto_now=True)
    # From taking the submission to grading it, where that was measured.
    minutes = models.FloatField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["submission", "marker"], name="one_check_per_marker")]


class Claim(models.Model):
    """Keeps a submission for the staff member who is checking it."""

    submission = models.OneToOneField(Submission, models.CASCADE, related_name="claim")
    member = models.ForeignKey(Member, models.CASCADE, related_name="claims")
    reason = models.TextField()
    claimed_at = models.DateTimeField(auto_now_add=True)
