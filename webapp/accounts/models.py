from django.contrib.auth.models import AbstractUser
from django.db import models


class Role(models.TextChoices):
    SUBMITTER = "submitter"
    REVIEWER = "reviewer"
    CURATOR = "curator"
    ADMIN = "admin"


class User(AbstractUser):
    is_submitter = models.BooleanField("submitter", default=True)
    is_reviewer = models.BooleanField("reviewer", default=False)
    is_curator = models.BooleanField("curator", default=False)
    is_admin = models.BooleanField("admin", default=False)

    def has_role(self, role: Role) -> bool:
        """An admin holds every role."""
        return self.is_active and (self.is_admin or getattr(self, f"is_{role}"))

    @property
    def roles(self) -> list[Role]:
        """Those that were given, without the ones that being an admin brings."""
        return [role for role in Role if getattr(self, f"is_{role}")]

    @property
    def can_submit(self) -> bool:
        return self.has_role(Role.SUBMITTER)

    @property
    def can_review(self) -> bool:
        return self.has_role(Role.REVIEWER)

    @property
    def can_curate(self) -> bool:
        return self.has_role(Role.CURATOR)


class SignInLink(models.Model):
    """Signs its user in once, and is then deleted."""

    user = models.ForeignKey(User, models.CASCADE)
    fingerprint = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"sign-in link of {self.user}"


class Token(models.Model):
    """A bearer token. Only its fingerprint is stored."""

    name = models.CharField(max_length=80)
    fingerprint = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)
    revoked_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.name


class ApiToken(Token):
    user = models.ForeignKey(User, models.CASCADE, related_name="api_tokens")


class LogEntry(models.Model):
    """Who did what. Entries are only ever added."""

    actor = models.ForeignKey(User, models.PROTECT, null=True)
    """None is the operator, at the server's command line."""
    action = models.CharField(max_length=60)
    subject_type = models.CharField(max_length=60)
    subject_id = models.CharField(max_length=64)
    subject_name = models.CharField(max_length=200)
    detail = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]
        indexes = [models.Index(fields=["subject_type", "subject_id"])]

    def __str__(self) -> str:
        return f"{self.action} {self.subject_name}"
