from typing import Any

import django.db.models.deletion
from django.db import migrations, models


def _added(name: str, field: "models.Field[Any, Any]") -> migrations.AddField:
    return migrations.AddField("snapshot", name, field, preserve_default=False)


class Migration(migrations.Migration):
    dependencies = [("leaderboard", "0001_initial")]

    operations = [
        migrations.CreateModel(
            name="Entry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(max_length=71, unique=True)),
                ("name", models.CharField(max_length=200)),
                ("data", models.JSONField()),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="runs.run"
                    ),
                ),
            ],
        ),
        _added("protocol", models.PositiveSmallIntegerField(default=1)),
        _added("turn", models.PositiveIntegerField(default=0)),
        _added("facts_data", models.JSONField(default=dict)),
        _added("placings_data", models.BinaryField(default=b"")),
        migrations.AlterModelOptions("snapshot", {"ordering": ["-protocol", "-turn"]}),
    ]
