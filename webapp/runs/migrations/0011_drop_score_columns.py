from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("runs", "0010_copy_scores")]

    operations = [
        migrations.RemoveConstraint(
            model_name="episode",
            name="only_a_valid_attempt_is_scored",
        ),
        migrations.RemoveField(
            model_name="episode",
            name="native_completion",
        ),
        migrations.RemoveField(
            model_name="episode",
            name="native_pass",
        ),
        migrations.RemoveField(
            model_name="episode",
            name="rubric_completion",
        ),
        migrations.RemoveField(
            model_name="episode",
            name="rubric_pass",
        ),
        migrations.AddConstraint(
            model_name="episode",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("attempt__isnull", False), ("awaits_review", False), _connector="OR"
                ),
                name="only_a_valid_attempt_is_reviewed",
            ),
        ),
    ]
