"""Facts that single a thing out for a wearer, and the list of a scene that a writer is given."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import combinations

from egoworld import Thing
from tests.egobench.assistant.corpus.stage import LANDMARKS, History, Stage

PACKAGES = ("box", "bottle", "jar", "can", "carton", "bag", "tub")
NEAR_M, FAR_M = 0.8, 1.8
_CLEARLY = 1.3
_APART = 0.1


@dataclass(frozen=True)
class Naming:
    """A noun and cues that fit only one thing."""

    noun: str
    cues: tuple[tuple[str, str], ...]
    """Each is a kind and a fact. The fact of a `place` cue is the key of what it rests on."""


def holder(thing: Thing) -> str | None:
    return thing.on or thing.inside


def is_furniture(thing: Thing) -> bool:
    return thing.kind != "object" and not (holder(thing) or thing.held)


class View:
    """The scene at one moment."""

    def __init__(self, stage: Stage, history: History) -> None:
        self.seen = stage.after(history).observation
        self.things = self.seen.things
        self.blind = stage.pack.family == "NARRATE"
        self._now = stage.arrangement(history)
        self._box = cache(self._now.box)
        self.near, self.namings = cache(self.near), cache(self.namings)

    def noun(self, thing: Thing) -> str:
        felt = [word for word in thing.name.split() if word in PACKAGES]
        return felt[0] if self.blind and felt else thing.name

    def rivals(self, thing: Thing, noun: str | None = None) -> list[Thing]:
        words = set((noun or self.noun(thing)).split())
        return [
            other
            for other in self.things.values()
            if other.key != thing.key
            and any(words <= set(name.split()) for name in (other.name, *other.names))
        ]

    def namings(self, key: str) -> list[Naming]:
        thing = self.things[key]
        nouns = [self.noun(thing)]
        if is_furniture(thing) and thing.name.endswith((" table", " cabinet")):
            nouns.append(thing.name.split()[-1])
        found = []
        for noun in nouns:
            rivals = self.rivals(thing, noun)
            facts = list((self._of_furniture if is_furniture(thing) else self._of)(thing, rivals))
            for chosen in (each for size in range(4) for each in combinations(facts, size)):
                kinds = {kind for kind, _, _ in chosen}
                placed = bool(kinds & {"place", "floor"})
                if not placed and kinds & {"position", "beside"}:
                    continue
                if not (placed or is_furniture(thing) or key in self.seen.in_view):
                    continue
                if not any(all(fits(rival) for _, _, fits in chosen) for rival in rivals):
                    found.append(Naming(noun, tuple((kind, fact) for kind, fact, _ in chosen)))
        return found

    def _looks(self, thing: Thing) -> Iterator[tuple[str, str, Callable[[Thing], bool]]]:
        if self.blind:
            return
        if thing.colour and (thing.tinted or thing.colour in ("white", "black")):
            yield "colour", thing.colour, lambda it: it.colour == thing.colour
        if thing.print and len(heading := thing.print[0]) <= 24:
            yield "print", f'heading "{heading}"', lambda it: heading in " ".join(it.print)

    def _of(self, thing: Thing, rivals: list[Thing]):
        yield from self._looks(thing)
        place = holder(thing)
        if thing.on_floor:
            fact = f"{thing.room_name} floor"
            yield "floor", fact, lambda it: it.on_floor and it.room == thing.room
        if place is None:
            return
        yield "place", place, lambda it: self._rests_on(it, place)
        alike = [it for it in rivals if self._rests_on(it, place)]
        if thing.inside or any(it.on != place for it in alike):
            return
        # Nobody counts a "glass jar" among the glasses.
        is_one_kind = all(self.noun(thing).split()[-1] in it.name.split() for it in alike)
        if is_one_kind and alike and all(abs(it.across - thing.across) > _APART for it in alike):
            rank = 1 + sum(it.across < thing.across for it in alike)
            yield "position", f"no. {rank} of {len(alike) + 1} from left", lambda _: False
        others = [it for it in self.things.values() if it.on == place and it.key != thing.key]
        if others and not self.blind:
            nearest = min(others, key=lambda it: self._gap(it.key, thing.key))
            gap = self._gap(nearest.key, thing.key)
            if gap < 0.3 and not self.rivals(nearest):
                yield (
                    "beside",
                    f"neighbour: {nearest.name}",
                    lambda it: self._gap(it.key, nearest.key) < 2 * gap + 0.15,
                )

    def _of_furniture(self, thing: Thing, rivals: list[Thing]):
        yield from self._looks(thing)
        if len({it.room for it in self.things.values()}) > 1:
            yield "room", f"room: {thing.room_name}", lambda it: it.room_name == thing.room_name
        for name in self.near(thing.key)[:1]:
            yield "near", f"near: {name}", lambda it, name=name: name in self.near(it.key, FAR_M)
        if thing.room == self.seen.room and 30 < abs(thing.bearing) < 120:
            fact = f"to wearer's {'right' if thing.bearing > 0 else 'left'}"
            yield (
                "side",
                fact,
                lambda it: it.room == thing.room and it.bearing * thing.bearing > -400,
            )
        for word, measure in _SHAPES.items():
            if rivals and all(measure(thing) > _CLEARLY * measure(it) for it in rivals):
                yield "shape", word, lambda _: False
                break
        marks = (it for it in self.things.values() if it.on == thing.key and not self.rivals(it))
        if not self.blind and rivals and (mark := next(marks, None)):
            yield "holding", f"has the {mark.name} on it", lambda _: False

    def near(self, key: str, within: float = NEAR_M) -> list[str]:
        """Landmarks and other furniture in its room, scenery included, nearest first."""
        now, own = self._now, self._now.scene.names[key]
        gaps = sorted(
            (self._box(own).gap(self._box(other)), entity.category.name)
            for other, entity in now.scene.entities.items()
            if (entity.category.furniture or entity.shape in LANDMARKS)
            and entity.category.name != self.things[key].name
            and self._box(own).gap(self._box(other)) <= within
            and now.room_of(other) == now.room_of(own)
        )
        names = dict.fromkeys(name for _, name in gaps)
        return sorted(names, key=lambda name: name != "window")

    def _gap(self, key: str, other: str) -> float:
        names = self._now.scene.names
        return self._box(names[key]).gap(self._box(names[other]))

    def _rests_on(self, thing: Thing, key: str) -> bool:
        below = holder(thing)
        return below == key or (below in self.things and self._rests_on(self.things[below], key))

    def listing(self) -> Iterator[str]:
        roots = [it for it in self.things.values() if not holder(it)]
        for thing in sorted(roots, key=lambda it: it.room):
            near = ", ".join(self.near(thing.key)[:2]) if is_furniture(thing) else ""
            where = "in hand" if thing.held else thing.room_name + f", near {near}" * bool(near)
            yield f"- {self._entry(thing, f' ({where})')}"

    def _entry(self, thing: Thing, where: str = "") -> str:
        state = {True: "open", False: "shut"}.get(thing.is_open), "running" * bool(thing.running)
        colour = thing.colour if thing.tinted else None
        heading = f'"{thing.print[0][:24]}"' if thing.print else None
        text = " ".join(filter(None, (*state, colour, thing.name, heading))) + where
        for word in ("on", "inside"):
            held = [it for it in self.things.values() if getattr(it, word) == thing.key]
            if held:
                row = ", ".join(self._entry(it) for it in sorted(held, key=lambda it: it.across))
                text += f" [{word} it: {row}]"
        return text


_SHAPES: dict[str, Callable[[Thing], float]] = {
    "narrow": lambda it: 1 / min(it.size[:2]),
    "low": lambda it: 1 / it.size[2],
    "tall": lambda it: it.size[2],
    "big": lambda it: it.size[0] * it.size[1],
}
