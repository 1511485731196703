from django.apps import AppConfig


class LeaderboardConfig(AppConfig):
    name = "webapp.leaderboard"

    def ready(self) -> None:
        from webapp.leaderboard import episode_lines, tasks
        from webapp.runs import signals

        signals.ranking_changed.connect(tasks.queue_ranking)
        signals.run_deleted.connect(episode_lines.forget_lines)
        signals.swept.connect(tasks.rank_forgotten_boards)
