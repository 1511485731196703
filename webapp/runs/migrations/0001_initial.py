import uuid

import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("catalog", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Job",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[("check", "Check"), ("episode", "Episode")],
                        default="episode",
                        max_length=10,
                    ),
                ),
                (
                    "engine",
                    models.CharField(
                        choices=[("builtin", "Built-in"), ("isaac", "Isaac Sim")], max_length=10
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("finished", "Finished"),
                            ("void", "Void"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="queued",
                        max_length=10,
                    ),
                ),
                ("due_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("lane", models.CharField(blank=True, max_length=64)),
                ("slot", models.PositiveSmallIntegerField(null=True)),
                ("attempts_before_retry", models.PositiveSmallIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Worker",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                (
                    "engine",
                    models.CharField(
                        choices=[("builtin", "Built-in"), ("isaac", "Isaac Sim")], max_length=10
                    ),
                ),
                ("gpu", models.CharField(blank=True, max_length=100)),
                ("last_seen_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Attempt",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("number", models.PositiveSmallIntegerField()),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("running", "Running"),
                            ("finished", "Finished"),
                            ("void", "Void"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="running",
                        max_length=10,
                    ),
                ),
                ("lease_fingerprint", models.CharField(blank=True, max_length=64)),
                ("lease_expires_at", models.DateTimeField(null=True)),
                ("started_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("ended_at", models.DateTimeField(null=True)),
                (
                    "fault",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("endpoint", "The endpoint's fault"),
                            ("human", "The Human's endpoint was down"),
                            ("platform", "The platform's fault"),
                        ],
                        max_length=10,
                    ),
                ),
                ("message", models.TextField(blank=True)),
                ("log", models.TextField(blank=True)),
                ("result_text", models.TextField(blank=True)),
                (
                    "job",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="attempts",
                        to="runs.job",
                    ),
                ),
                (
                    "worker",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="attempts",
                        to="runs.worker",
                    ),
                ),
            ],
            options={
                "ordering": ["number"],
            },
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("name", models.CharField(blank=True, max_length=200)),
                (
                    "control",
                    models.CharField(
                        choices=[
                            ("model", "Model"),
                            ("silent", "silent"),
                            ("oracle-verbal", "oracle-verbal"),
                        ],
                        default="model",
                        max_length=20,
                    ),
                ),
                (
                    "source",
                    models.CharField(
                        choices=[("hosted", "Hosted"), ("self-reported", "Self-reported")],
                        default="hosted",
                        max_length=20,
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("checking", "Checking"),
                            ("rejected", "Rejected"),
                            ("running", "Running"),
                            ("paused", "Paused"),
                            ("finished", "Finished"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="checking",
                        max_length=10,
                    ),
                ),
                ("problem", models.TextField(blank=True)),
                ("warnings", models.JSONField(default=list)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("ended_at", models.DateTimeField(null=True)),
                ("is_public", models.BooleanField(default=False)),
                ("share_token", models.CharField(blank=True, max_length=64)),
                (
                    "provider",
                    models.CharField(
                        choices=[
                            ("openai-compatible", "OpenAI-compatible"),
                            ("openai", "OpenAI"),
                            ("anthropic", "Anthropic"),
                            ("gemini", "Gemini"),
                            ("http-json", "http-json"),
                        ],
                        default="openai-compatible",
                        max_length=20,
                    ),
                ),
                ("base_url", models.CharField(blank=True, max_length=500, verbose_name="URL")),
                ("model", models.CharField(blank=True, max_length=200)),
                ("key_encrypted", models.TextField(blank=True)),
                (
                    "max_tokens",
                    models.PositiveIntegerField(
                        blank=True,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000000),
                        ],
                        verbose_name="token cap",
                    ),
                ),
                ("reasoning_effort", models.SlugField(blank=True, max_length=20)),
                ("send_temperature", models.BooleanField(default=True)),
                (
                    "timeout_s",
                    models.PositiveIntegerField(
                        default=180,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1800),
                        ],
                        verbose_name="time-out",
                    ),
                ),
                (
                    "concurrency",
                    models.PositiveSmallIntegerField(
                        default=4,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(64),
                        ],
                    ),
                ),
                ("token_parameter", models.CharField(default="max_tokens", max_length=30)),
                (
                    "human_policy",
                    models.CharField(
                        choices=[
                            ("literal", "literal Human"),
                            ("scripted", "scripted Human"),
                            ("model", "model Human"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "human_provider",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("openai-compatible", "OpenAI-compatible"),
                            ("openai", "OpenAI"),
                            ("anthropic", "Anthropic"),
                            ("gemini", "Gemini"),
                            ("http-json", "http-json"),
                        ],
                        max_length=20,
                    ),
                ),
                ("human_base_url", models.CharField(blank=True, max_length=500)),
                ("human_model", models.CharField(blank=True, max_length=200)),
                ("human_key_encrypted", models.TextField(blank=True)),
                ("human_token_parameter", models.CharField(default="max_tokens", max_length=30)),
                ("on_operators_human", models.BooleanField(default=False)),
                (
                    "seed",
                    models.PositiveIntegerField(
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(2147483647),
                        ]
                    ),
                ),
                (
                    "max_ticks",
                    models.PositiveIntegerField(
                        blank=True,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(500),
                        ],
                        verbose_name="tick cap",
                    ),
                ),
                (
                    "frame_cap",
                    models.PositiveSmallIntegerField(
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(32),
                        ]
                    ),
                ),
                (
                    "memory",
                    models.CharField(
                        choices=[("none", "None"), ("notes", "Running notes (Egoboard's method)")],
                        default="none",
                        max_length=10,
                    ),
                ),
                ("departures", models.JSONField(default=list)),
                ("wants_review", models.BooleanField(default=True)),
                ("review_priority", models.SmallIntegerField(default=0)),
                ("retries_used", models.PositiveSmallIntegerField(default=0)),
                ("paused_at", models.DateTimeField(null=True)),
                ("last_claimed_at", models.DateTimeField(null=True)),
                ("summary_data", models.JSONField(default=dict)),
                (
                    "board",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="runs",
                        to="catalog.board",
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="runs",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "shared_with",
                    models.ManyToManyField(related_name="shared_runs", to=settings.AUTH_USER_MODEL),
                ),
            ],
            options={
                "ordering": ["-created_at"],
            },
        ),
        migrations.AddField(
            model_name="job",
            name="run",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="jobs", to="runs.run"
            ),
        ),
        migrations.CreateModel(
            name="Episode",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("finished_at", models.DateTimeField(null=True)),
                ("native_pass", models.BooleanField(null=True)),
                ("native_completion", models.FloatField(null=True)),
                ("awaits_review", models.BooleanField(db_index=True, default=False)),
                ("rubric_pass", models.BooleanField(null=True)),
                ("rubric_completion", models.FloatField(null=True)),
                ("criteria_values", models.JSONField(default=dict)),
                (
                    "review_basis",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("single", "single review"),
                            ("double", "double review"),
                            ("imported", "imported verdicts"),
                        ],
                        max_length=10,
                    ),
                ),
                ("self_reviewed", models.BooleanField(default=False)),
                ("disputed", models.BooleanField(default=False)),
                (
                    "first_error",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("visual-grounding", "Visual grounding"),
                            ("state-tracking", "State tracking"),
                            ("reasoning", "Reasoning"),
                            ("planning", "Planning"),
                            ("executable-instruction", "Executable instruction"),
                            ("timing", "Timing"),
                        ],
                        max_length=30,
                    ),
                ),
                ("first_error_step", models.PositiveIntegerField(null=True)),
                ("actions", models.PositiveIntegerField(default=0)),
                ("calls", models.PositiveIntegerField(default=0)),
                ("truncated_replies", models.PositiveIntegerField(default=0)),
                ("input_tokens", models.PositiveBigIntegerField(default=0)),
                ("output_tokens", models.PositiveBigIntegerField(default=0)),
                ("latency_s", models.FloatField(default=0)),
                ("duration_s", models.FloatField(default=0)),
                (
                    "attempt",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="counted_for",
                        to="runs.attempt",
                    ),
                ),
                (
                    "task",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="episodes",
                        to="catalog.task",
                    ),
                ),
                (
                    "job",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="episode",
                        to="runs.job",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="episodes",
                        to="runs.run",
                    ),
                ),
            ],
            options={
                "ordering": ["job_id"],
            },
        ),
        migrations.CreateModel(
            name="StoredEvent",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("kind", models.CharField(max_length=20)),
                ("text", models.TextField()),
                (
                    "attempt",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="events",
                        to="runs.attempt",
                    ),
                ),
            ],
            options={
                "ordering": ["number"],
            },
        ),
        migrations.CreateModel(
            name="WorkerToken",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=80)),
                ("fingerprint", models.CharField(max_length=64, unique=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("revoked_at", models.DateTimeField(blank=True, null=True)),
                ("all_boards", models.BooleanField(default=False)),
                ("is_own", models.BooleanField(default=False)),
                ("boards", models.ManyToManyField(blank=True, to="catalog.board")),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.AddField(
            model_name="worker",
            name="token",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="workers",
                to="runs.workertoken",
            ),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(fields=["board", "-created_at"], name="runs_run_board_i_3d2c7b_idx"),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(
                fields=["state", "engine", "due_at"], name="runs_job_state_773060_idx"
            ),
        ),
        migrations.AddConstraint(
            model_name="job",
            constraint=models.UniqueConstraint(
                condition=models.Q(("state", "running")),
                fields=("lane", "slot"),
                name="one_job_per_slot",
            ),
        ),
        migrations.AddConstraint(
            model_name="episode",
            constraint=models.UniqueConstraint(fields=("run", "task"), name="task_once_a_run"),
        ),
        migrations.AddConstraint(
            model_name="episode",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("attempt__isnull", False),
                    models.Q(
                        ("awaits_review", False),
                        ("native_pass__isnull", True),
                        ("rubric_pass__isnull", True),
                    ),
                    _connector="OR",
                ),
                name="only_a_valid_attempt_is_scored",
            ),
        ),
        migrations.AddConstraint(
            model_name="storedevent",
            constraint=models.UniqueConstraint(
                fields=("attempt", "number"), name="events_count_up"
            ),
        ),
        migrations.AddIndex(
            model_name="attempt",
            index=models.Index(
                fields=["state", "lease_expires_at"], name="runs_attemp_state_ba2470_idx"
            ),
        ),
        migrations.AddConstraint(
            model_name="attempt",
            constraint=models.UniqueConstraint(fields=("job", "number"), name="attempts_count_up"),
        ),
        migrations.AddConstraint(
            model_name="attempt",
            constraint=models.UniqueConstraint(
                condition=models.Q(("state__in", ["running", "finished"])),
                fields=("job",),
                name="one_attempt_runs_or_counts",
            ),
        ),
        migrations.AddConstraint(
            model_name="worker",
            constraint=models.UniqueConstraint(
                fields=("token", "name", "engine"), name="one_row_per_worker"
            ),
        ),
    ]
