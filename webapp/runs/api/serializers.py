"""Runs and episodes as JSON."""

from dataclasses import asdict
from functools import cached_property
from typing import Any

from drf_spectacular.utils import extend_schema_field
from pydantic import BaseModel, Field
from rest_framework import serializers
from rest_framework_dataclasses.serializers import DataclassSerializer

from egobench.assistant.diagnosis import Diagnosis
from sim_worker.messages import STEP_KINDS
from webapp.accounts.access import has_role
from webapp.accounts.models import Role
from webapp.catalog.models import Provider
from webapp.catalog.selectors import open_boards
from webapp.runs.access import can_manage
from webapp.runs.models import Attempt, Episode, Job, Run
from webapp.runs.profile import Profile
from webapp.runs.recording import VideoUrls, video_urls
from webapp.runs.scores import EpisodeScore, Measure, score_of, summary_for
from webapp.runs.selectors import Estimate, Outlook
from webapp.runs.services.control import HIGHEST_PRIORITY
from webapp.runs.services.videos import Filming, filming_of
from webapp.runs.summary import RunSummary


class SummarySerializer(DataclassSerializer[RunSummary]):
    mean_latency_s = serializers.FloatField(allow_null=True)

    class Meta:
        dataclass = RunSummary
        exclude = ("format",)


class RunSerializer(serializers.ModelSerializer[Run]):
    url = serializers.SerializerMethodField()
    board = serializers.CharField(source="board.slug")
    track = serializers.CharField(source="board.track_name")
    owner = serializers.CharField(source="owner.username", allow_null=True)
    problem = serializers.SerializerMethodField()
    warnings = serializers.SerializerMethodField()
    review_priority = serializers.SerializerMethodField()
    is_trial = serializers.BooleanField()
    is_baseline = serializers.BooleanField()
    is_relayed = serializers.BooleanField(help_text="Its owner's relay answers for its model.")
    departures = serializers.ListField(child=serializers.CharField())
    human = serializers.CharField(source="human_name")
    summary = serializers.SerializerMethodField()
    has_own_draw = serializers.BooleanField(
        source="draw_seed", help_text="Its tasks were drawn for it alone."
    )

    class Meta:
        model = Run
        fields = (
            *("id", "url", "board", "owner", "name", "state", "problem", "source", "is_public"),
            *("is_trial", "is_baseline", "departures", "provider", "model", "max_tokens"),
            *("reasoning_effort", "send_temperature", "timeout_s", "human", "seed", "max_ticks"),
            *("frame_cap", "memory", "wants_review", "created_at", "ended_at", "summary"),
            *("trained_on_scenarios", "halt_on_patience"),
            *("concurrency", "warnings", "review_priority", "protocol", "has_own_draw"),
            *("is_relayed", "track", "rollouts", "finds_concurrency"),
        )

    def get_url(self, run: Run) -> str:
        return str(self.context["request"].build_absolute_uri(run.get_absolute_url()))

    @extend_schema_field(SummarySerializer)
    def get_summary(self, run: Run) -> object:
        return self._summaries.to_representation(summary_for(self.context["request"].user, run))

    @cached_property
    def _summaries(self) -> SummarySerializer:
        """One for a whole list, since building its fields costs more than filling them."""
        return SummarySerializer()

    def get_problem(self, run: Run) -> str:
        """Why it was rejected or paused. Empty to all but its owner."""
        return run.problem if can_manage(self.context["request"].user, run) else ""

    def get_warnings(self, run: Run) -> list[str]:
        """From the endpoint check. Empty to all but its owner."""
        return list(run.warnings) if can_manage(self.context["request"].user, run) else []

    def get_review_priority(self, run: Run) -> int | None:
        """Null to all but admins."""
        return run.review_priority if has_role(self.context["request"].user, Role.ADMIN) else None


class OutlookSerializer(DataclassSerializer[Outlook]):
    class Meta:
        dataclass = Outlook


class ProfileSerializer(DataclassSerializer[Profile]):
    class Meta:
        dataclass = Profile


class ScoreQuery(serializers.Serializer[Any]):
    score = serializers.ChoiceField(Measure.choices, default=Measure.RUBRIC.value)


class KeysSerializer(serializers.Serializer[Any]):
    api_key = serializers.CharField(max_length=4000, required=False, allow_blank=True)
    human_api_key = serializers.CharField(max_length=4000, required=False, allow_blank=True)


class SubmissionSerializer(KeysSerializer, serializers.ModelSerializer[Run]):
    """Giving tasks, a seed, a cap, memory or a Human makes the run a trial."""

    board = serializers.SlugRelatedField(
        slug_field="slug",
        queryset=open_boards(),
        error_messages={
            "does_not_exist": "No board called {value} takes submissions. "
            "`egoboard leaderboard` lists the boards."
        },
    )
    tasks = serializers.ListField(child=serializers.CharField(), max_length=5000, required=False)
    human_provider = serializers.ChoiceField(Provider.choices, required=False)
    review_trial = serializers.BooleanField(required=False)
    relay = serializers.BooleanField(
        required=False, help_text="In place of a URL and a key. The run waits for its relay."
    )

    class Meta:
        model = Run
        fields = (
            *("board", "model", "name", "provider", "base_url", "api_key", "max_tokens"),
            *("reasoning_effort", "send_temperature", "timeout_s", "concurrency", "is_public"),
            *("tasks", "seed", "max_ticks", "frame_cap", "memory", "review_trial", "relay"),
            "rollouts",
            *("trained_on_scenarios", "halt_on_patience"),
            *("human_provider", "human_base_url", "human_model", "human_api_key"),
        )
        extra_kwargs = {
            "model": {"required": True, "allow_blank": False},
            "concurrency": {"help_text": "Calls at once. Leave it out to have it found."},
            "seed": {"required": False},
            "frame_cap": {"required": False},
        }


