"""The routes under `curation/`."""

from typing import Any, cast

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework_dataclasses.serializers import DataclassSerializer

from taskpacks import parse_taskpack
from webapp.accounts.authentication import IsAdmin, IsCurator
from webapp.accounts.models import User
from webapp.catalog.models import Board, HumanPolicy, Suite, Task
from webapp.catalog.selectors import CATEGORIES, HAS_TASKPACKS, visible_suites
from webapp.catalog.services.admissions import set_admitted
from webapp.catalog.services.boards import CHANGEABLE, change_board, open_board, set_human_key
from webapp.core.api import validated, validated_query
from webapp.curation.approval import OutdatedText, change_state, outdated_texts
from webapp.curation.criteria import CriterionDraft
from webapp.curation.drafts import TaskEdit, save_draft
from webapp.curation.forms import NewBoardForm, checked_board
from webapp.curation.publishing import publish_suite
from webapp.curation.replays import latest_replays, replay_oracles
from webapp.curation.rubric_files import with_rubric
from webapp.curation.selectors import curated_boards, curated_tasks, differences, flagged_tasks
from webapp.curation.validation import problems_of
from webapp.leaderboard.api.boards import BoardSerializer, SuiteSerializer
from webapp.runs.endpoints import clean_key
from webapp.runs.services.baselines import start_baselines


class CriterionDraftSerializer(serializers.Serializer[Any]):
    id = serializers.CharField(max_length=100)
    description = serializers.CharField(max_length=2000)
    is_gate = serializers.BooleanField(required=False)
    weight = serializers.FloatField(min_value=0, max_value=1, required=False)
    capability = serializers.CharField(max_length=100, required=False)
    points = serializers.ListField(child=serializers.CharField(), required=False)
    process = serializers.BooleanField(required=False)


class DraftSerializer(serializers.Serializer[Any]):
    taskpack = serializers.CharField(trim_whitespace=False, help_text="The file's text.")
    category = serializers.ChoiceField(CATEGORIES, required=False)
    summary = serializers.CharField(max_length=2000, required=False)
    success_criterion = serializers.CharField(max_length=5000, required=False)
    criteria = CriterionDraftSerializer(many=True, required=False)
    rubric = serializers.CharField(
        required=False, help_text="The text of the task's entry of `rubric.json`, or of that file."
    )
    parent = serializers.PrimaryKeyRelatedField(
        queryset=Task.objects.filter(HAS_TASKPACKS), required=False
    )  # type: ignore[assignment]


class CuratedTaskSerializer(serializers.ModelSerializer[Task]):
    task_id = serializers.CharField(source="name")
    oracle = serializers.SerializerMethodField()
    oracle_episode = serializers.SerializerMethodField()
    flags = serializers.SerializerMethodField()

    class Meta:
        model = Task
        fields = (
            "id",
            "task_id",
            "version",
            "state",
            "parent",
            "oracle",
            "oracle_episode",
            "flags",
        )

    def get_oracle(self, task: Task) -> str | None:
        """`passed`, `failed` or its episode's state. Null if it was never replayed."""
        replay = self.context["replays"].get(task.pk)
        return replay.label if replay else None

    def get_oracle_episode(self, task: Task) -> str | None:
        replay = self.context["replays"].get(task.pk)
        return str(replay.episode.pk) if replay else None

    def get_flags(self, task: Task) -> list[str]:
        """Of `easy`, `hard` and `disputed`."""
        return [flag for flag, tasks in self.context["flagged"].items() if task.pk in tasks]


class StateSerializer(serializers.Serializer[Any]):
    state = serializers.ChoiceField(Task.State.choices)
    confirm = serializers.BooleanField(
        default=False, help_text="The text that `problems/` lists as outdated still holds."
    )


class TaskProblemsSerializer(serializers.Serializer[Any]):
    errors = serializers.ListField(child=serializers.CharField())  # type: ignore[assignment]
    warnings = serializers.ListField(child=serializers.CharField())
    outdated = DataclassSerializer[OutdatedText](dataclass=OutdatedText, many=True)


