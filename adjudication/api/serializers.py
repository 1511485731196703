"""What the API sends and takes."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers as s
from rest_framework_dataclasses.serializers import DataclassSerializer

from adjudication import queue
from adjudication.case import Case
from adjudication.models import Answer, Assignment, RoundKind
from adjudication.services import rounds
from webapp.catalog.models import Board
from webapp.runs.models import Episode, FirstError

MAX_TEXT = 2000
MAX_IN_HAND = 4
_COUNTER_MAX = 2**31 - 1


class Shape(s.Serializer[Any]):
    pass


def _step() -> s.IntegerField:
    return s.IntegerField(min_value=0, max_value=_COUNTER_MAX, allow_null=True, required=False)


def _revision() -> s.IntegerField:
    return s.IntegerField(
        min_value=1, max_value=_COUNTER_MAX, help_text="One more than the last that you saw, or 1."
    )


def _change_id() -> s.CharField:
    text = "Any text, new for each change. Only a request with the same one is taken for a repeat."
    return s.CharField(max_length=64, allow_blank=True, required=False, help_text=text)


def _follows() -> s.CharField:
    text = "The `change_id` of the revision that you saw. If the last has another, you get 409."
    return s.CharField(
        max_length=64, allow_blank=True, required=False, write_only=True, help_text=text
    )


# The reviewer's work


class Verdict(Shape):
    criterion = s.CharField(max_length=MAX_TEXT)
    revision = _revision()
    change_id = _change_id()
    follows = _follows()
    answer = s.ChoiceField(Answer.choices, allow_blank=True, required=False)
    credit = s.FloatField(allow_null=True, required=False, help_text="With `partial`: 0 to 1.")
    step = _step()
    note = s.CharField(max_length=MAX_TEXT, allow_blank=True, required=False, trim_whitespace=False)
    created_at = s.DateTimeField(read_only=True)


class ErrorTag(Shape):
    revision = _revision()
    change_id = _change_id()
    follows = _follows()
    kind = s.ChoiceField(FirstError.choices, allow_blank=True, required=False)
    step = _step()


class AssignmentSummary(Shape):
    id = s.UUIDField()
    url = s.CharField(source="get_absolute_url", help_text="Its page in the workbench.")
    task = s.CharField(source="review.episode.task.public_name")
    stage = s.ChoiceField(
        [stage for stage in RoundKind.values if stage != RoundKind.GOLD], source="apparent_stage"
    )
    state = s.ChoiceField(Assignment.State.choices)
    must_decide = s.BooleanField(help_text="`cant-tell` is refused.")
    submitted_at = s.DateTimeField(allow_null=True)


class Sheet(Shape):
    assignment = AssignmentSummary()
    verdicts = Verdict(many=True, source="latest")
    first_error = ErrorTag(allow_null=True)


class Work(Shape):
    sheet = Sheet()
    case = DataclassSerializer[Case](dataclass=Case)


class Progress(DataclassSerializer[queue.Progress]):
    class Meta:
        dataclass = queue.Progress


@extend_schema_field({"type": "string", "description": "A board's slug, or empty for all boards."})
class BoardOrAll(s.SlugRelatedField[Board]):
    pass


class QueueFilter(Shape):
    board = BoardOrAll(
        slug_field="slug", queryset=Board.objects.all(), required=False, allow_null=True
    )


class Claim(QueueFilter):
    besides = s.ListField(
        child=s.UUIDField(),
        max_length=MAX_IN_HAND,
        required=False,
        help_text="Assignments that you have in hand. Otherwise an unfinished one comes back.",
    )
    ahead = s.BooleanField(default=False, help_text="Only load it. `hold` then claims it.")


class Hold(Shape):
    expires_at = s.DateTimeField()
    sheet = Sheet()


class Submit(Shape):
    revisions = s.DictField(
        child=s.IntegerField(),
        required=False,
        help_text="The revision of each verdict that you saw. Any other is refused with 409.",
    )


class Receipt(DataclassSerializer[rounds.Receipt]):
    class Meta:
        dataclass = rounds.Receipt
        extra_kwargs = {"outcome": {"choices": rounds.RoundOutcome.choices}}


class Flag(Shape):
    reason = s.CharField(max_length=MAX_TEXT)


# Closed reviews


@extend_schema_field(
    {"type": "object", "additionalProperties": {"oneOf": [{"type": "boolean"}, {"type": "number"}]}}
)
class _Values(s.DictField):
    def to_representation(self, value: dict[str, Any]) -> dict[str, Any]:
        return {key: each for key, each in value.items() if each is not None}


class Review(Shape):
    episode = s.UUIDField(source="pk")
    run = s.UUIDField(source="run_id")
    task = s.CharField(source="task.name")
    basis = s.ChoiceField(Episode.ReviewBasis.choices, source="review_basis")
    self_reviewed = s.BooleanField()
    strict_pass = s.BooleanField(source="rubric_pass")
    completion = s.FloatField(source="rubric_completion")
    values = _Values(source="criteria_values")
    first_error = s.ChoiceField(FirstError.choices, allow_blank=True)
    first_error_step = s.IntegerField(allow_null=True)


class ReviewFilter(Shape):
    board = s.SlugField(source="run__board__slug", required=False)
    run = s.UUIDField(required=False)


class Appeal(Shape):
    criterion = s.CharField(max_length=MAX_TEXT)
    reason = s.CharField(max_length=MAX_TEXT)
    created_at = s.DateTimeField(read_only=True)
    changed = s.BooleanField(read_only=True, allow_null=True, help_text="Null until decided.")
