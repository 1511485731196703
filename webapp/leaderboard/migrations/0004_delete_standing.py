from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("leaderboard", "0003_share_entries")]

    operations = [migrations.DeleteModel("Standing")]
