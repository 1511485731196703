from typing import Any

from django.apps import AppConfig

from webapp.runs.signals import swept


class AdjudicationConfig(AppConfig):
    name = "adjudication"

    def ready(self) -> None:
        swept.connect(_on_sweep)


def _on_sweep(**signal: Any) -> None:
    from adjudication.services.rounds import follow_policy_changes

    follow_policy_changes()
