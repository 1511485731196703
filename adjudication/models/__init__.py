from adjudication.models.entries import Answer, Entry, ErrorTag, Verdict
from adjudication.models.objections import Appeal, Flag
from adjudication.models.review import Assignment, Review, RoundKind
from adjudication.models.tallies import DisputeTally, ReadingTally, ReviewTally

__all__ = [
    "Answer",
    "Appeal",
    "Assignment",
    "DisputeTally",
    "Entry",
    "ErrorTag",
    "Flag",
    "ReadingTally",
    "Review",
    "ReviewTally",
    "RoundKind",
    "Verdict",
]
