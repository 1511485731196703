"""The Celery settings that the server and the workers share."""

from typing import Any

from taskpacks.errors import InputError

_SQLITE = "sqla+sqlite:///"


def broker_options(url: str) -> dict[str, Any]:
    """Settings for `Celery.conf.update`, given `sqla+sqlite:///FILE` or a Redis URL."""
    options: dict[str, Any] = {
        "broker_url": url,
        "broker_connection_retry_on_startup": True,
        "broker_connection_max_retries": None,
        "accept_content": ["json"],
        # The database owns the work. A message is acknowledged on arrival and has no result, so
        # no visibility time-out can redeliver it and no broker limit bounds an episode.
        "task_acks_late": False,
        "task_ignore_result": True,
        "worker_enable_remote_control": False,
        "worker_hijack_root_logger": False,
    }
    if url.startswith(_SQLITE):
        return options | {
            "broker_url": url.removeprefix("sqla+"),
            "broker_transport": "sim_worker.worker.sqlite_broker:Transport",
            "broker_transport_options": {"connect_args": {"timeout": 30}},
        }
    if url.startswith(("redis://", "rediss://")):
        limits = {"socket_connect_timeout": 5, "socket_timeout": 15, "socket_keepalive": True}
        return options | {"broker_transport_options": limits}
    raise InputError(f"The broker's URL must start with redis://, rediss:// or {_SQLITE}")
