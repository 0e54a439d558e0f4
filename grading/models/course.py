"""A course and the people in it."""

from django.db import models
from django.urls import reverse
from django.utils import timezone

from grading.models.account import User
from grading.models.fields import mechanism_choices, new_token
from mechanisms.metagrading import DEFAULT_MECHANISM


class Department(models.Model):
    name = models.CharField(max_length=200, unique=True)
    admins = models.ManyToManyField(User, blank=True, related_name="departments")

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("department", args=[self.pk])


class Course(models.Model):
    department = models.ForeignKey(Department, models.SET_NULL, null=True, blank=True, related_name="courses")
    title = models.CharField(max_length=200)
    term = models.CharField(max_length=100, blank=True, help_text="For example, Spring 2027.")
    mechanism = models.CharField(max_length=30, choices=mechanism_choices, default=DEFAULT_MECHANISM)
    bias_correction = models.BooleanField(
        "forgive steady bias",
        default=True,
        help_text="A reviewer who is always a little generous or harsh loses nothing, as the grades correct for it.",
    )
    # Rises with every change that staff can see; browsers resynchronise by it.
    revision = models.PositiveBigIntegerField(default=0, editable=False)
    # Rises with every change to what a fit reads.
    inputs_revision = models.PositiveBigIntegerField(default=0, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("course", args=[self.pk])

    @property
    def course(self) -> "Course":
        return self


class Role(models.TextChoices):
    INSTRUCTOR = "instructor"
    TA = "ta", "Teaching assistant"
    STUDENT = "student"
    OBSERVER = "observer"


class Member(models.Model):
    """A person in one course. Those known only from a file have no account yet."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="members")
    user = models.ForeignKey(User, models.SET_NULL, null=True, blank=True, related_name="memberships")
    role = models.CharField(max_length=20, choices=Role, default=Role.STUDENT)
    identifier = models.CharField("ID", max_length=254)
    name = models.CharField(max_length=200, blank=True)
    email = models.EmailField(blank=True)
    section = models.CharField(max_length=200, blank=True)
    group = models.CharField(max_length=200, blank=True, help_text="Teammates never review each other.")
    # canvas_id, sis_id and login, as a roster gave them, for gradebook files.
    lms_ids = models.JSONField(default=dict, blank=True)
    is_active = models.BooleanField("enrolled", default=True)
    quality_override = models.FloatField(null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["course", "identifier"], name="one_identifier_per_course"),
            models.UniqueConstraint(fields=["course", "user"], name="one_membership_per_course"),
        ]

    def __str__(self) -> str:
        return self.name or self.identifier

    def get_absolute_url(self) -> str:
        return reverse("person", args=[self.pk])

    @property
    def is_staff(self) -> bool:
        return self.role in (Role.INSTRUCTOR, Role.TA)

    @property
    def is_instructor(self) -> bool:
        return self.role == Role.INSTRUCTOR


class Conflict(models.Model):
    """Two students who must not review each other. The one with the lower id comes first."""

    first = models.ForeignKey(Member, models.CASCADE, related_name="+")
    second = models.ForeignKey(Member, models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["first", "second"], name="one_conflict_per_pair")]

    @property
    def course(self) -> Course:
        return self.first.course


class Invitation(models.Model):
    """A link that admits its holder: to a course, as a department's admin, or else as someone who may create courses."""

    token = models.CharField(max_length=64, unique=True, default=new_token)
    course = models.ForeignKey(Course, models.CASCADE, null=True, related_name="invitations")
    role = models.CharField(max_length=20, choices=Role)
    # The listed person whose place the holder takes.
    member = models.OneToOneField(Member, models.CASCADE, null=True, related_name="invitation")
    department = models.ForeignKey(Department, models.CASCADE, null=True, related_name="invitations")
    makes_admin = models.BooleanField(default=False)
    expires_at = models.DateTimeField()

    def get_absolute_url(self) -> str:
        return reverse("join", args=[self.token])

    @property
    def is_shared(self) -> bool:
        """A class shares one link; any other works once."""
        return self.role == Role.STUDENT and self.member_id is None

    @classmethod
    def valid(cls) -> models.QuerySet["Invitation"]:
        return cls.objects.filter(expires_at__gt=timezone.now())
