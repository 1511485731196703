from django.apps import AppConfig


class LiveConfig(AppConfig):
    name = "webapp.live"

    def ready(self) -> None:
        from webapp.live import broadcast
        from webapp.runs import signals

        signals.episode_changed.connect(broadcast.announce_change)
        signals.frame_arrived.connect(broadcast.announce_frame)
