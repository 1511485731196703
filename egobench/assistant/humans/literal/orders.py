"""Makes steps of one clause that asks for something."""

from dataclasses import replace
from typing import cast

from egobench.assistant.humans.literal import lexicon, roles
from egobench.assistant.humans.literal.clauses import Clause
from egobench.assistant.humans.literal.discourse import IT, Discourse, is_pronoun
from egobench.assistant.humans.literal.gestures import gesture
from egobench.assistant.humans.literal.grounding import Role, fit, unlinked
from egobench.assistant.humans.literal.lexicon import stem
from egobench.assistant.humans.literal.meaning import (
    BESIDE_LINKS,
    GOAL_LINKS,
    Act,
    Description,
    Phrase,
    Referent,
    Step,
)
from egobench.assistant.humans.literal.memory import parent
from egobench.assistant.humans.literal.naming import FLAW
from egobench.assistant.humans.literal.phrases import describe
from egobench.assistant.humans.literal.positions import AMISS

_PLAIN = ("open", "close", "on", "off", "cook", "sit", "type", "answer", "choose", "unable")
_PLACING = ("put", "add", "leave", "return", "belong", "drop", "guess", "stand")
_CARRYING = ("take", "carry", "run", "go", "push", "pull", "give", "hold", "pour")
_SETTING_LINKS = (*GOAL_LINKS, "on", "in", "at", "vacated", *BESIDE_LINKS)
_INSIDES = ("interior", "inside", "content")
_DEEDS = {
    "wipe": "wipe",
    "scrub": "wipe",
    "clean": "wipe",
    "stir": "stir",
    "chop": "cut",
    "push": "push",
}


