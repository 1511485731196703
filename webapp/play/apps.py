from django.apps import AppConfig


class PlayConfig(AppConfig):
    name = "webapp.play"

    def ready(self) -> None:
        from webapp.play import games, positions
        from webapp.runs import signals

        signals.episode_changed.connect(positions.announce_change)
        signals.swept.connect(games.tidy_games)
