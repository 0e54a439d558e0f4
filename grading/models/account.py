"""People who can sign in, and the installation that they belong to."""

import hashlib

from django.contrib.auth.models import AbstractUser
from django.db import models

from grading.models.fields import time_zone_choices


class Installation(models.Model):
    """One row, written at first start, that keeps demo and real data apart for good."""

    is_demo = models.BooleanField()


class User(AbstractUser):
    name = models.CharField(max_length=200)
    time_zone = models.CharField(
        max_length=64, blank=True, choices=time_zone_choices, help_text="Leave empty to follow your browser."
    )
    can_create_courses = models.BooleanField(default=False)

    first_name = None  # type: ignore[assignment]
    last_name = None  # type: ignore[assignment]

    def __str__(self) -> str:
        return self.name or self.username

    @classmethod
    def normalize_username(cls, username: str) -> str:
        return super().normalize_username(username).lower()

    @property
    def may_create_courses(self) -> bool:
        return self.can_create_courses or self.is_superuser


class ApiToken(models.Model):
    """Only the key's digest is kept, so a copy of the database opens nothing."""

    user = models.ForeignKey(User, models.CASCADE, related_name="api_tokens")
    label = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)

    @staticmethod
    def digest_of(key: str) -> str:
        return hashlib.sha256(key.encode()).hexdigest()

    @classmethod
    def owner_of(cls, key: str) -> User | None:
        return User.objects.filter(api_tokens__digest=cls.digest_of(key), is_active=True).first()
