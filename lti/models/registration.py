"""The platforms that this installation trusts, and the keys by which they trust it."""

import secrets

from django.db import models
from django.urls import reverse
from django.utils import timezone

from grading.models import Department
from grading.models.fields import new_token
from lti.addresses import origins_of, validate_address

MAX_ADDRESS = 2000


def new_slug() -> str:
    """Lower case, since a platform may change the case of what it stores."""
    return secrets.token_hex(10)


def address_field(label: str, help_text: str = "") -> models.CharField:
    return models.CharField(label, max_length=MAX_ADDRESS, validators=[validate_address], help_text=help_text)


class Family(models.TextChoices):
    CANVAS = "canvas"
    MOODLE = "moodle"
    OTHER = "other", "Another LMS"


class Registration(models.Model):
    """Two self-hosted Canvases can share an issuer and a client id, so people and courses hang on the row."""

    slug = models.CharField(max_length=20, unique=True, default=new_slug, editable=False)
    name = models.CharField(max_length=200)
    family = models.CharField("kind of LMS", max_length=10, choices=Family, default=Family.CANVAS)
    issuer = models.CharField(max_length=255, help_text="Moodle calls it the platform ID.")
    client_id = models.CharField("client ID", max_length=255)
    auth_url = address_field("authentication request URL")
    token_url = address_field("access token URL")
    jwks_url = address_field("public keyset URL")
    token_audience = models.CharField(
        max_length=MAX_ADDRESS, blank=True, help_text="Empty means the access token URL, which is usual."
    )
    sites = models.JSONField(default=list, blank=True)
    accepts_new_deployments = models.BooleanField(
        default=True, help_text="Canvas makes a deployment for each account or course that installs the tool."
    )
    department = models.ForeignKey(Department, models.SET_NULL, null=True, blank=True, related_name="+")
    is_active = models.BooleanField("switched on", default=True)
    is_dynamic = models.BooleanField(default=False, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)

    # What all workers share: the platform's keys, our access token, and how long to leave it alone.
    public_keys = models.JSONField(default=dict, editable=False, blank=True)
    keys_asked_at = models.DateTimeField(null=True, editable=False)
    keys_fetched_at = models.DateTimeField(null=True, editable=False)
    grant = models.JSONField(default=dict, editable=False, blank=True)
    outages = models.PositiveIntegerField(default=0, editable=False)
    resumes_at = models.DateTimeField(default=timezone.now, editable=False)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("lti-registration", args=[self.pk])

    @property
    def lms(self) -> str:
        """What a sentence calls it."""
        return "the LMS" if self.family == Family.OTHER else self.get_family_display()

    @property
    def frame_ancestors(self) -> list[str]:
        return origins_of([*self.sites, self.auth_url, self.token_url])


class Deployment(models.Model):
    registration = models.ForeignKey(Registration, models.CASCADE, related_name="deployments")
    identifier = models.CharField(max_length=255)
    department = models.ForeignKey(Department, models.SET_NULL, null=True, blank=True, related_name="+")

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["registration", "identifier"], name="one_lti_deployment")
        ]

    @property
    def department_id_in_force(self) -> int | None:
        return self.department_id or self.registration.department_id


class RegistrationInvitation(models.Model):
    """Lets one platform register itself."""

    token = models.CharField(max_length=64, unique=True, default=new_token)
    department = models.ForeignKey(Department, models.SET_NULL, null=True, blank=True, related_name="+")
    expires_at = models.DateTimeField()
    is_taken = models.BooleanField(default=False)

    def get_absolute_url(self) -> str:
        return reverse("lti-register", args=[self.token])

    @classmethod
    def valid(cls) -> models.QuerySet["RegistrationInvitation"]:
        return cls.objects.filter(expires_at__gt=timezone.now(), is_taken=False)


class ToolKey(models.Model):
    """The private half is encrypted with the installation's secret, so a copy of the database signs nothing."""

    public_jwk = models.JSONField()
    private_pem = models.TextField()
    # Says which secret encrypted it.
    sealed_with = models.CharField(max_length=64)
    created_at = models.DateTimeField(auto_now_add=True)
    published_until = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-pk"]
