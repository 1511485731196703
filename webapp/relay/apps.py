from django.apps import AppConfig


class RelayConfig(AppConfig):
    name = "webapp.relay"

    def ready(self) -> None:
        from webapp.relay import presence, turns
        from webapp.runs import signals

        signals.swept.connect(presence.pause_deserted_runs)
        signals.swept.connect(turns.forget_settled_turns)
        signals.run_deleted.connect(turns.forget_settled_turns)
