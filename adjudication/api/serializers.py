"""What the API sends and takes."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers as s

from adjudication.models import Answer, Assignment, Stage
from adjudication.services.rounds import Outcome
from webapp.catalog.models import Board
from webapp.runs.models import Episode, FirstError

MAX_TEXT = 2000
MAX_IN_HAND = 4
_COUNTER_MAX = 2**31 - 1


class Shape(s.Serializer[Any]):
    pass


def _texts(**options: Any) -> s.ListField:
    return s.ListField(child=s.CharField(), **options)


def _step() -> s.IntegerField:
    return s.IntegerField(min_value=0, max_value=_COUNTER_MAX, allow_null=True, required=False)


def _revision() -> s.IntegerField:
    return s.IntegerField(
        min_value=1, max_value=_COUNTER_MAX, help_text="One more than the last that you saw, or 1."
    )


# The case


class Brief(Shape):
    name = s.CharField()
    category = s.CharField()
    summary = s.CharField()
    premise = s.CharField()
    success = s.CharField()
    oracle_steps = _texts()


class Question(Shape):
    key = s.CharField()
    text = s.CharField()
    graded = s.BooleanField(help_text="It takes partial credit.")
    required = s.BooleanField()  # type: ignore[assignment]
    appeal = s.CharField(help_text="In an appeal, the submitter's reason.")


class TraceStep(Shape):
    step = s.IntegerField()
    kind = s.ChoiceField(["assistant", "silence", "done", "human", "action"])
    in_opening = s.BooleanField()
    text = s.CharField()
    start_s = s.FloatField(allow_null=True)
    end_s = s.FloatField(allow_null=True)
    failure = s.CharField()
    remarks = _texts()
    visible = _texts(allow_null=True, help_text="What was in view before an action.")
    frames = s.ListField(child=s.IntegerField(), help_text="Positions in `frame_urls`.")


class StateChange(Shape):
    text = s.CharField()
    step = s.IntegerField()


class Thing(Shape):
    key = s.CharField()
    name = s.CharField()
    place = s.CharField(help_text="Its last known place, according to the trace.")
    moved_at = s.IntegerField(allow_null=True)
    started = s.CharField()
    states = StateChange(many=True)
    holds = _texts()
    is_bare = s.BooleanField(help_text="Furniture with none of the task's objects on or in it.")
    steps = s.ListField(child=s.IntegerField())


class Footage(Shape):
    url = s.CharField()
    fps = s.FloatField()
    duration_s = s.FloatField()


class Opinion(Shape):
    criterion = s.CharField()
    author = s.CharField()
    answer = s.CharField()
    step = s.IntegerField(allow_null=True)
    note = s.CharField()


class MachineRow(Shape):
    text = s.CharField()
    ok = s.BooleanField()


class EarlierReadings(Shape):
    opinions = Opinion(many=True)
    goals_met = s.BooleanField()
    goals = MachineRow(many=True)


class Case(Shape):
    task = Brief()
    criteria = Question(many=True)
    steps = TraceStep(many=True)
    things = Thing(many=True)
    video = Footage(allow_null=True)
    oracle_video_url = s.CharField(allow_null=True)
    frame_urls = _texts()
    admin_notes = _texts()
    earlier = EarlierReadings(
        allow_null=True, help_text="Null unless you have submitted a review of this episode before."
    )


# The reviewer's work


class Verdict(Shape):
    criterion = s.CharField(max_length=MAX_TEXT)
    revision = _revision()
    answer = s.ChoiceField(Answer.choices, allow_blank=True, required=False)
    credit = s.FloatField(allow_null=True, required=False, help_text="With `partial`: 0 to 1.")
    step = _step()
    note = s.CharField(max_length=MAX_TEXT, allow_blank=True, required=False, trim_whitespace=False)
    created_at = s.DateTimeField(read_only=True)


class ErrorTag(Shape):
    revision = _revision()
    kind = s.ChoiceField(FirstError.choices, allow_blank=True, required=False)
    step = _step()


class AssignmentSummary(Shape):
    id = s.UUIDField()
    url = s.CharField(source="get_absolute_url", help_text="Its page in the workbench.")
    task = s.CharField(source="review.episode.task.name")
    stage = s.ChoiceField(
        [stage for stage in Stage.values if stage != Stage.GOLD], source="apparent_stage"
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
    case = Case()


class Progress(Shape):
    done = s.IntegerField(help_text="Submitted in the last twelve hours.")
    left = s.IntegerField()
    seconds_left = s.FloatField(allow_null=True)


class QueueFilter(Shape):
    board = s.SlugRelatedField(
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


class Receipt(Shape):
    outcome = s.ChoiceField(Outcome.choices)
    message = s.CharField()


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
