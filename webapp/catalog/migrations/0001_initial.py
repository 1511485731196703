import django.core.validators
import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Suite",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.SlugField(max_length=60)),
                ("version", models.PositiveIntegerField()),
                ("title", models.CharField(max_length=100)),
                ("digest", models.CharField(max_length=71, unique=True)),
                ("rubric_sha256", models.CharField(blank=True, max_length=71)),
                ("hidden", models.BooleanField(default=False)),
                ("is_release", models.BooleanField(default=False)),
                ("missing", models.JSONField(default=list)),
                ("published_at", models.DateTimeField(auto_now_add=True)),
                (
                    "publisher",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Board",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("slug", models.SlugField(max_length=80, unique=True)),
                ("title", models.CharField(max_length=120)),
                ("description", models.TextField(blank=True)),
                (
                    "engine",
                    models.CharField(
                        choices=[("builtin", "Built-in"), ("isaac", "Isaac Sim")],
                        default="builtin",
                        max_length=10,
                    ),
                ),
                ("is_ranked", models.BooleanField(default=True)),
                ("is_listed", models.BooleanField(default=True)),
                ("is_open", models.BooleanField(default=True, verbose_name="takes submissions")),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "human_policy",
                    models.CharField(
                        choices=[
                            ("literal", "literal Human"),
                            ("scripted", "scripted Human"),
                            ("model", "model Human"),
                        ],
                        default="literal",
                        max_length=10,
                        verbose_name="Human",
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
                (
                    "human_base_url",
                    models.CharField(blank=True, max_length=500, verbose_name="Human's URL"),
                ),
                ("human_model", models.CharField(blank=True, max_length=200)),
                ("human_key_encrypted", models.TextField(blank=True)),
                (
                    "submitter_pays_human",
                    models.BooleanField(default=False, verbose_name="the submitter brings the key"),
                ),
                ("paused_until", models.DateTimeField(null=True)),
                ("pause_reason", models.TextField(blank=True)),
                ("seed", models.PositiveIntegerField(default=0)),
                (
                    "frame_cap",
                    models.PositiveSmallIntegerField(
                        default=32,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(32),
                        ],
                    ),
                ),
                ("frame_max_side", models.PositiveSmallIntegerField(default=512)),
                (
                    "review_policy",
                    models.CharField(
                        choices=[
                            ("single", "One reviewer, with the machine as second reader"),
                            ("double", "Two reviewers, and a third for differences"),
                        ],
                        default="single",
                        max_length=10,
                    ),
                ),
                ("allow_self_review", models.BooleanField(default=False)),
                ("weekly_quota", models.PositiveIntegerField(default=1200)),
                (
                    "suite",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="boards",
                        to="catalog.suite",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Task",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(db_index=True, max_length=200)),
                ("version", models.PositiveIntegerField()),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("draft", "Draft"),
                            ("approved", "Approved"),
                            ("retired", "Retired"),
                        ],
                        default="draft",
                        max_length=10,
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("pack_sha256", models.CharField(max_length=71)),
                ("pack_text", models.TextField(blank=True)),
                ("opening_text", models.TextField(blank=True)),
                ("rubric_text", models.TextField()),
                ("labels", models.JSONField(default=dict)),
                ("frozen", models.BooleanField(default=False)),
                ("category", models.CharField(max_length=40)),
                ("family", models.CharField(max_length=20)),
                ("summary", models.TextField()),
                ("criteria_count", models.PositiveIntegerField()),
                ("scenario", models.CharField(blank=True, max_length=200)),
                ("capability", models.CharField(blank=True, max_length=200)),
                ("oracle_steps", models.PositiveIntegerField(null=True)),
                ("tick_budget", models.PositiveIntegerField(null=True)),
                ("playable", models.BooleanField(default=False)),
                ("unfair_reasons", models.JSONField(default=list)),
                ("thumbnail", models.CharField(blank=True, max_length=300)),
                (
                    "author",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "parent",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="derived",
                        to="catalog.task",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SuiteTask",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.PositiveIntegerField()),
                (
                    "suite",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, to="catalog.suite"
                    ),
                ),
                (
                    "task",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, to="catalog.task"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="suite",
            name="tasks",
            field=models.ManyToManyField(
                related_name="suites", through="catalog.SuiteTask", to="catalog.task"
            ),
        ),
        migrations.AddConstraint(
            model_name="task",
            constraint=models.UniqueConstraint(
                fields=("name", "version"), name="one_row_per_task_version"
            ),
        ),
        migrations.AddConstraint(
            model_name="suitetask",
            constraint=models.UniqueConstraint(fields=("suite", "task"), name="task_once_a_suite"),
        ),
        migrations.AddConstraint(
            model_name="suite",
            constraint=models.UniqueConstraint(
                fields=("name", "version"), name="one_row_per_suite_version"
            ),
        ),
    ]
