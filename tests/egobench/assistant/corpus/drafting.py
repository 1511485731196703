"""A dialogue under construction: the moves so far, each in the shorthand of a writer's sheet."""

from collections.abc import Callable, Iterable
from functools import cache, partial
from random import Random

from egoworld import Thing
from taskpacks import Command
from tests.egobench.assistant.corpus.cases import Case
from tests.egobench.assistant.corpus.cues import Naming, View, holder, is_furniture
from tests.egobench.assistant.corpus.judging import effects
from tests.egobench.assistant.corpus.stage import History, Stage

_CUE_WEIGHTS = {"near": 2.5, "shape": 3.0, "side": 2.0, "beside": 1.5, "print": 1.5}
_ONE_THING = {
    "navigate_to": "GO",
    "look_at": "LOOK",
    "open": "OPEN",
    "close": "CLOSE",
    "turn_on": "SWITCH-ON",
    "turn_off": "SWITCH-OFF",
}
_WITH_A_TOOL = {"cut": "CUT", "stir": "STIR", "pour": "POUR-INTO", "wipe": "WIPE"}


class Impossible(Exception):
    """This move cannot be made now, or cannot be asked for without ambiguity."""


class Draft:
    def __init__(self, stage: Stage, rng: Random) -> None:
        self.stage, self.rng = stage, rng
        self.history: History = stage.pack.interaction.actions
        self.cases: tuple[Case, ...] = ()
        self.lines: tuple[str, ...] = ()
        self.topic: str | None = None
        """The one thing that the last reply was about."""
        self.deeds: History = ()
        self.intended: History = ()
        self._heard_at, self._cues = self.history, ()
        self._view_at = cache(partial(View, stage))

    @property
    def view(self) -> View:
        return self._view_at(self.history)

    @property
    def held(self) -> str | None:
        return self.stage.after(self.history).observation.held

    def attempt(self, move: Callable[["Draft"], None]) -> bool:
        """Make the move, or leave the draft as it was."""
        before = dict(vars(self))
        try:
            move(self)
        except Impossible:
            vars(self).update(before)
            return False
        return True

    def choose(self, options: Iterable):
        if not (options := list(options)):
            raise Impossible
        return self.rng.choice(options)

    def any(self, test: Callable[[Thing], object]) -> str:
        return self.choose(it.key for it in self.view.things.values() if test(it) and not it.held)

    def do(self, verb: str, *keys: str, scalar: str | None = None) -> None:
        self.run(Command(verb, keys, scalar=scalar))

    def run(self, command: Command) -> None:
        if not self.stage.after((*self.history, command)).deed.ok:
            raise Impossible
        self.history += (command,)

    def own(self, command: Command) -> None:
        """The wearer does this unasked."""
        self.run(command)
        self.deeds += (command,)
        self._heard_at, self.topic = self.history, None

    def reply(self, kind: str, intent: str, *, topic: str | None = None, **label) -> None:
        """Close a reply, whose label is all that was run since the last one."""
        case = Case(
            kind=kind,
            commands=self.history[len(self._heard_at) :],
            cues=tuple(sorted(set(self._cues))),
            deeds=self.deeds,
            intended=self.intended,
            **label,
        )
        self.cases += (case,)
        self.lines += (f"{len(self.cases)}. {intent}",)
        self.topic, self.deeds, self._heard_at, self._cues = topic, (), self.history, ()

    def aside(self, text: str) -> None:
        self.lines += (f"   ({text})",)

    def name(self, key: str, *, under: str | None = None) -> str:
        """Cues that hold both when the reply is heard and when this part of it is reached."""
        view, heard = self.view, self._view_at(self._heard_at)
        if key not in view.things or key not in heard.things:
            raise Impossible
        noun = view.noun(view.things[key])
        if key == view.seen.held:
            return f"held {noun}"
        if key == self.topic and self.history == self._heard_at and self.rng.random() < 0.7:
            self._cues += ("pronoun",)
            return f"IT({noun})"
        then = heard.namings(key)
        namings = [naming for naming in view.namings(key) if naming in then]
        if under:
            circular = ("holding", f"has the {view.things[under].name} on it")
            namings = [naming for naming in namings if circular not in naming.cues]
        if not namings:
            raise Impossible
        return self.spell(self.rng.choices(namings, list(map(_weight, namings)))[0], key)

    def spell(self, naming: Naming, key: str) -> str:
        topic, self.topic = self.topic, None
        word = "in" if self.view.things[key].inside else "on"
        facts = [
            f"{word} {self.name(fact, under=key)}" if kind == "place" else fact
            for kind, fact in naming.cues
        ]
        self.topic = topic
        self._cues += tuple(kind for kind, _ in naming.cues)
        return naming.noun + (f"{{{'; '.join(facts)}}}" if facts else "")

    def tell(self, command: Command) -> str:
        """Run a command that changes something, or a walk or a look, and give its shorthand."""
        family, keys = command.family, command.keys
        changes = list(effects(self.stage, self.history, command))
        if not (changes or family in ("navigate_to", "look_at")):
            raise Impossible
        if family in _ONE_THING:
            text = f"{_ONE_THING[family]} {self.name(keys[0])}"
        elif family == "pick":
            text = f"TAKE {self.name(keys[0])}"
        elif family in ("place", "place_inside"):
            put = self.stage.after((*self.history, command)).observation.things[keys[0]]
            word = "INTO" if put.inside else "ONTO"
            if (word == "ONTO") != (family == "place"):
                raise Impossible
            text = f"PUT {self.name(keys[0])} {word} {self.name(keys[1])}"
        elif family in _WITH_A_TOOL and self.held in keys:
            target = keys[keys[0] == self.held]
            text = f"{_WITH_A_TOOL[family]} {self.name(target)} USING {self.name(self.held)}"
        else:
            raise Impossible
        self.run(command)
        return text

    def tell_all(self, commands: Iterable[Command]) -> str:
        text = ""
        for command in commands:
            taken = self.held if text.rpartition("; then ")[2].startswith("TAKE") else None
            if taken and command.keys == (taken, self.origin(taken)):
                raise Impossible
            part = self.tell(command)
            if taken and part.startswith("PUT"):
                first, _, last = text.rpartition("TAKE")
                way = " ONTO " if " ONTO " in part else " INTO "
                text = f"{first}MOVE{last}{way}{part.partition(way)[2]}"
            else:
                text += f"; then {part}" if text else part
        return text

    def put(self, key: str, *, avoid: Iterable[str | None] = ()) -> Command:
        """To put it somewhere sensible that it did not come from."""
        things, avoid = self.view.things, {key, self.origin(key), *avoid}
        size = max(things[key].size)
        place = things[
            self.any(
                lambda it: (
                    it.key not in avoid
                    and it.affordances & {"surface", "container"}
                    and (
                        is_furniture(it) or ("container" in it.affordances and max(it.size) > size)
                    )
                    and it.name != things[key].name
                )
            )
        ]
        inside = "container" in place.affordances and (
            "surface" not in place.affordances
            or place.name == "sink"
            or (place.is_open is not None and place.name != "stove")
        )
        return Command("PutInside" if inside else "PutOn", (key, place.key))

    def resting(self, key: str) -> Thing | None:
        """The thing as it last lay."""
        for count in range(len(self.history), -1, -1):
            thing = self.stage.after(self.history[:count]).observation.things.get(key)
            if thing and not thing.held:
                return thing
        return None

    def origin(self, key: str) -> str | None:
        thing = self.resting(key)
        return holder(thing) if thing else None

    def put_back(self) -> str:
        if not (key := self.held) or self.origin(key) not in self.view.things:
            raise Impossible
        text = f"PUT-BACK {self.name(key)}"
        self.do("PutInside" if self.resting(key).inside else "PutOn", key, self.origin(key))
        return text


def _weight(naming: Naming) -> float:
    weight = 1.0
    for kind, _ in naming.cues:
        weight *= 0.17 * _CUE_WEIGHTS.get(kind, 1.0)
    return weight