class DiffQuery(serializers.Serializer[Any]):
    against = serializers.IntegerField(min_value=1, max_value=2**53)


class CuratedTaskViewSet(viewsets.ReadOnlyModelViewSet[Task]):
    """Every task version, drafts included. The files themselves are under `tasks/`."""

    queryset = curated_tasks()
    serializer_class = CuratedTaskSerializer
    permission_classes = [IsCurator]

    def get_serializer(self, *args: Any, **kwargs: Any) -> serializers.BaseSerializer[Task]:
        tasks = [] if not args else args[0] if kwargs.get("many") else [args[0]]
        context = {"replays": latest_replays(tasks), "flagged": flagged_tasks() if tasks else {}}
        kwargs["context"] = context
        return CuratedTaskSerializer(*args, **kwargs)

    @extend_schema(request=DraftSerializer, responses={201: CuratedTaskSerializer})
    def create(self, request: Request) -> Response:
        """Draft a task or its next version, and queue its oracle's replay if it is valid."""
        fields = validated(DraftSerializer, request.data)
        opening = fields["parent"].opening if "parent" in fields else None
        pack = parse_taskpack(fields.pop("taskpack").encode(), source="taskpack", opening=opening)
        criteria = [CriterionDraft(**row) for row in fields.pop("criteria", ())]
        rubric = fields.pop("rubric", "")
        draft = TaskEdit(pack=pack, criteria=criteria, **fields)
        if rubric:
            draft = with_rubric(draft, rubric.encode(), source="rubric")
        task = save_draft(cast(User, request.user), draft)
        return Response(self.get_serializer(task).data, status.HTTP_201_CREATED)

    @extend_schema(request=StateSerializer)
    @action(detail=True, methods=["post"])
    def state(self, request: Request, pk: str) -> Response:
        """Approve or retire the task."""
        task, fields = self.get_object(), validated(StateSerializer, request.data)
        state = Task.State(fields["state"])
        change_state(cast(User, request.user), task, state, confirm=fields["confirm"])
        return Response(self.get_serializer(task).data)

    @extend_schema(responses=TaskProblemsSerializer)
    @action(detail=True)
    def problems(self, request: Request, pk: str) -> Response:
        """What `egoboard tasks validate` says, and the text that the pack has left behind."""
        task = self.get_object()
        found = {**vars(problems_of(task)), "outdated": outdated_texts(task)}
        return Response(TaskProblemsSerializer(found).data)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def replay(self, request: Request, pk: str) -> Response:
        """Have a worker replay the oracle."""
        replay_oracles(cast(User, request.user), [task := self.get_object()])
        return Response(self.get_serializer(task).data)

    @extend_schema(parameters=[DiffQuery], responses=dict[str, str])
    @action(detail=True)
    def diff(self, request: Request, pk: str) -> Response:
        """A unified diff from another version, for each part that differs."""
        old = get_object_or_404(Task, pk=validated_query(DiffQuery, request)["against"])
        parts = differences(old, self.get_object()).items()
        return Response({part: "\n".join(line.text for line in lines) for part, lines in parts})


class PublishSerializer(serializers.Serializer[Any]):
    title = serializers.CharField(max_length=100)
    tasks = serializers.ListField(
        child=serializers.PrimaryKeyRelatedField(queryset=Task.objects.filter(HAS_TASKPACKS)),
        min_length=1,
        max_length=5000,
    )
    hidden = serializers.BooleanField(default=False)


