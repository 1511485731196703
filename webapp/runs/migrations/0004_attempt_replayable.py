from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("runs", "0003_deletion_and_watched_time"),
    ]

    operations = [
        migrations.AddField(
            model_name="attempt",
            name="replayable",
            field=models.BooleanField(default=True),
        ),
    ]
