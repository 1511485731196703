"""How values are kept in Redis."""

import msgpack


class DataOnly:
    """Workers can write to the broker's Redis, and Django's default, pickle, would run that."""

    def dumps(self, value: object) -> bytes | int:
        # Redis increments only what it can read as a number.
        return value if type(value) is int else b"m" + msgpack.packb(value)

    def loads(self, data: bytes) -> object:
        return msgpack.unpackb(data[1:]) if data.startswith(b"m") else int(data)
