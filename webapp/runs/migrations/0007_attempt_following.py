from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("runs", "0006_run_findings"),
    ]

    operations = [
        migrations.AddField(
            model_name="attempt",
            name="following",
            field=models.JSONField(default=list),
        ),
    ]
