from django.db import migrations

COPY = """
INSERT INTO runs_score (episode_id, scorer, metric, value)
SELECT id, '{scorer}', '{metric}', {value} FROM runs_episode WHERE {scorer}_pass IS NOT NULL
"""
VALUES = {
    "pass": "CASE WHEN {scorer}_pass THEN 1 ELSE 0 END",
    "completion": "COALESCE({scorer}_completion, 0)",
}


class Migration(migrations.Migration):
    """On its own, as PostgreSQL alters no table in a transaction with pending checks on it."""

    dependencies = [("runs", "0009_tracks")]

    operations = [
        migrations.RunSQL(
            COPY.format(scorer=scorer, metric=metric, value=value.format(scorer=scorer))
        )
        for scorer in ("native", "rubric")
        for metric, value in VALUES.items()
    ]
