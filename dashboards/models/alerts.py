from urllib.parse import urlsplit

from django.db import models

from evaluations.models import Job, Project


class Alert(models.Model):
    """Something worth telling, recorded so that it is told once."""

    class Kind(models.TextChoices):
        SHIFT = "shift", "Shifts"
        REGRESSION = "regression", "Regressed bugs"
        ASSIGNMENT = "assignment", "Assignments"
        VERDICT = "verdict", "Verdicts on fixes"

    project = models.ForeignKey(Project, models.CASCADE, related_name="alerts", db_index=False)
    kind = models.CharField(max_length=20, choices=Kind)
    key = models.CharField(max_length=64)
    text = models.TextField()
    path = models.TextField()
    facts = models.JSONField(default=dict)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="one_alert_per_key")]

    def __str__(self) -> str:
        return self.text


class Channel(models.Model):
    """Where a project's alerts go: a webhook, or an email address."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="channels")
    target = models.CharField(max_length=1000)
    secret = models.CharField(max_length=100, blank=True)  # Signs a webhook's messages.
    kinds = models.JSONField(default=list)
    base_url = models.CharField(max_length=300)  # Where its admin saw Evalsite, for links if no address is set.
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        # A webhook's path is often its password.
        return f"{urlsplit(self.target).netloc}/…" if self.is_webhook else self.target

    @property
    def title(self) -> str:
        """Return a name that tells webhooks on one host apart. Only of a long path is the very end shown."""
        ending = self.target[-4:] if len(urlsplit(self.target).path) >= 24 else ""
        return f"{self}{ending} (webhook {self.pk})" if self.is_webhook else self.target

    @property
    def is_webhook(self) -> bool:
        return bool(self.secret)


class Delivery(models.Model):
    """One message to one place. Its job has its state, its tries and its last error."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="deliveries")
    channel = models.ForeignKey(Channel, models.SET_NULL, null=True, related_name="deliveries")
    owner = models.ForeignKey("Person", models.SET_NULL, null=True, related_name="+")  # Told directly, by email.
    shown_as = models.CharField(max_length=1000)
    alerts = models.ManyToManyField(Alert, related_name="+")  # None for a test message.
    job = models.OneToOneField(Job, models.CASCADE)
    message_id = models.CharField(max_length=40)  # The same on every try, so that a receiver can drop repeats.

    def __str__(self) -> str:
        return f"Delivery to {self.shown_as}"
