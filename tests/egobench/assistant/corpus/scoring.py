"""Plays a dialogue's replies to a Human, and judges each one.

Every reply is heard in the labelled state of the world. After a miss, a new Human is brought to
that state: it hears again the replies that it got right, and sees the other commands as its own.
"""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from egobench.assistant.factory import persona_of
from egobench.assistant.humans.base import Human, Observation, Persona
from taskpacks import Command, InputError
from tests.egobench.assistant.corpus.cases import Case, Dialogue
from tests.egobench.assistant.corpus.judging import Verdict, effects, judge
from tests.egobench.assistant.corpus.stage import History, Stage

MAX_TICKS = 30


@dataclass
class Result:
    case: Case
    verdict: Verdict = "missed"
    done: History = ()
    said: list[str] = field(default_factory=list)
    asked: bool = False
    cpu_s: float = 0.0
    """Spent inside the Human."""


def score(
    dialogue: Dialogue, stage: Stage, make_human: Callable[[Persona], Human]
) -> Iterator[tuple[int, Result]]:
    """Each reply's number in the dialogue, from 1, and its result."""
    cases, understood = dialogue.cases, []
    wearer = None
    for number, case in enumerate(cases, 1):
        if wearer is None:
            wearer = _Wearer(stage, make_human(persona_of(stage.pack)))
            for earlier, ok in zip(cases, understood, strict=False):
                (wearer.hear if ok else wearer.pass_over)(earlier)
        if not case.reply:
            wearer.pass_over(case)
            understood.append(False)
            continue
        yield number, (result := wearer.hear(case))
        understood.append(result.verdict == "right")
        if not understood[-1]:
            wearer = None


class _Wearer:
    def __init__(self, stage: Stage, human: Human) -> None:
        self._stage, self._human = stage, human
        self._history: History = ()
        self._unheard = ""
        """A missed reply that the next one cannot be understood without."""
        script = stage.pack.interaction
        watched = stage.pack.family == "WATCH"
        self._witness(script.actions, script.default_commands if watched else None)

    def pass_over(self, case: Case) -> None:
        self._witness(case.deeds, case.intended)
        self._witness(case.commands, None)
        self._unheard = f"{case.reply} " if case.expect == "ask" or case.interrupted else ""

    def hear(self, case: Case) -> Result:
        self._witness(case.deeds, case.intended)
        start, human, result = self._history, self._human, Result(case)

        def timed(method, *arguments):
            observation = self._see(start + result.done, case.intended)
            began = time.process_time()
            answer = method(*arguments, observation)
            result.cpu_s += time.process_time() - began
            return answer

        needs_it = case.kind in ("answer", "carry on", "redirect")
        timed(human.hear, (self._unheard if needs_it else "") + case.reply)
        for _ in range(MAX_TICKS):
            turn = timed(human.act)
            result.said.append(turn.say)
            handled = False
            if turn.command:
                changes = effects(self._stage, start + result.done, turn.command)
                handled = any(effect[0] == "pick" for effect in changes)
                result.done += (turn.command,)
                result.said.append(timed(human.react, self._stage.after(start + result.done).deed))
            result.asked = human.puzzled and any(result.said)
            if not human.busy or result.asked or (case.interrupted and handled):
                break
        result.said = list(filter(None, result.said))
        result.verdict = judge(self._stage, start, case, result.done, asked=result.asked)
        self._unheard = ""
        for command in case.commands:
            self._advance(command)
        return result

    def _witness(self, commands: History, plan: History | None) -> None:
        for count, command in enumerate(commands, 1):
            self._advance(command)
            intended = () if plan is None else commands[count:] + plan
            deed = self._stage.after(self._history).deed
            self._human.witness(deed, self._see(self._history, intended))

    def _advance(self, command: Command) -> None:
        self._history += (command,)
        if not (deed := self._stage.after(self._history).deed).ok:
            raise InputError(f"the labelled {command} now fails with {deed.reason}")

    def _see(self, history: History, intended: History) -> Observation:
        return replace(self._stage.after(history).observation, intended=intended)