class SuiteViewSet(mixins.ListModelMixin, viewsets.GenericViewSet[Suite]):
    """Published suites, hidden ones included."""

    queryset = Suite.objects.none()
    serializer_class = SuiteSerializer
    permission_classes = [IsCurator]

    def get_queryset(self) -> QuerySet[Suite]:
        return visible_suites(self.request.user).order_by("pk")

    @extend_schema(request=PublishSerializer, responses={201: SuiteSerializer})
    def create(self, request: Request) -> Response:
        """Publish approved tasks whose oracles pass, with a built-in board."""
        suite = publish_suite(
            cast(User, request.user), **validated(PublishSerializer, request.data)
        )
        return Response(SuiteSerializer(suite).data, status.HTTP_201_CREATED)


class BoardChangesSerializer(serializers.ModelSerializer[Board]):
    class Meta:
        model = Board
        fields = CHANGEABLE


class NewBoardSerializer(serializers.ModelSerializer[Board]):
    suite = serializers.PrimaryKeyRelatedField(queryset=Suite.objects.filter(version__gt=0))
    human_policy = serializers.ChoiceField([HumanPolicy.LITERAL, HumanPolicy.MODEL], required=False)

    class Meta:
        model = Board
        fields = NewBoardForm.Meta.fields


class HumanKeySerializer(serializers.Serializer[Any]):
    """What is left out stays as it is."""

    key = serializers.CharField(max_length=4000, required=False, allow_blank=True, write_only=True)
    submitter_pays = serializers.BooleanField(required=False)
    has_key = serializers.BooleanField(read_only=True)


class AdmissionSerializer(serializers.Serializer[Any]):
    username = serializers.CharField(max_length=150)
    admitted = serializers.BooleanField(default=True)


class CuratedBoardViewSet(viewsets.GenericViewSet[Board]):
    queryset = curated_boards()
    permission_classes = [IsCurator]
    lookup_field = "slug"
    lookup_value_regex = r"[-\w]+"

    @extend_schema(request=NewBoardSerializer, responses={201: BoardSerializer})
    def create(self, request: Request) -> Response:
        """Open a board. One with a model Human needs an admin."""
        fields = checked_board(validated(NewBoardSerializer, request.data))
        board = open_board(cast(User, request.user), **fields)
        return Response(BoardSerializer(board).data, status.HTTP_201_CREATED)

    @extend_schema(request=BoardChangesSerializer, responses=BoardSerializer)
    def partial_update(self, request: Request, slug: str) -> Response:
        """Change what is not a standard setting."""
        changes = validated(BoardChangesSerializer, request.data, partial=True)
        change_board(cast(User, request.user), self.get_object(), changes)
        return Response(BoardSerializer(self.get_object()).data)

    @extend_schema(request=None, responses={204: None})
    @action(detail=True, methods=["post"])
    def baselines(self, request: Request, slug: str) -> Response:
        """Queue the baselines of the board's track."""
        start_baselines(cast(User, request.user), self.get_object())
        return Response(status=status.HTTP_204_NO_CONTENT)

    @extend_schema(request=AdmissionSerializer, responses={204: None})
    @action(detail=True, methods=["post"], permission_classes=[IsAdmin])
    def admissions(self, request: Request, slug: str) -> Response:
        """Let one person submit to a hidden board, or stop them. For admins."""
        fields = validated(AdmissionSerializer, request.data)
        set_admitted(cast(User, request.user), self.get_object(), **fields)
        return Response(status=status.HTTP_204_NO_CONTENT)

    @extend_schema(request=HumanKeySerializer, responses=HumanKeySerializer)
    @action(detail=True, methods=["post"], url_path="human-key", permission_classes=[IsAdmin])
    def human_key(self, request: Request, slug: str) -> Response:
        """Store the operator's key for the Human, say who pays, and end any pause. For admins."""
        board, fields = self.get_object(), validated(HumanKeySerializer, request.data)
        key = clean_key(fields.get("key", ""), field="key")
        submitter_pays = fields.get("submitter_pays", board.submitter_pays_human)
        set_human_key(cast(User, request.user), board, key, submitter_pays=submitter_pays)
        stored = {"submitter_pays": submitter_pays, "has_key": bool(board.human_key_encrypted)}
        return Response(HumanKeySerializer(stored).data)
