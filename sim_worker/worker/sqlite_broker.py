"""kombu's SQLAlchemy transport, fitted for several processes that start together and stay up."""

from typing import Any

from kombu.transport import sqlalchemy
from sqlalchemy.exc import IntegrityError, OperationalError
from tenacity import retry, retry_if_exception_type, stop_after_attempt


class Channel(sqlalchemy.Channel):
    # kombu looks for each table and queue and then creates it, so another process may come between.
    @retry(
        retry=retry_if_exception_type(OperationalError), stop=stop_after_attempt(5), reraise=True
    )
    def _open(self) -> Any:
        return super()._open()

    def _get_or_create(self, queue: str) -> Any:
        try:
            return super()._get_or_create(queue)  # type: ignore[misc]
        except IntegrityError:
            self.session.rollback()
            return self._get_or_create(queue)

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
