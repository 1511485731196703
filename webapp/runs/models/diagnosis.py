from functools import cached_property

from django.db import models

from egobench.assistant.diagnosis.profile import Digest
from egobench.assistant.diagnosis.results import Diagnosis
from webapp.runs.models.job import Attempt


class StoredDiagnosis(models.Model):
    """A valid attempt's diagnosis. It gives the native result away, and is as blind."""

    attempt = models.OneToOneField(
        Attempt, models.CASCADE, primary_key=True, related_name="diagnosis"
    )
    version = models.PositiveSmallIntegerField()
    """The latest that has been tried on it. The sweeper tries any later one."""
    text = models.TextField(blank=True)
    """JSON, as text for the sake of what a model may say. Empty if no version has succeeded."""
    digest = models.JSONField(null=True)
    """What a run's profile needs of it."""

    def __str__(self) -> str:
        return f"diagnosis of {self.attempt}"

    @staticmethod
    def fields_of(diagnosis: Diagnosis) -> dict[str, object]:
        digest = Digest.of(diagnosis).model_dump(mode="json")
        return {"version": diagnosis.version, "text": diagnosis.model_dump_json(), "digest": digest}

    @cached_property
    def diagnosis(self) -> Diagnosis | None:
        return Diagnosis.model_validate_json(self.text) if self.text else None
