from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("runs", "0005_protocols_and_draws"),
    ]

    operations = [
        migrations.AddField(
            model_name="attempt",
            name="following",
            field=models.JSONField(default=list),
        ),
    ]
