import json
import re
from functools import cached_property
from typing import Any

from django.core.files.storage import default_storage
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse
from django.utils import timezone

from egobench.tracks import DEFAULT_TRACK, TRACKS, Track
from rubric import TaskRubric
from taskpacks import TaskPack, parse_taskpack
from webapp.accounts.models import User


class Engine(models.TextChoices):
    BUILTIN = "builtin", "Built-in"
    ISAAC = "isaac", "Isaac Sim"


class Provider(models.TextChoices):
    OPENAI_COMPATIBLE = "openai-compatible", "OpenAI-compatible"
    OPENAI = "openai", "OpenAI"
    ANTHROPIC = "anthropic", "Anthropic"
    GEMINI = "gemini", "Gemini"
    HTTP_JSON = "http-json", "http-json"


class HumanPolicy(models.TextChoices):
    LITERAL = "literal", "literal Human"
    SCRIPTED = "scripted", "scripted Human"
    MODEL = "model", "model Human"


class Answers(models.TextChoices):
    """Whether a board's answers can be looked up."""

    DRAWN = "drawn"
    HIDDEN = "hidden"
    PUBLIC = "public"


ISAAC_PROTOCOL = 1
"""InteractiveWorld plays those episodes, and its pins fix how, whatever Egoboard's version."""

TASK_FILES = ("pack_text", "opening_text", "rubric_text")
"""Large fields, which lists leave unread."""


def level_of(name: str, scenario: str) -> int | None:
    """A generated task's, from 1. Its id holds it, so that a list need not read its pack."""
    found = re.fullmatch(r"(\d)[0-9a-f]{5}", name.partition(f"-{scenario}-")[2])
    return int(found[1]) if found and scenario else None


class OnTrack(models.Model):
    track_name = models.CharField(max_length=40, default=DEFAULT_TRACK, editable=False)

    class Meta:
        abstract = True

    @property
    def track(self) -> Track:
        return TRACKS[self.track_name]


class Task(OnTrack):
    """One version of a task: its TaskPack and its criteria. An edit makes a new version."""

    class State(models.TextChoices):
        DRAFT = "draft"
        APPROVED = "approved"
        RETIRED = "retired"

    name = models.CharField(max_length=200, db_index=True)
    """The TaskPack's `task_id`, which its versions share."""
    version = models.PositiveIntegerField()
    state = models.CharField(max_length=10, choices=State, default=State.DRAFT)
    parent = models.ForeignKey("self", models.PROTECT, null=True, related_name="derived")
    slot = models.ForeignKey("self", models.PROTECT, null=True, related_name="draws")
    """Of a drawn task, the suite's public task of the same scenario and level."""
    author = models.ForeignKey(User, models.PROTECT, null=True)
    created_at = models.DateTimeField(auto_now_add=True)

    # Files are kept as text: JSONB would rewrite their numbers, and so their hashes.
    pack_sha256 = models.CharField(max_length=71)
    pack_text = models.TextField(blank=True)
    """Empty where a partial release only pins the pack: reviewable, but not playable."""
    opening_text = models.TextField(blank=True)
    rubric_text = models.TextField()
    labels = models.JSONField(default=dict)
    """The stored object of each label image, by its path under `assets/labels/`."""
    frozen = models.BooleanField(default=False)
    """One of InteractiveWorld's own tasks."""

    # Read from those files, for lists and charts.
    category = models.CharField(max_length=40)
    family = models.CharField(max_length=20)
    summary = models.TextField()
    criteria_count = models.PositiveIntegerField()
    scenario = models.CharField(max_length=200, blank=True)
    capability = models.CharField(max_length=200, blank=True)
    oracle_steps = models.PositiveIntegerField(null=True)
    tick_budget = models.PositiveIntegerField(null=True)
    playable = models.BooleanField(default=False)
    unfair_reasons = models.JSONField(default=list)
    """Why the built-in engine can't show all that the task needs."""
    thumbnail = models.CharField(max_length=300, blank=True)
    """The stored picture of its room, once one has been drawn."""

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["name", "version"], name="one_row_per_task_version")
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("gallery:task", args=[self.pk])

    @cached_property
    def rubric(self) -> TaskRubric:
        return TaskRubric.from_json(json.loads(self.rubric_text))

    @cached_property
    def pack(self) -> TaskPack | None:
        if not (self.playable and self.track.plays_taskpacks):
            return None
        return parse_taskpack(
            self.pack_text.encode(), source=self.name, opening=self.opening, limited=False
        )

    @property
    def public_id(self) -> int:
        """The id of the suite's task in this one's slot. Runs pair by it."""
        return self.slot_id or self.pk

    @property
    def public_name(self) -> str:
        """What reviewers call it. A drawn task's own name would lead them to its one run."""
        return (self.slot or self).name

    @property
    def cluster(self) -> str:
        """Tasks of one scenario are alike, so statistics count them together."""
        return self.scenario or self.name

    @property
    def place(self) -> str:
        """Of a seeded task, its room and level."""
        return self.summary.partition(": ")[2]

    def scenario_title(self) -> str:
        return self.scenario.replace("-", " ").capitalize() or self.name

    @property
    def level(self) -> int | None:
        return level_of(self.name, self.scenario)

    @property
    def thumbnail_url(self) -> str:
        return default_storage.url(self.thumbnail)

    @property
    def opening(self) -> dict[str, Any] | None:
        return json.loads(self.opening_text) if self.opening_text else None