class EstimateSerializer(DataclassSerializer[Estimate]):
    quota_left = serializers.IntegerField(
        allow_null=True, help_text="Your episodes on this board this week. Null means no limit."
    )

    class Meta:
        dataclass = Estimate


class PrioritySerializer(serializers.Serializer[Any]):
    priority = serializers.IntegerField(min_value=-HIGHEST_PRIORITY, max_value=HIGHEST_PRIORITY)


class NameSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=200)


class DeclarationSerializer(serializers.Serializer[Any]):
    trained_on_scenarios = serializers.BooleanField()


class EpisodeDiagnosis(BaseModel):
    diagnosis: Diagnosis | None
    why_not: str = Field(description="Why there is none for you to see.")


class ShareSerializer(serializers.Serializer[Any]):
    username = serializers.CharField(max_length=150)


class ShareLinkSerializer(serializers.Serializer[Any]):
    url = serializers.URLField()


class EpisodeScoreSerializer(DataclassSerializer[EpisodeScore]):
    class Meta:
        dataclass = EpisodeScore


class FilmingSerializer(DataclassSerializer[Filming]):
    class Meta:
        dataclass = Filming


class AttemptSerializer(serializers.ModelSerializer[Attempt]):
    class Meta:
        model = Attempt
        fields = ("number", "state", "fault", "started_at", "ended_at")


class EpisodeSerializer(serializers.ModelSerializer[Episode]):
    url = serializers.SerializerMethodField()
    task_id = serializers.CharField(source="task.name")
    slot = serializers.IntegerField(
        source="task.public_id", help_text="The suite's own task of this scenario and level."
    )
    protocol = serializers.IntegerField(source="run.protocol")
    category = serializers.CharField(source="task.category")
    state = serializers.ChoiceField(Job.State.choices)
    native = serializers.SerializerMethodField()
    rubric = serializers.SerializerMethodField()
    criteria_values = serializers.DictField()
    video_url = serializers.SerializerMethodField()
    filming = serializers.SerializerMethodField()
    captions_url = serializers.SerializerMethodField()
    attempts = AttemptSerializer(source="job.attempts", many=True)

    class Meta:
        model = Episode
        fields = (
            *("id", "url", "run", "task", "task_id", "category", "state", "finished_at"),
            *("native", "rubric", "awaits_review", "criteria_values", "first_error", "actions"),
            *("video_url", "filming", "captions_url", "attempts", "slot", "protocol"),
            *("empty_replies", "questions"),
        )

    def get_url(self, episode: Episode) -> str:
        return self._absolute(episode.get_absolute_url())

    @extend_schema_field(EpisodeScoreSerializer(allow_null=True))
    def get_native(self, episode: Episode) -> object:
        """While an episode of its category awaits a blind review, null to all but its owner."""
        return self._score(episode, Measure.NATIVE)

    @extend_schema_field(EpisodeScoreSerializer(allow_null=True))
    def get_rubric(self, episode: Episode) -> object:
        return self._score(episode, Measure.RUBRIC)

    @extend_schema_field(FilmingSerializer(allow_null=True))
    def get_filming(self, episode: Episode) -> object:
        """Set until there is a `video_url`. Asking for this one episode puts it first in line."""
        filming = filming_of(episode.attempt)
        return asdict(filming) if filming else None

    def get_video_url(self, episode: Episode) -> str | None:
        """Needs no token for six hours, unless you lose access to the episode before."""
        urls = self._video_urls(episode)
        return self._absolute(urls.video) if urls else None

    def get_captions_url(self, episode: Episode) -> str | None:
        urls = self._video_urls(episode)
        return self._absolute(urls.captions) if urls else None

    def _video_urls(self, episode: Episode) -> VideoUrls | None:
        # A public episode's URL gets passed around, and must not outlive its run's withdrawal.
        is_public = episode.run.is_public and not episode.run.board.suite.hidden
        return video_urls(episode.attempt, None if is_public else self.context["request"].user)

    def _score(self, episode: Episode, measure: Measure) -> object:
        score = score_of(episode, measure, self.context["request"].user)
        return EpisodeScoreSerializer(score).data if score else None

    def _absolute(self, url: str) -> str:
        return str(self.context["request"].build_absolute_uri(url))


class StepSerializer(serializers.Serializer[Any]):
    step = serializers.IntegerField(source="event.step")
    tick = serializers.IntegerField(source="event.tick", allow_null=True)
    kind = serializers.ChoiceField(list(STEP_KINDS), source="event.kind")
    text = serializers.CharField(source="event.text", allow_blank=True)
    mode = serializers.ChoiceField(
        ["speech", "silence", "done"], source="event.mode", required=False
    )
    command = serializers.CharField(source="event.command", required=False)
    ok = serializers.BooleanField(source="event.ok", required=False)
    plans = serializers.ListField(
        child=serializers.CharField(), source="event.plans", required=False
    )
    chosen = serializers.IntegerField(source="event.chosen", required=False)
    controllability = serializers.FloatField(source="event.controllability", required=False)
    start_s = serializers.FloatField(allow_null=True)
    end_s = serializers.FloatField(allow_null=True)
