from adjudication.models.entries import Answer, Entry, ErrorTag, Verdict
from adjudication.models.objections import Appeal, Flag
from adjudication.models.review import Assignment, Review, RoundKind

__all__ = [
    "Answer",
    "Appeal",
    "Assignment",
    "Entry",
    "ErrorTag",
    "Flag",
    "Review",
    "RoundKind",
    "Verdict",
]
