"""A launch on its way in, and the stay that follows it."""

from django.db import models
from django.utils import timezone

from grading.models import ApiToken, Member, Role, User
from grading.models.fields import new_token
from lti.models.course import Context
from lti.models.registration import Registration, new_slug
from lti.roles import lesser

digest_of = ApiToken.digest_of


class Login(models.Model):
    """One OIDC round trip. Its secret stays in the browser that began it."""

    registration = models.ForeignKey(Registration, models.CASCADE, related_name="+")
    state = models.CharField(max_length=64, unique=True, default=new_token)
    nonce = models.CharField(max_length=64, default=new_token)
    secret_digest = models.CharField(max_length=64)
    # The platform's frame that keeps the secret for a browser that keeps no cookie.
    storage_target = models.CharField(max_length=100, blank=True)
    is_answered = models.BooleanField(default=False)
    # Verified claims, while the browser fetches its secret from that frame.
    claims = models.JSONField(null=True)
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)


class Visit(models.Model):
    """One launch's session. Its pages have addresses of their own, and a cookie that goes nowhere else."""

    slug = models.CharField(max_length=20, unique=True, default=new_slug)
    secret_digest = models.CharField(max_length=64)
    context = models.ForeignKey(Context, models.CASCADE, related_name="+")
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    role = models.CharField(max_length=20, choices=Role)
    is_masquerade = models.BooleanField(default=False)
    time_zone = models.CharField(max_length=64, blank=True)
    # What the launch left to do: the deep linking request, or the activity that has no assignment yet.
    errand = models.JSONField(default=dict)
    expires_at = models.DateTimeField(db_index=True)

    @property
    def root(self) -> str:
        return f"/lti/in/{self.slug}/"

    def is_opened_by(self, secret: str) -> bool:
        return (
            digest_of(secret) == self.secret_digest
            and self.expires_at > timezone.now()
            and self.user.is_active
            and self.context.registration.is_active
        )

    def confine(self, member: Member) -> Member | None:
        """The member as this launch may act: in its own course, and with no more rights than it came with."""
        courses = [self.context.course_id, *self.context.earlier_course_ids]
        if member.course_id not in courses or self.expires_at <= timezone.now():
            return None
        member.role = lesser(self.role, member.role)
        return member

    def visitor(self) -> User:
        self.user.confine = self.confine  # type: ignore[attr-defined]
        return self.user

    @classmethod
    def find(cls, slug: str) -> "Visit | None":
        return cls.objects.select_related("user", "context__registration").filter(slug=slug).first()
