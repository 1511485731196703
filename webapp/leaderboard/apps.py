from django.apps import AppConfig


class LeaderboardConfig(AppConfig):
    name = "webapp.leaderboard"

    def ready(self) -> None:
        from webapp.leaderboard import tasks
        from webapp.runs import signals

        signals.ranking_changed.connect(tasks.queue_ranking)
        signals.swept.connect(tasks.rank_forgotten_boards)