class Order:
    """A verb and what goes with it. The scene decides wherever the words allow several readings."""

    def __init__(self, clause: Clause, verb: str, talk: Discourse) -> None:
        self._clause, self._talk, self._scene = clause, talk, talk.scene
        self._verb = verb
        found, self._particles = describe(clause.rest, talk.scene.namer)
        subject = describe(clause.subject, talk.scene.namer)[0][-1:]
        self._subject_length = len(subject[0]) if subject else 0
        self._found = [*subject, *found]
        if subject and not found:
            fronted, particles = describe(
                clause.tokens[: clause.tokens.index(clause.subject[0])], talk.scene.namer
            )
            self._found += [it for it in fronted if it[0].link]
            self._particles |= particles
        self._again = "again" in clause.cues or "back" in self._particles
        self._read_deeds()
        self._said = self._joined()

    def _read_deeds(self) -> None:
        """In "give it a wipe" and "turn your eyes to it", a noun says what to do."""
        for at, description in enumerate(self._found):
            head, namer = description[0], self._scene.namer
            words = [stem(word) for word in head.words]
            words = ["camera"] if words == ["glass"] and self._verb == "aim" else words
            if not words or (words[-1] in namer.vocabulary.heads and words[-1] != "camera"):
                continue
            is_look = words[-1] in lexicon.LOOKS or words[-2:] == ["close", "up"]
            is_gaze = (
                words[-1] in lexicon.GAZE
                and head.determiner in ("the", "")
                and self._verb not in ("keep", "find", "look", "put", "choose")
            )
            if words[-1] == "camera" and self._verb not in ("aim", "give", "look", "turn", "scan"):
                is_gaze = False
            if is_look or is_gaze or (words[-1] == "camera" and self._verb == "look"):
                self._verb = "scan" if words[-1] in ("scan", "survey", "sweep") else "look"
            elif words[-1] in _DEEDS and self._verb == "give":
                self._verb = _DEEDS[words[-1]]
            elif words[-1] == "seat" and self._verb in ("take", "give"):
                self._verb = "sit"
            elif words[-1] in ("hold", "grip") and self._verb in ("take", "give"):
                self._verb = "take"
            elif words[-1] in lexicon.BODY and not head.link:
                self._verb = "find" if words[-1] != "way" else self._verb
            else:
                continue
            self._found[at] = description[1:]
        self._found = list(filter(None, self._found))

    def _joined(self) -> Description:
        """The object and what follows it. Words that name nothing are left out."""
        talk = self._talk
        start = next(
            (n for n, it in enumerate(self._found) if talk.is_thing(it) or it[0].link or it[1:]), 0
        )
        found = self._found[start:]
        if (
            found[1:]
            and found[0][0].link in (*GOAL_LINKS, "with")
            and not found[1][0].link
            and talk.is_thing(found[1])
        ):
            found = [found[1], found[0], *found[2:]]
        later = (phrase for it in found[1:] if it[0].link for phrase in it)
        return (*found[0], *later) if found else ()

    def steps(self) -> list[Step]:
        verb, said, particles = self._verb, self._said, self._particles
        marked = particles | {it.link for it in said[:1]}
        names_thing = bool(said) and self._talk.is_thing(said) and not _is_direction(said[0])
        if verb in ("keep", "leave") and (
            "stay" in self._clause.cues or particles & {"open", "closed", "on", "off"}
        ):
            return []
        if particles & {"open", "closed"}:
            return self._simple("open" if "open" in particles else "close")
        if switched := self._switched(marked):
            return self._simple(switched)
        if not names_thing and (move := gesture(verb, self._clause, marked)):
            return [move]
        shows = (
            verb == "guess" and "me" in self._clause.words and bool(said) and bool(said[0].aspect)
        )
        if verb in ("look", "see", "check", "scan", "aim") or shows or self._is_showing(marked):
            return self._look(marked)
        if verb in roles.TOOLS and (verb != "pour" or self._is_pourable()):
            return self._with_tool(cast(Act, verb))
        if verb in _PLAIN:
            return self._simple(cast(Act, verb))
        special = {
            "turn": self._turn,
            "flip": self._turn,
            "use": self._use,
            "fill": self._fill,
            "swap": self._swap,
            "chill": self._chill,
        }
        if verb in special:
            return special[verb]()
        if verb == "keep":
            return self._move() if any("held" in it.marks for it in said) else []
        return self._move() if verb in (*_PLACING, *_CARRYING) else self._mention()

    def _mention(self) -> list[Step]:
        """ "Find the mug" and "feel along the shelf" only say what the next words are about."""
        said = self._said
        if (
            said
            and said[0].link == "into"
            and self._talk.things(unlinked(said), roles.THINGS["open"])
        ):
            return [self._step("open", said)]
        last = max((at for at, it in enumerate(said) if it.link == "to"), default=0)
        if said and self._talk.is_thing(said[last:]) and self._verb == "find":
            self._talk.note(unlinked(said[:last]) if last else ())
            self._mention_of(
                tuple(replace(it, link="in") if it.link == "into" else it for it in said[last:])
            )
        return []

    def _mention_of(self, said: Description) -> list[Step]:
        self._talk.bring_up(referent := self._talk.refer(said, roles.ANYTHING))
        self._talk.hints += referent.descriptions[:1]
        return []

    def _step(self, act: Act, thing: Description, role: Role | None = None) -> Step:
        role = role or roles.THINGS.get(act, roles.ANYTHING)
        referent = self._talk.refer(thing, role, again=self._again)
        word = self._clause.verb.word if self._clause.verb else ""
        return Step(act, referent, verb=f"{word} up" if "up" in self._particles else word)

    def _simple(self, act: Act) -> list[Step]:
        said = self._said
        if said and not self._talk.is_thing(said):
            return []
        if not said and (
            act not in ("open", "close", "on", "off", "sit")
            or self._verb not in (act, "turn", "push", "pull")
        ):
            return []
        if not said and act == "on" == self._verb:
            return []
        if act == "sit" and said and not said[0].link and said[1:]:
            self._verb = "put"
            return self._move()
        is_idle = (
            act == self._verb == "on"
            and not is_pronoun(said[0])
            and not self._talk.things(unlinked(said[:1]), roles.THINGS["on"])
        )
        if is_idle or (act == self._verb == "on" and said[0].link not in ("", "on")):
            self._verb = "find"
            return self._mention()
        return [self._step(act, said or IT)]

    def _switched(self, marked: set[str]) -> Act | None:
        verb, said = self._verb, self._said
        state = "off" if "off" in marked else "on" if "on" in marked else None
        if (
            verb in ("turn", "flip", "close", "on", "off")
            and state
            and not marked & {"over", "left", "right"}
        ):
            return cast(Act, state)
        if not said or not self._talk.is_thing(said):
            return None
        named = (
            self._talk.things(self._talk.hand or self._talk.refer(said[:1], roles.THINGS["on"]))
            if is_pronoun(said[0])
            else self._talk.things(unlinked(said[:1]))
        )
        if not any(it.running is not None for it in named):
            return None
        goes_nowhere = not any(it.link in (*GOAL_LINKS, "on") for it in said[1:])
        if (
            verb in ("put", "guess", "be")
            and goes_nowhere
            and self._particles & {"on", "off", "out"}
            and not said[0].link
        ):
            return "on" if "on" in self._particles else "off"
        is_fixed = all("graspable" not in it.affordances for it in named)
        runs = (
            verb == "run"
            or (verb in ("turn", "guess") and "up" in marked)
            or (verb == "take" and self._clause.words & {"going", "running"})
        )
        return "on" if runs and (is_fixed or goes_nowhere) and not said[0].link else None

    def _is_showing(self, marked: set[str]) -> bool:
        goes_nowhere = not any(it.link in GOAL_LINKS for it in self._said)
        held_up = self._verb == "hold" and "up" in marked
        return (
            (held_up or "closer" in marked)
            and goes_nowhere
            and self._verb in ("hold", "carry", "take", "go", "turn")
            and bool(self._said)
        )

    def _look(self, marked: set[str]) -> list[Step]:
        said, words = self._said, self._clause.words
        if said and not self._talk.is_thing(said):
            at = next((n for n in range(1, len(said)) if self._talk.is_thing(said[n:])), 0)
            said = said[at:] if at and self._verb != "check" else ()
            if not said and not words & {"way", "direction"}:
                return []
        inside = "in" in marked or "into" in marked or bool(said and said[0].aspect in _INSIDES)
        if not said and not (
            inside
            or (
                self._verb == "look"
                and not self._clause.has("subject", "me", "i")
                and (self._talk.fresh or self._talk.hand)
            )
        ):
            return []
        if self._verb == "aim" and not (said and said[0].link):
            return []
        step = self._step("search" if inside else "look", said or IT)
        step.how = "open" if self._verb == "check" else ""
        return [step]

    def _turn(self) -> list[Step]:
        said = self._said
        if not said or not self._talk.is_thing(said):
            return []
        if said[0].link in ("to", "toward"):
            return [self._step("look", said)]
        if said[0].link or (
            not self._talk.things(self._talk.hand or said, roles.MOVABLE)
            and not is_pronoun(said[0])
        ):
            return []
        step = self._step("flip", said)
        step.how = (
            "down"
            if "upside" in self._particles
            else "over"
            if "over" in self._particles or self._verb == "flip"
            else ""
        )
        return [step]

    def _is_pourable(self) -> bool:
        said = self._said
        named = (
            self._talk.things(said[:1])
            if said and not said[0].link and not is_pronoun(said[0])
            else []
        )
        return not named or any("pourable" in it.affordances for it in named)

    def _with_tool(self, act: Act) -> list[Step]:
        said = self._said
        if act == "pour":
            tool, thing = self._split(
                said, (*GOAL_LINKS, "in", "over", "on"), roles.TOOLS[act], roles.THINGS[act]
            )
            if not thing:
                return []
            tool = (
                tool if tool and self._talk.is_thing(tool) and self._talk.things(tool[:1]) else IT
            )
        else:
            thing, tool = self._split(
                said, ("with", "using"), roles.THINGS[act], roles.TOOLS[act], optional=True
            )
        if thing and not self._talk.is_thing(thing):
            return []
        return [self._tool_step(act, thing or IT, tool)] if said or self._talk.fresh else []

    def _tool_step(self, act: Act, thing: Description, tool: Description) -> Step:
        target = self._talk.refer(tool, roles.TOOLS[act]) if tool else None
        return Step(act, self._talk.refer(thing, roles.THINGS[act], besides=target), target)

    def _fill(self) -> list[Step]:
        thing, tool = self._split(
            self._said,
            ("with", "from", "using"),
            roles.THINGS["pour"],
            roles.TOOLS["pour"],
            optional=True,
        )
        return (
            [self._tool_step("pour", thing, tool)] if thing and self._talk.is_thing(thing) else []
        )

    def _use(self) -> list[Step]:
        said = self._said
        if not said or not self._talk.is_thing(said):
            return []
        if not self._is_true(said) and (applied := self._applied(("on", "to"))):
            return applied
        return [self._step("choose", said, roles.MOVABLE if is_pronoun(said[0]) else None)]

    def _applied(self, links: tuple[str, ...]) -> list[Step]:
        """As in "rub it over the table": the tool says what for."""
        for act in ("wipe", "cut", "stir"):
            tool, thing = self._split(
                self._said, links, roles.TOOLS[act], roles.THINGS[act], optional=True
            )
            meant = self._talk.hand if thing and is_pronoun(tool[0]) else tool
            if thing and meant and self._talk.things(meant, roles.TOOLS[act]):
                return [self._tool_step(act, thing, tool)]
        return []

    def _swap(self) -> list[Step]:
        wanted = (
            self._found[-1]
            if self._found[1:]
            else self._split(self._said, ("with",), roles.MOVABLE, roles.MOVABLE)[1]
        )
        return (
            [replace(self._step("take", wanted), swaps=True)]
            if wanted and self._talk.is_thing(wanted)
            else []
        )

    def _chill(self) -> list[Step]:
        self._said += (Phrase("in", ("fridge",)),)
        self._verb = "put"
        return self._move()

    def _move(self) -> list[Step]:
        verb, said, talk, cues = self._verb, self._said, self._talk, self._clause.cues
        word = self._clause.verb.word if self._clause.verb else ""
        if (
            verb == "return"
            and word.startswith("replace")
            and any(it.link == "with" for it in said[1:2])
        ):
            return self._swap()
        if verb == "run" and (
            applied := self._applied(
                ("over", "on", "at", "to") if word.startswith("appl") else ("over", "on", "at")
            )
        ):
            return applied
        is_home = "home" in cues or verb == "return" or "back" in self._particles
        at = next((n for n, it in enumerate(said) if self._is_old_spot(it)), None)
        if at is not None and (at or self._talk.hand):
            said, is_home, cues = said[:at], True, cues | {"home"}
        if not said or (said[0].link and not self._is_the_object(said)):
            if not self._has_no_walk(said, word, is_home="home" in cues):
                return self._walk(said, is_home)
            said = IT + said
        if verb == "take" and not talk.hand:
            said = tuple(it for it in said if it.marks != ("held",)) or IT
        if (
            not talk.is_thing(said)
            and (
                said[0].determiner != "the"
                or stem(said[0].words[-1] if said[0].words else "") in lexicon.ABSTRACT
                or verb in ("guess", "go", "give", "run", "hold")
            )
            and not said[0].rank
        ):
            return []
        if (
            said[-1].pronoun in ("there", "here")
            and said[1:]
            and (verb == "carry" or (verb == "take" and is_pronoun(said[0])))
        ):
            said = (*said[:-1], replace(said[-1], link="to"))
        if (
            said[-1].pronoun == "there"
            and is_home
            and not any(
                talk.things(it, roles.PLACE)
                and it is not talk.hand
                and not talk.things(it, roles.MOVABLE)
                for it in talk.fresh
            )
        ):
            said = said[:-1] or IT
        if (
            word == "get"
            and (last := self._clause.rest[-1]).word.endswith("ed")
            and last.tag != "noun"
        ):
            return self._mention_of(said)
        if (
            verb == "go"
            and not self._subject_length
            and not any(it.link in GOAL_LINKS for it in said[1:])
        ):
            return self._walk(said, is_home)
        sets = (
            verb in _PLACING
            or word == "have"
            or bool(self._subject_length and verb != "take")
            or (verb in ("carry", "pour") and word not in ("bring", "carry"))
        )
        sets |= "down" in self._particles or (word in ("get", "") and not self._is_true(said))
        floor = next((n for n, it in enumerate(said) if "floor" in it.marks and n), 0)
        if floor and sets and not any(it.link in ("on", "in", *GOAL_LINKS) for it in said[floor:]):
            step = replace(self._step("put", said[:floor]), how="floor")
            step.target = (
                talk.refer(said[floor + 1 :], roles.NEIGHBOUR) if said[floor + 1 :] else None
            )
            return [step]
        thing, goal = self._split(
            said,
            _SETTING_LINKS if sets else GOAL_LINKS,
            roles.MOVABLE,
            None,
            optional=verb not in ("put", "belong", "drop") or is_home or "in" in self._particles,
        )
        if (
            verb in ("push", "pull")
            and talk.things(thing, roles.THINGS["push"])
            and not talk.things(thing, roles.MOVABLE)
        ):
            step = self._step(cast(Act, verb), thing)
            return [replace(step, target=talk.refer(goal, roles.ANYTHING) if goal else None)]
        if goal:
            return self._put(thing, goal)
        return self._without_goal(thing, is_home, cues)

    def _put(self, thing: Description, goal: Description) -> list[Step]:
        step, link = self._step("put", thing), goal[0].link
        if self._verb in ("guess", "give", "go", "run") and not self._talk.things(
            step.thing or IT, roles.MOVABLE
        ):
            return []
        step.amount, here = goal[0].level or None, self._scene.here
        if step.amount and goal[0].words == ("shelf",) and here and here.is_open:
            link, step.target = "in", self._talk.known(here.key)
        elif self._talk.is_thing(goal):
            step.target = self._talk.refer(goal, roles.destination(link), besides=step.thing)
        step.how = {"into": "in", "onto": "on"}.get(link, link)
        step.is_back = "back" in self._particles or self._verb == "return"
        return [step]

    def _without_goal(self, thing: Description, is_home: bool, cues: set[str]) -> list[Step]:
        verb, particles = self._verb, self._particles
        if verb == "leave" and "anywhere" not in cues and "home" not in cues:
            self._talk.excluded.append(thing)
            return []
        if verb in ("guess", "give", "run", "go", "belong", "stand") and not (
            "home" in cues or particles & {"back", "down"}
        ):
            if (
                verb not in ("guess", "give")
                or is_pronoun(thing[0])
                or not self._talk.things(thing[:1])
            ):
                return []
            # Whatever the verb, a thing that is to come out of somewhere is to be picked up.
            leaves = any(it.link == "from" for it in thing[1:2]) and self._talk.things(
                thing, roles.MOVABLE
            )
            return (
                [replace(self._step("take", thing), implied=True)]
                if leaves
                else self._mention_of(thing)
            )
        comes_out = (
            "out" in particles or "up" in particles or any(it.link == "from" for it in thing)
        )
        if (
            verb in ("take", "hold", "keep", "carry", "pull", "push")
            and not ("down" in particles and verb != "take")
            and "anywhere" not in cues
        ) and (
            not is_home
            or (comes_out and "home" not in cues)
            or not (self._talk.hand or self._scene.memory.placed)
        ):
            step = self._step("take", thing, roles.MOVABLE if verb in ("hold", "keep") else None)
            return [
                replace(
                    step,
                    how="hold" if verb in ("hold", "keep") else "carry" if verb == "carry" else "",
                )
            ]
        step = self._step("put", thing)
        if "anywhere" in cues:
            step.how = "away"
        elif is_home:
            step.how = "back"
        elif particles & {"in", "on"}:
            step.how = "in" if "in" in particles else "on"
            step.target = self._talk.refer(
                (Phrase(pronoun="there"),), roles.destination(step.how), besides=step.thing
            )
        elif "down" in particles or verb == "drop" or step.verb == "drop":
            step.how = "down"
        else:
            step.how = "usual" if verb == "add" else ""
        return [step]

    def _is_old_spot(self, phrase: Phrase) -> bool:
        is_spot = (
            phrase.link != "from"
            and bool(phrase.words)
            and stem(phrase.words[-1]) in lexicon.SPOTS | {"one"}
        )
        is_old = lexicon.FORMER.intersection(phrase.words) or (
            phrase.determiner in ("its", "that")
            and phrase.words[0:1] != ("one",)
            and len(phrase.words) == 1
        )
        comes_from = "back" in self._particles or self._verb == "return"
        return is_spot and bool(
            is_old or (comes_from and phrase.words[-1] != "one" and len(phrase.words) == 1)
        )

    def _is_the_object(self, said: Description) -> bool:
        """In "toss in the carrot" and "take off the lid" the preposition belongs to the verb."""
        named = self._talk.things(unlinked(said[:1])) if not is_pronoun(said[0]) else []
        is_loose = (
            bool(named) and not any(map(roles.PLACE.suits, named)) and self._verb in ("put", "add")
        )
        if said[0].link in ("in", "on") and is_loose:
            self._particles.add(said[0].link)
        return (said[0].link in ("in", "on") and is_loose) or (
            said[0].link == "is" and not said[0].marks
        )

    def _has_no_walk(self, said: Description, word: str, *, is_home: bool) -> bool:
        """Whether a verb without an object is about the thing in hand, or the one just named."""
        talk, verb = self._talk, self._verb
        if word == "stand" or verb == "go" or not (talk.hand or talk.fresh):
            return False
        if not said:
            return (
                bool(
                    is_home
                    or self._particles & {"up", "down", "back", "out"}
                    or verb == "drop"
                    or (word in ("take", "grab", "lift") and talk.fresh)
                )
                and verb != "guess"
            )
        if said[0].link in ("to", "toward") and word in (
            "move",
            "return",
            "get",
            "run",
            "scoot",
            "pop",
        ):
            return (
                word == "move"
                and not talk.hand
                and any(
                    talk.things(it, roles.MOVABLE) and it.head.link != "to"
                    for it in talk.fresh[-1:]
                )
            )
        return verb in ("put", "add", "carry", "leave", "take", "return")

    def _walk(self, said: Description, is_back: bool) -> list[Step]:
        if self._verb not in (
            "go",
            "carry",
            "return",
            "run",
            "take",
            "stand",
            "guess",
            "put",
            "find",
        ):
            return []
        ahead = next((n for n, it in enumerate(said) if self._talk.is_thing(said[n:])), 0)
        at = next((n for n, it in enumerate(said) if it.link in GOAL_LINKS), ahead)
        said = said[at:]
        if (
            said
            and self._talk.is_thing(said)
            and (self._verb == "go" or said[0].link in (*GOAL_LINKS, "near", "at", "before"))
        ):
            return [self._step("go", said)]
        if (
            is_back
            and said
            and {*said[0].words} & {"area", "station", "spot"}
            and (here := self._scene.here)
        ):
            # "Return to your work area" names no furniture.
            return [Step("go", Referent(key=here.key))]
        return (
            [Step("go", how="back")]
            if is_back and self._verb in ("go", "return") and "to" not in self._clause.words
            else []
        )

    def _is_true(self, description: Description) -> bool:
        return not is_pronoun(description[0]) and bool(self._talk.things(description))

    def _split(
        self,
        said: Description,
        links: tuple[str, ...],
        first: Role,
        second: Role | None,
        *,
        optional: bool = False,
    ) -> tuple[Description, Description]:
        """Where the thing's description ends and the other's begins, by which reading fits best."""
        options = (
            [(self._cost(said, first) + AMISS / 2, len(said), said, tuple[Phrase, ...]())]
            if optional and said
            else []
        )
        for at in range(max(self._subject_length, 0 if second else 1), len(said)):
            link = said[at].link
            if link not in links:
                continue
            # "From" tells of the thing, wherever it stands.
            source = next(
                (n for n in range(at + 1, len(said)) if said[n].link == "from"), len(said)
            )
            thing, goal = said[:at] + said[source:], said[at:source]
            cost = self._cost(thing, first) + self._cost(goal, second or roles.destination(link))
            is_vague = is_pronoun(goal[0]) or link in ("at", *BESIDE_LINKS)
            cost += (
                -2 * FLAW
                if link in GOAL_LINKS and self._talk.is_thing(goal)
                else AMISS / 2 * is_vague
            )
            options.append(
                (
                    cost + AMISS * (not second and self._is_there_already(thing, goal)),
                    at,
                    thing,
                    goal,
                )
            )
        return min(options, key=lambda it: (round(it[0]), it[1]))[2:] if options else (said, ())

    def _cost(self, description: Description, role: Role) -> float:
        if not description:
            return 0.0
        description = self._talk.bound(unlinked(description))
        if is_pronoun(description[0]):
            if not description[1:]:
                return 0.0
            if self._talk.hand and role.in_hand:
                return AMISS * 2
        elif self._scene.namer.rooms(description[0]):
            return AMISS
        elif not self._talk.is_thing(description):
            return FLAW
        costs, things = fit(self._scene, description), self._scene.observation.things
        suited = (cost for key, cost in costs.items() if key in things and role.suits(things[key]))
        stray = sum(it.link in GOAL_LINKS for it in description[1:])
        return min(FLAW, *suited, FLAW) + AMISS * stray

    def _is_there_already(self, thing: Description, goal: Description) -> bool:
        if not thing or is_pronoun(thing[0]) or is_pronoun(goal[0]) or self._talk.hand:
            return False
        things, places = self._talk.things(thing), self._talk.things(unlinked(goal))
        if goal[0].link in BESIDE_LINKS:
            return any(parent(it) == parent(other) for it in things for other in places)
        return bool(things) and all(
            any(parent(it) == place.key for place in places) for it in things
        )


def _is_direction(phrase: Phrase) -> bool:
    """As in "turn to your left", which names no thing."""
    return (
        phrase.is_placed
        and not (phrase.words or phrase.printed)
        and phrase.link in ("is", "")
        and not phrase.count
    )


def unplaced(step: Step) -> Referent | None:
    """The thing of a step that says nothing of where it goes."""
    is_open = (step.act == "take" and step.how != "hold") or (
        step.act == "put" and not step.target and step.how in ("", "usual", "down")
    )
    return step.thing if is_open else None
