"""An episode that is played in an engine's process."""

import weakref
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from egobench.assistant.diagnosis import Diagnosis
from egobench.chat import ChatModel
from sim_worker.engines.playthrough import HumanCall, Tick
from sim_worker.engines.pool import EngineCrashed, EnginePool, EngineProcess, shared_pool
from sim_worker.engines.setups import AnySetup
from sim_worker.messages import Event, Video

CRASHES_ALLOWED = 1


class RemotePlaythrough:
    """A `Playthrough` in one of `pool`'s engines. `human` answers the model Human from here.

    It keeps the replies so far, and the same replies give the same episode. So when an engine
    dies its episodes carry on in another, and no model is asked twice. Only an episode that keeps
    crashing engines raises `EngineCrashed`. `copy.deepcopy` forks it, and it can be pickled.
    """

    def __init__(
        self, setup: AnySetup, pool: EnginePool | None = None, human: ChatModel | None = None
    ) -> None:
        self._setup, self._pool, self._human = setup, pool, human
        self._history: list[tuple[object, ...]] = []
        self._place: tuple[EngineProcess, int] | None = None
        self._crashes = 0
        self._via: tuple[str, ...] = ()

    def reset(self, *, in_background: bool = False) -> Tick:
        """An opening that nobody waits for yet should not slow the steps that somebody does."""
        self._via = ("in_background",) if in_background else ()
        try:
            return self._advance("reset")
        finally:
            self._via = ()

    def step(
        self, reply: str = "", on_wait: Callable[[Sequence[Event]], None] = lambda events: None
    ) -> Tick:
        """`on_wait` gets the step's events so far whenever the model Human has to be asked."""
        human_replies: tuple[str, ...] = ()
        while True:
            try:
                return self._advance("step", reply, human_replies)
            except HumanCall as call:
                assert self._human
                on_wait(call.events)
                human_replies += (self._human.complete(call.request).text,)

    def oracle_reply(self) -> str:
        return str(self._call("oracle_reply"))

    def diagnosis(self) -> Diagnosis | None:
        diagnosis: Diagnosis | None = self._call("diagnosis")
        return diagnosis

    def picture(self, step: int, index: int) -> bytes | None:
        """One frame of an action, if it can be had. Safe beside a call from another thread."""
        with suppress(RuntimeError):  # the episode has left its engine, or the engine has died
            if (place := self._place) and place[0].usable:
                return bytes(place[0].call("call", place[1], "picture", step, index))
        return None

    def film(self, out_dir: Path) -> Video | None:
        video: Video | None = self._call("film", out_dir)
        return video

    def close(self) -> None:
        """Leave the engine. Another call would play the episode up to here again."""
        if self._place:
            self._place = None
            self._release()

    def __getstate__(self) -> dict[str, object]:
        return self.__dict__ | {"_pool": None, "_place": None, "_release": None}

    def __deepcopy__(self, memo: object) -> Self:
        fork = type(self)(self._setup, self._pool, self._human)
        fork._history = list(self._history)
        if self._place and self._place[0].usable:
            engine, key = fork._take_place(self._place[0])
            engine.call("fork", key, self._place[1])
        return fork

    def _advance(self, *call: object) -> Tick:
        tick: Tick = self._call(*call)
        self._history.append(call)
        return tick

    def _call(self, *call: object) -> Any:
        while True:
            try:
                engine, key = self._hosted()
                return engine.call(*self._via, "call", key, *call)
            except HumanCall:
                raise
            except EngineCrashed as crash:
                self.close()
                self._crashes += crash.during_call
                if self._crashes > CRASHES_ALLOWED:
                    raise
            except BaseException:
                self.close()  # the engine may have played a step that the history lacks
                raise

    def _hosted(self) -> tuple[EngineProcess, int]:
        if self._place and self._place[0].usable:
            return self._place
        self.close()
        engine, key = self._take_place()
        engine.call(*self._via, "open", key, self._setup)
        for call in self._history:
            engine.call("call", key, *call)
        return engine, key

    def _take_place(self, engine: EngineProcess | None = None) -> tuple[EngineProcess, int]:
        self._place = engine, key = (self._pool or shared_pool()).place(engine)
        self._release = weakref.finalize(self, engine.release, key)
        return engine, key
