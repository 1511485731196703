"""The server, as a relay talks to it. `sim_worker.messages.turns` is the contract."""

from uuid import UUID, uuid4

from egoboard.connection import Connection
from sim_worker.messages import Message
from sim_worker.messages.turns import (
    RELAY_ROOT,
    AnsweredTurn,
    Delivery,
    ImageRequest,
    Leave,
    Poll,
    RelayBrief,
)


class RelayServer:
    """One run's side of it. Raises `ServerUnreachable`, or `InputError` for a refusal."""

    def __init__(self, connection: Connection, run_id: UUID | str) -> None:
        self._connection = connection
        self._path = f"{RELAY_ROOT}runs/{run_id}/"

    def brief(self) -> RelayBrief:
        return RelayBrief.model_validate_json(self._connection.exchange("GET", self._path))

    def poll(self, poll: Poll) -> Delivery:
        return Delivery.model_validate_json(self._post("poll", poll))

    def images(self, digests: tuple[str, ...]) -> dict[str, bytes]:
        found = self._post("images", ImageRequest(digests=digests))
        return Delivery.model_validate_json(found).images

    def answer(self, answered: AnsweredTurn) -> None:
        self._post("answer", answered)

    def leave(self, leave: Leave) -> None:
        self._post("leave", leave)

    def reject(self) -> None:
        """End a run that has played nothing, since its model failed the check."""
        self.leave(Leave(relay=uuid4(), check_failed=True))

    def _post(self, name: str, body: Message) -> bytes:
        headers = {"Content-Type": "application/json"}
        return self._connection.exchange(
            "POST", self._path + name, content=body.model_dump_json(), headers=headers
        )
