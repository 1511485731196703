from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("runs", "0005_protocols_and_draws")]

    operations = [
        migrations.AddField(
            model_name="run", name="findings", field=models.JSONField(blank=True, default=dict)
        ),
        migrations.AddField(
            model_name="run",
            name="human_findings",
            field=models.JSONField(blank=True, default=dict),
        ),
    ]
