import django.db.models.deletion
from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def blame_uploads_on_their_runner(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    # A backup is migrated as a second database.
    attempts = apps.get_model("runs", "Attempt").objects.using(schema_editor.connection.alias)
    uploaded = attempts.filter(result_text="", job__run__source="self-reported")
    uploaded.filter(fault__in=["platform", "human"]).update(fault="runner")


class Migration(migrations.Migration):
    dependencies = [
        ("runs", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="attempt",
            name="follows",
            field=models.OneToOneField(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="follower",
                to="runs.attempt",
            ),
        ),
        migrations.AlterField(
            model_name="attempt",
            name="fault",
            field=models.CharField(
                blank=True,
                choices=[
                    ("endpoint", "The endpoint's fault"),
                    ("human", "The Human's endpoint was down"),
                    ("model", "The model's failure"),
                    ("platform", "The platform's fault"),
                    ("runner", "It failed on the machine that ran it"),
                ],
                max_length=10,
            ),
        ),
        migrations.RunPython(blame_uploads_on_their_runner, migrations.RunPython.noop),
    ]
