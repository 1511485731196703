from functools import cached_property
from typing import Any
from uuid import uuid4

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse
from django.utils import timezone
from pydantic import TypeAdapter

from egobench.tracks import TRACKS, Track
from egobench.world_model.tasks import MOST_ROLLOUTS
from webapp.accounts.models import User
from webapp.catalog.models import Board, HumanPolicy, Provider
from webapp.runs.disclosure import Disclosure
from webapp.runs.summary import RunSummary

_SUMMARY, _DISCLOSURE = TypeAdapter(RunSummary), TypeAdapter(Disclosure)
PROVIDERS = [*Provider.choices, *((t.provider, t.subject) for t in TRACKS.values() if t.provider)]

PERSON = "person"
"""As a run's Human. No board has one."""
GAMES = models.Q(assistant_seat=PERSON) | models.Q(human_policy=PERSON)
"""The runs in which a person plays a seat."""


def _between(low: int, high: int) -> list[MinValueValidator | MaxValueValidator]:
    return [MinValueValidator(low), MaxValueValidator(high)]


class Run(models.Model):
    """One model on one board."""

    class State(models.TextChoices):
        CHECKING = "checking"
        REJECTED = "rejected"
        RUNNING = "running"
        PAUSED = "paused"
        FINISHED = "finished"
        CANCELLED = "cancelled"

    class Control(models.TextChoices):
        MODEL = "model"
        SILENT = "silent", "silent"
        ORACLE_VERBAL = "oracle-verbal", "oracle-verbal"
        NONE = "none", "none"
        FROZEN = "frozen", "frozen"
        ENGINE = "engine", "engine"

    class Source(models.TextChoices):
        HOSTED = "hosted"
        SELF_REPORTED = "self-reported", "Self-reported"

    class Seat(models.TextChoices):
        """How the Assistant is reached."""

        ENDPOINT = "endpoint"
        RELAY = "relay"
        PERSON = "person"

    class Memory(models.TextChoices):
        NONE = "none"
        NOTES = "notes", "Running notes (Egoboard's method)"

    id = models.UUIDField(primary_key=True, default=uuid4)
    board = models.ForeignKey(Board, models.PROTECT, related_name="runs")
    owner = models.ForeignKey(User, models.PROTECT, null=True, related_name="runs")
    """None for baselines, and for what the operator imports at the command line."""
    name = models.CharField(max_length=200, blank=True)
    control = models.CharField(max_length=20, choices=Control, default=Control.MODEL)
    assistant_seat = models.CharField(max_length=10, choices=Seat, default=Seat.ENDPOINT)
    has_empty_seat = models.BooleanField(default=False)
    """Its relay is away or its player is idle, so it is paused."""
    source = models.CharField(max_length=20, choices=Source, default=Source.HOSTED)
    protocol = models.PositiveSmallIntegerField()
    """Its board's, when it was submitted. Scores of different protocols don't compare."""
    draw_seed = models.CharField(max_length=64, blank=True)
    """Secret. Its episodes play the tasks that this gives, and not the suite's public ones."""
    state = models.CharField(max_length=10, choices=State, default=State.CHECKING)
    problem = models.TextField(blank=True)
    """Why it was rejected or paused. It may quote the endpoint, so only the owner sees it."""
    warnings = models.JSONField(default=list)
    """From the endpoint check, for the owner."""
    created_at = models.DateTimeField(auto_now_add=True)
    ended_at = models.DateTimeField(null=True)
    deleted_at = models.DateTimeField(null=True)
    """Its row then stays for snapshots, quotas and counts, and nobody can open it."""

    is_public = models.BooleanField(default=False)
    shared_with = models.ManyToManyField(User, related_name="shared_runs")
    share_token = models.CharField(max_length=64, blank=True)

    # The submitter's choice, and shown.
    provider = models.CharField(
        max_length=20, choices=PROVIDERS, default=Provider.OPENAI_COMPATIBLE
    )
    base_url = models.CharField("URL", max_length=500, blank=True)
    model = models.CharField(max_length=200, blank=True)
    key_encrypted = models.TextField(blank=True)
    max_tokens = models.PositiveIntegerField(
        "token cap", null=True, blank=True, validators=_between(1, 1_000_000)
    )
    reasoning_effort = models.SlugField(max_length=20, blank=True)
    send_temperature = models.BooleanField(default=True)
    timeout_s = models.PositiveIntegerField("time-out", default=180, validators=_between(1, 1800))
    concurrency = models.PositiveSmallIntegerField(default=4, validators=_between(1, 64))
    """The most calls at once."""
    finds_concurrency = models.BooleanField(default=False)
    """Workers find how many the endpoint takes, up to `concurrency`."""
    trained_on_scenarios = models.BooleanField(default=False)
    """Its submitter says that the model was trained on tasks of Egoboard's scenarios."""
    token_parameter = models.CharField(max_length=30, default="max_tokens")
    findings = models.JSONField(default=dict, blank=True)
    """What the latest check learned about the endpoint: a `messages.Findings`."""

    # The board's standard settings, unless this is a trial.
    human_policy = models.CharField(
        max_length=10, choices=[*HumanPolicy.choices, (PERSON, "a person")]
    )
    human_provider = models.CharField(max_length=20, choices=Provider, blank=True)
    human_base_url = models.CharField(max_length=500, blank=True)
    human_model = models.CharField(max_length=200, blank=True)
    human_key_encrypted = models.TextField(blank=True)
    human_token_parameter = models.CharField(max_length=30, default="max_tokens")
    human_findings = models.JSONField(default=dict, blank=True)
    on_operators_human = models.BooleanField(default=False)
    """Its Human is the board's model, on the operator's key."""
    seed = models.PositiveIntegerField(validators=_between(0, 2**31 - 1))
    max_ticks = models.PositiveIntegerField(
        "tick cap", null=True, blank=True, validators=_between(1, 500)
    )
    frame_cap = models.PositiveSmallIntegerField(validators=_between(1, 32))
    memory = models.CharField(max_length=10, choices=Memory, default=Memory.NONE)
    rollouts = models.PositiveSmallIntegerField(
        null=True, blank=True, validators=_between(1, MOST_ROLLOUTS)
    )
    halt_on_patience = models.BooleanField(default=False)
    departures = models.JSONField(default=list)
    """Each change from the standard settings, in words. Any makes the run a trial."""

    wants_review = models.BooleanField(default=True)
    review_priority = models.SmallIntegerField(default=0)
    """Higher is reviewed sooner."""
    retries_used = models.PositiveSmallIntegerField(default=0)
    paused_at = models.DateTimeField(null=True)
    last_claimed_at = models.DateTimeField(null=True)
    swept_at = models.DateTimeField(default=timezone.now)
    """When the sweeper last saw it unfinished, to within a minute."""
    idle_since = models.DateTimeField(null=True)
    """When it last moved, put later by the time for which no sweeper was watching."""
    summary_data = models.JSONField(default=dict)
    recounted_at = models.DateTimeField(null=True)
    """It changes whenever a result of one of its episodes does."""
    blind_categories = models.JSONField(default=list)
    """Those in which an episode awaits its review, or will. All, while its totals are pooled."""
    disclosure_data = models.JSONField(default=dict)

    class Meta:
        ordering = ["-created_at"]
        indexes = [models.Index(fields=["board", "-created_at"])]

    def __str__(self) -> str:
        return self.name

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.protocol = self.protocol or self.board.protocol
        super().save(*args, **kwargs)

    def get_absolute_url(self) -> str:
        return reverse("runs:run", args=[self.pk])

    @cached_property
    def summary(self) -> RunSummary:
        return _SUMMARY.validate_python(self.summary_data)

    @cached_property
    def disclosure(self) -> Disclosure:
        return _DISCLOSURE.validate_python(self.disclosure_data)

    @property
    def track(self) -> Track:
        return self.board.track

    @property
    def baseline_description(self) -> str:
        return self.track.baselines.get(self.control, "")

    @property
    def is_trial(self) -> bool:
        return bool(self.departures)

    @property
    def is_outdated(self) -> bool:
        """Its board has moved on to a later protocol, so none of it can be played again."""
        return self.protocol != self.board.protocol

    @property
    def is_baseline(self) -> bool:
        return self.control != self.Control.MODEL

    @property
    def is_game(self) -> bool:
        """A person plays one of its seats."""
        return PERSON in (self.assistant_seat, self.human_policy)

    @property
    def is_relayed(self) -> bool:
        return self.assistant_seat == self.Seat.RELAY

    @property
    def calls_endpoint(self) -> bool:
        """Whether workers call its Assistant themselves."""
        return not self.is_baseline and self.assistant_seat == self.Seat.ENDPOINT

    @property
    def holds_keys(self) -> bool:
        """Whether its owner may have given it any."""
        return self.calls_endpoint or bool(self.human_model and not self.on_operators_human)

    @property
    def is_active(self) -> bool:
        return self.state in (self.State.CHECKING, self.State.RUNNING, self.State.PAUSED)

    @property
    def is_paused(self) -> bool:
        """By its own endpoint, or by its board's Human."""
        by_board = self.is_active and self.on_operators_human and self.board.is_paused
        return self.state == self.State.PAUSED or by_board

    @property
    def is_listed_in_public(self) -> bool:
        """A rejected run has no result, and may only show its owner's mistake."""
        return self.is_public and self.state != self.State.REJECTED

    @property
    def human_name(self) -> str:
        return self.human_model or self.track.builtin_partner or self.get_human_policy_display()