class Suite(OnTrack):
    """A published set of tasks. It never changes."""

    name = models.SlugField(max_length=60)
    version = models.PositiveIntegerField()
    title = models.CharField(max_length=100)
    digest = models.CharField(max_length=71, unique=True)
    rubric_sha256 = models.CharField(max_length=71, blank=True)
    """Of an imported suite's rubric file."""
    tasks: "models.ManyToManyField[Task, SuiteTask]" = models.ManyToManyField(
        Task, through="SuiteTask", related_name="suites"
    )
    hidden = models.BooleanField(default=False)
    """Only curators see its tasks, and only they and reviewers its episodes."""
    is_release = models.BooleanField(default=False)
    """InteractiveBench itself."""
    generator = models.CharField(max_length=60, blank=True)
    """The generated suite whose public draw this is, if each standard run gets its own."""
    missing = models.JSONField(default=list)
    """What a partial import lacked. Importing the rest fills it in."""
    publisher = models.ForeignKey(User, models.PROTECT, null=True)
    published_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["name", "version"], name="one_row_per_suite_version")
        ]

    def __str__(self) -> str:
        return self.title if self.version <= 1 else f"{self.title} v{self.version}"

    def get_absolute_url(self) -> str:
        return f"{reverse('gallery:tasks')}?suite={self.pk}"


class SuiteTask(models.Model):
    suite = models.ForeignKey(Suite, models.CASCADE)
    task = models.ForeignKey(Task, models.PROTECT)
    position = models.PositiveIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["suite", "task"], name="task_once_a_suite")]

    def __str__(self) -> str:
        return f"{self.task} in {self.suite}"


class Board(OnTrack):
    """A suite, an engine, a Human and the standard settings. Runs rank only within a board."""

    class ReviewPolicy(models.TextChoices):
        SINGLE = "single", "One reviewer, with the machine as second reader"
        DOUBLE = "double", "Two reviewers, and a third for differences"

    slug = models.SlugField(max_length=80, unique=True)
    title = models.CharField(max_length=120)
    description = models.TextField(blank=True)
    suite = models.ForeignKey(Suite, models.PROTECT, related_name="boards")
    engine = models.CharField(max_length=10, choices=Engine, default=Engine.BUILTIN)
    is_ranked = models.BooleanField(default=True)
    is_listed = models.BooleanField(default=True)
    """False for the board on which curators replay drafts."""
    is_open = models.BooleanField("takes submissions", default=True)
    created_at = models.DateTimeField(auto_now_add=True)

    human_policy = models.CharField(
        "Human", max_length=10, choices=HumanPolicy, default=HumanPolicy.LITERAL
    )
    human_provider = models.CharField(max_length=20, choices=Provider, blank=True)
    human_base_url = models.CharField("Human's URL", max_length=500, blank=True)
    human_model = models.CharField(max_length=200, blank=True)
    human_key_encrypted = models.TextField(blank=True)
    submitter_pays_human = models.BooleanField("the submitter brings the key", default=False)
    paused_until = models.DateTimeField(null=True)
    """While the Human's endpoint is down, one episode tries it again at this time."""
    pause_reason = models.TextField(blank=True)

    seed = models.PositiveIntegerField(default=0)
    frame_cap = models.PositiveSmallIntegerField(
        default=32, validators=[MinValueValidator(1), MaxValueValidator(32)]
    )
    frame_max_side = models.PositiveSmallIntegerField(default=512)

    review_policy = models.CharField(
        max_length=10, choices=ReviewPolicy, default=ReviewPolicy.SINGLE
    )
    allow_self_review = models.BooleanField(default=False)
    weekly_quota = models.PositiveIntegerField(default=1200)
    """Episodes per submitter in any seven days."""
    admitted = models.ManyToManyField(User, related_name="+")
    """Those whom an admin lets submit, if the suite is hidden."""

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("leaderboard:board", args=[self.slug])

    @property
    def is_official(self) -> bool:
        """Its scores compare with the paper's."""
        return self.suite.is_release and self.engine == Engine.ISAAC

    @property
    def protocol(self) -> int:
        """The version that new runs play, and that the board ranks."""
        return ISAAC_PROTOCOL if self.engine == Engine.ISAAC else self.track.protocol

    @property
    def answers(self) -> Answers:
        if self.suite.hidden:
            return Answers.HIDDEN
        is_drawn = self.suite.generator and self.engine == Engine.BUILTIN
        return Answers.DRAWN if is_drawn else Answers.PUBLIC

    def admits(self, user: User) -> bool:
        return not self.suite.hidden or user.is_admin or self.admitted.filter(pk=user.pk).exists()

    @property
    def is_paused(self) -> bool:
        return self.paused_until is not None and self.paused_until > timezone.now()

    @property
    def lacks_human_key(self) -> bool:
        """Its Human is on a vendor's API, and nobody pays for it yet."""
        keyless = not (self.human_key_encrypted or self.submitter_pays_human)
        return self.human_policy == HumanPolicy.MODEL and keyless and not self.human_base_url

    @property
    def human_name(self) -> str:
        return self.human_model or self.track.builtin_partner or self.get_human_policy_display()
