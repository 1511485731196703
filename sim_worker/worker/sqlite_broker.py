"""kombu's SQLAlchemy transport, fitted for a broker that lives as long as an install."""

from typing import Any

from kombu.transport import sqlalchemy


class Channel(sqlalchemy.Channel):
    def _get(self, queue: str, timeout: float | None = None) -> Any:
        message = super()._get(queue)
        # kombu only hides what it has delivered, so the file would grow for ever.
        self.session.query(self.message_cls).filter_by(visible=False).delete()
        self.session.commit()
        return message


class Transport(sqlalchemy.Transport):
    Channel = Channel
    # As a transport option it would reach SQLAlchemy's `create_engine`, which refuses it.
    polling_interval = 0.2
