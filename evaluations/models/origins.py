from django.db import models


class Origin(models.Model):
    """A place that the server may send requests to."""

    url = models.CharField(max_length=300, unique=True)  # As scheme://host:port.

    class Meta:
        ordering = ["url"]

    def __str__(self) -> str:
        return self.url
