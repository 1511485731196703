"""What a reading comes to in the scene as it is, and how odd that would be."""

from itertools import pairwise
from typing import NamedTuple

from egobench.assistant.humans.literal import roles
from egobench.assistant.humans.literal.grounding import costs_of, likeliest
from egobench.assistant.humans.literal.meaning import Referent, Step
from egobench.assistant.humans.literal.memory import Scene, parent
from egobench.assistant.humans.literal.planning import goes_inside
from egobench.assistant.humans.literal.reading import Reading
from egoworld import Thing

# In log-odds, as a parse's cost is.
NO_SUCH_THING, SEVERAL_THINGS, POINTLESS, NO_ANSWER = 4.0, 1.5, 2.0, 2.0

EXACT, NO_FIT = 2.5, 6.5
"""A thing that costs less than the first fits without strain. At the second, the strain is full."""
LONG_JOB = 3
"""In so many moves, the network sooner loses one than makes one up."""
_SAID_WITH = {
    "LookScan": {"floor", "ground", "down", "feet", "carpet"},
    "Turnleft": {"left", "anticlockwise", "counterclockwise", "port"},
    "Turnright": {"right", "clockwise", "starboard"},
}


class Move(NamedTuple):
    act: str
    things: frozenset[str]
    targets: frozenset[str] = frozenset()


class Course:
    def __init__(
        self, reading: Reading, scene: Scene, *, is_answer: bool, awaits_answer: bool
    ) -> None:
        self.reading, self.strain, self._scene = reading, 0.0, scene
        self._meant: dict[Referent, list[Thing]] = {}
        self._touched = set[str]()
        moves = list[Move]()
        for step in reading.steps:
            moves.append(self._move(step))
            self._touched |= moves[-1].things | moves[-1].targets
        # An objection to where a thing is going says where else, as an answer would.
        names_a_place = is_answer or bool(scene.held and "no" in reading.cues)
        if (
            names_a_place
            and [it.things for it in moves] == [{scene.observation.held}]
            and moves[0].targets
        ):
            # Asked where it goes, "on the desk" and "the desk" are one answer.
            moves = [Move("use", moves[0].targets)]
        if (names_a_place or awaits_answer) and not moves:
            moves = [Move("use", _keys(self._things(it, roles.ANY))) for it in reading.offers]
        self.moves = [it for n, it in enumerate(moves) if not _leads_up_to(it, moves[n + 1 :])]
        for move, after in pairwise(self.moves):
            # The wearer has one hand.
            self.strain += NO_SUCH_THING * (move.act == "take" and after.act.startswith("put"))
        gestures = (it.how for it in reading.steps if it.how in _SAID_WITH)
        self.strain += POINTLESS * sum(reading.words.isdisjoint(_SAID_WITH[it]) for it in gestures)
        self.strain += NO_ANSWER * (is_answer and not (moves or reading.cues - {"unclear"}))

    def allows(self, other: "Course") -> bool:
        """Whether it says the same as the other, or only says it less exactly."""
        rest = iter(other.moves)
        if len(self.moves) >= LONG_JOB and all(it in rest for it in self.moves):
            return True
        return len(self.moves) == len(other.moves) and all(
            own.act == it.act and it.things <= own.things and it.targets <= own.targets
            for own, it in zip(self.moves, other.moves, strict=True)
        )

    def _things(self, referent: Referent | None, role: roles.Role) -> list[Thing]:
        scene = self._scene
        if referent is None:
            return []
        if rooms := scene.namer.rooms(said := referent.description):
            return [it for it in scene.observation.things.values() if it.room in rooms]
        if said.is_vague:
            # It is meant to fit several, which is no reason to hear something else.
            return likeliest(scene, referent, role)
        if referent not in self._meant:
            things = likeliest(scene, referent, role)
            held = [it for it in things if it.held and role.in_hand and not said.is_located]
            things = held or [it for it in things if role.favours(it)] or things
            cost = costs_of(scene, referent)[things[0].key] if things else NO_FIT
            is_open = len(things) > 1 and said.determiner not in ("all", "other")
            self.strain += (
                NO_SUCH_THING * min(1.0, max(0.0, cost - EXACT) / (NO_FIT - EXACT))
                + SEVERAL_THINGS * is_open
            )
            is_lost = things and not (said.links or any(map(scene.knows_place_of, things)))
            self.strain += SEVERAL_THINGS * bool(is_lost)
            self._meant[referent] = things
        return self._meant[referent]

    def _move(self, step: Step) -> Move:
        scene, act, how = self._scene, step.act, step.how
        aim = roles.TOOLS.get(act) or roles.destination(how if act == "put" else "near")
        things = self._things(step.thing, roles.THINGS.get(act, roles.ANY))
        targets = self._things(step.target, aim)
        # What an earlier step deals with may no longer be as it is now.
        is_as_now = self._touched.isdisjoint(_keys(things))
        if act == "put" and things and how in ("back", "down"):
            origin = scene.things.get(parent(scene.resting(things[0])) or "")
            how, targets = "to", [origin] if origin else []
        elif act == "put" and things and targets:
            self.strain += POINTLESS * (
                (is_as_now and parent(things[0]) == targets[0].key) or things == targets
            )
        elif act in ("open", "close", "on", "off") and things and is_as_now:
            self.strain += POINTLESS * (not roles.THINGS[act].favours(things[0]))
        elif act in roles.TOOLS and scene.held and not step.target:
            targets = [scene.held]
        if act == "put" and targets and how in ("on", "in", "to"):
            # Only a door makes two places of "on" and "in".
            how = "in" * (targets[0].is_open is not None and goes_inside(targets[0], how))
        if act == "search":
            act = "open" if is_as_now and any(it.is_open is False for it in things) else "look"
        return Move(act if act == "take" else f"{act} {how}".strip(), _keys(things), _keys(targets))


def _keys(things: list[Thing]) -> frozenset[str]:
    return frozenset(it.key for it in things)


def _leads_up_to(move: Move, later: list[Move]) -> bool:
    """Walking, opening and picking up come to nothing more, if what follows needs them anyway."""
    needed = (keys for it in later if it.act not in ("look", "close") for keys in it[1:])
    is_a_means = move.act == "go" or (move.act in ("take", "open") and move.things in needed)
    return bool(later) and (is_a_means or move == later[0])
