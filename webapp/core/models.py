from django.db import models


class Receipt(models.Model):
    """That a form was sent, and what the answer was. See `webapp.core.repeats`."""

    key = models.CharField(primary_key=True, max_length=64)
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)
    location = models.TextField(blank=True)
    """Where a repeat is sent. Empty while the form is being carried out."""
    page_encrypted = models.TextField(blank=True)
    """An answer that shows a secret, for a few minutes."""

    def __str__(self) -> str:
        return self.location
