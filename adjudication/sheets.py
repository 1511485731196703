"""Where an assignment's entries stand now."""

from dataclasses import dataclass

from django.db.models import QuerySet

from adjudication.consensus import Reading
from adjudication.models import Answer, Assignment, ErrorTag, Verdict


@dataclass(frozen=True)
class Sheet:
    assignment: Assignment
    verdicts: dict[str, Verdict]
    """The latest revision of each, by criterion key."""
    first_error: ErrorTag | None

    @classmethod
    def of(cls, assignment: Assignment) -> "Sheet":
        tags = list(assignment.error_tags.all())
        verdicts = {verdict.criterion: verdict for verdict in assignment.verdicts.all()}
        return cls(assignment, verdicts, tags[-1] if tags else None)

    @property
    def latest(self) -> list[Verdict]:
        return list(self.verdicts.values())

    @property
    def reading(self) -> Reading:
        asked = {criterion.key: criterion for criterion in self.assignment.asked}
        values = {key: verdict.value_for(asked[key]) for key, verdict in self.verdicts.items()}
        return Reading(
            asked=frozenset(asked),
            values={key: value for key, value in values.items() if value is not None},
            cant_tell=frozenset(
                key for key, verdict in self.verdicts.items() if verdict.answer == Answer.CANT_TELL
            ),
        )


def sheets_of(assignments: QuerySet[Assignment]) -> list[Sheet]:
    return [Sheet.of(each) for each in assignments.prefetch_related("verdicts", "error_tags")]
