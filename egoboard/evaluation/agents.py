"""A Python function in the Assistant's seat."""

import asyncio
import importlib
import inspect
import sys
import threading
import time
import traceback
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from egobench.chat import ChatReply, ChatRequest, EndpointError
from egobench.completions import read_completion
from sim_worker.gateway.wire import openai_messages
from sim_worker.messages import ModelCall
from taskpacks import InputError

Messages = list[dict[str, Any]]
Agent = Callable[[Messages], str | Awaitable[str]]


class AgentFailed(EndpointError):
    """The agent raised, or returned no text. Like an outage, that voids the episode."""

    @property
    def log(self) -> str:
        return "".join(traceback.format_exception(self.__cause__)) if self.__cause__ else ""


def import_agent(reference: str) -> Agent:
    """The function that `MODULE:FUNCTION` names. The module may be in the working directory."""
    module, _, name = reference.rpartition(":")
    if not (module and name):
        raise InputError(f"--agent {reference}: should be MODULE:FUNCTION, as in my_agent:reply")
    folder = Path.cwd()
    if module.endswith(".py"):
        folder, module = (folder / module).parent, Path(module).stem
    sys.path.insert(0, str(folder))
    try:
        agent: Any = importlib.import_module(module)
        for attribute in name.split("."):
            agent = getattr(agent, attribute)
    except Exception as error:
        raise InputError(f"--agent {reference}: {_described(error)}") from None
    if not callable(agent):
        raise InputError(f"--agent {reference}: is a {type(agent).__name__}, not a function")
    found: Agent = agent
    return found


def name_of(agent: Agent) -> str:
    named: Any = agent if hasattr(agent, "__qualname__") else type(agent)
    return f"{named.__module__}:{named.__qualname__}".removeprefix("__main__:")


def is_async(agent: Agent) -> bool:
    return any(map(inspect.iscoroutinefunction, (agent, type(agent).__call__)))


class AgentRunner:
    """Calls an agent from any thread.

    Its coroutines share one event loop on a thread of its own, since the caller's thread may be
    running a loop already, as a notebook's is.
    """

    def __init__(self, agent: Agent) -> None:
        self._agent = agent
        self._loop = asyncio.new_event_loop()
        self._closed = asyncio.Event()
        threading.Thread(target=self._run_loop, name="agent", daemon=True).start()

    def call(self, request: ChatRequest) -> tuple[ChatReply, ModelCall]:
        started = time.monotonic()
        try:
            reply = self._agent(openai_messages(request))
            if inspect.isawaitable(reply):
                reply = asyncio.run_coroutine_threadsafe(_awaited(reply), self._loop).result()
        except Exception as error:
            raise AgentFailed(f"The agent raised {_described(error)}") from error
        if not isinstance(reply, str):
            raise AgentFailed(f"The agent returned {type(reply).__name__}, not the reply's text")
        reply = reply.encode(errors="replace").decode()  # no file can hold half a surrogate pair
        completion = read_completion(reply)
        return ChatReply(completion.answer), ModelCall(
            role="assistant",
            reply=reply,
            answer=None if completion.answer == reply else completion.answer,
            truncated=completion.unfinished,
            images=sum(len(message.images) for message in request.messages),
            latency_s=round(time.monotonic() - started, 3),
        )

    def close(self) -> None:
        """Cancel whatever the agent still awaits."""
        with suppress(RuntimeError):  # the agent ended the loop itself
            self._loop.call_soon_threadsafe(self._closed.set)

    def _run_loop(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._closed.wait())


async def _awaited(reply: Awaitable[str]) -> str:
    return await reply


def _described(error: Exception) -> str:
    """Its class and message, and the line that raised it unless that is ours or Python's own."""
    last = traceback.extract_tb(error.__traceback__)[-1]
    ours = last.filename == __file__ or last.filename.startswith("<frozen")
    where = "" if ours else f" ({Path(last.filename).name}, line {last.lineno})"
    text = f"{type(error).__name__}: {error}".removesuffix(": ")
    return text.encode(errors="replace").decode()[:1500] + where
