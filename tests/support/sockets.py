"""A websocket client that drives the ASGI application in this process."""

import asyncio
import json

from asgiref.sync import async_to_sync


class Socket:
    """`buffer` is how many messages the viewer takes before it must read one."""

    def __init__(self, path, *, query="", origin=None, client=None, buffer=0, address="127.0.0.1"):
        headers = {"host": "testserver", "origin": origin}
        if client and "sessionid" in client.cookies:
            headers["cookie"] = f"sessionid={client.cookies['sessionid'].value}"
        self.scope = {
            "type": "websocket",
            "path": path,
            "query_string": query.encode(),
            "client": (address, 50000),
            "headers": [(k.encode(), value.encode()) for k, value in headers.items() if value],
        }
        self.buffer, self.messages = buffer, []

    @classmethod
    def accepts(cls, path, **options):
        async def connect():
            async with cls(path, **options) as socket:
                return socket.accepted

        return async_to_sync(connect)()

    async def __aenter__(self):
        from webapp.asgi import application

        self._in, self._out = asyncio.Queue(), asyncio.Queue(self.buffer)
        self._task = asyncio.create_task(application(self.scope, self._in.get, self._out.put))
        await self._in.put({"type": "websocket.connect"})
        self.accepted = (await self._next())["type"] == "websocket.accept"
        return self

    async def __aexit__(self, *error):
        await self._in.put({"type": "websocket.disconnect", "code": 1000})
        await asyncio.wait_for(self._task, 30)

    async def receive(self):
        """A frame's bytes, a message's JSON, or None once the server has closed."""
        message = await self._next()
        if message["type"] == "websocket.close":
            return None
        self.messages.append(message.get("bytes") or json.loads(message["text"]))
        return self.messages[-1]

    async def until(self, **fields):
        while True:
            message = await self.receive()
            if isinstance(message, dict) and fields.items() <= message.items():
                return

    async def _next(self):
        return await asyncio.wait_for(self._out.get(), 30)
