"""Makes a step of one clause that asks for something."""

from dataclasses import replace
from typing import cast

from egobench.assistant.humans.literal.arguments import Arguments
from egobench.assistant.humans.literal.descriptions import describe
from egobench.assistant.humans.literal.gestures import gesture
from egobench.assistant.humans.literal.meaning import GOAL_LINKS, IT, Act, Description, Phrase, Step
from egobench.assistant.humans.literal.moves import Move
from egobench.assistant.humans.literal.roles import ANY, MOVABLE, THINGS, TOOLS

_PLAIN = ("open", "close", "on", "off", "cook", "sit", "type", "answer", "choose", "unable")
_RAISING = ("take", "carry", "hold", "push", "pull", "turn", "put")


class Order(Arguments):
    def step(self) -> Step | None:
        verb, particles, said = self.verb, self.particles, self.said
        is_left = "stay" in self.clause.cues or particles & {"open", "closed", "on", "off"}
        if verb in ("keep", "leave") and is_left:
            return None
        is_tried = self.word == "try" and self.link_at("on", "in") and said[0].pronoun
        if verb == "choose" and (is_tried or self.link_at(*GOAL_LINKS)):
            self.verb = verb = "put"
        if particles & {"open", "closed"}:
            return self._simple("open" if "open" in particles else "close")
        if verb in ("find", "press"):
            return self.find()
        if switched := self._switched():
            return self._simple(switched)
        is_in_place = not self.is_thing or said[0].words == ("room",)
        if is_in_place and (move := gesture(verb, self.clause, self.marks)):
            return move
        if verb in ("look", "see", "check", "scan", "aim") or self._is_showing():
            return self._look()
        if verb == "fill" or (verb in TOOLS and (verb != "pour" or self.names(TOOLS["pour"]))):
            return self._with_tool(cast(Act, verb.replace("fill", "pour")))
        if verb in ("go", "guess", "run") and self._is_wiping():
            return self._tool_step("wipe", said[: self.link_at("with") or None], IT)
        if verb in _PLAIN and not (verb == "sit" and self.is_thing and self._is_set_down()):
            return self._simple(cast(Act, verb))
        if verb == "swap" or (self.word.startswith("replac") and self.link_at("with")):
            return self._swap()
        if verb in ("turn", "flip", "use"):
            return self._use() if verb == "use" else self._turn()
        links = ("over", "on", *["to"] * self.word.startswith("appl"))
        return (self._applied(links) if verb == "run" else None) or Move(self).step()

    def _is_wiping(self) -> bool:
        """With a cloth in hand, "go over the desk" is no walk."""
        talk, head = self.talk, next(iter(self.said), Phrase())
        is_over = head.link == "over" or (not head.link and self.link_at("with"))
        has_cloth = talk.hand and talk.things(talk.hand, TOOLS["wipe"])
        return bool(is_over and has_cloth and self.namer.is_furniture(head))

    def _is_set_down(self) -> bool:
        """As in "sit the bear on the bed"."""
        return not self.said[0].link and self.names(MOVABLE)

    def _simple(self, act: Act) -> Step | None:
        said, is_start = self.said, act == self.verb == "on"
        if is_start and said and (said[0].link not in ("", "on") or not self.names(THINGS["on"])):
            return self.find()
        stands_alone = act in ("open", "close", "off", "sit", "on") and not is_start
        stands_alone &= not any(it.tag in ("noun", "word") for it in self.clause.rest)
        is_plain = stands_alone and (self.talk.fresh or self.particles or " " in self.word)
        is_plain = is_plain or (stands_alone and act == "sit")
        return self.on(act, said or IT) if self.is_thing or is_plain else None

    def _switched(self) -> Act | None:
        verb, said, talk, marks = self.verb, self.said, self.talk, self.marks
        is_switching = verb in ("turn", "flip", "close", "on", "off")
        is_switching &= self.clause.verb.form != "noun" and "place" not in self.clause.words
        if is_switching and marks & {"on", "off"} and not marks & {"over", "left", "right"}:
            return "off" if "off" in marks else "on"
        if self.word == "put" and said and said[0].link == "on" and not (said[1:] or talk.hand):
            return "on" if talk.things(said, THINGS["on"]) else None
        is_sent = self.link_at(*GOAL_LINKS) or any(it.pronoun for it in said[1:])
        if not self.is_thing or said[0].link or is_sent:
            return None
        about = talk.hand or talk.refer(IT, THINGS["on"]) if said[0].is_pronoun else said[:1]
        if not talk.things(about, THINGS["on"]):
            return None
        is_put = verb in ("put", "guess") and self.particles & {"on", "off", "out"}
        if is_put or (self.word in ("get", "have") and "on" in self.particles):
            return "on" if "on" in self.particles else "off"
        starts = (verb in ("turn", "guess") and "up" in marks) or (verb == "run" and marks == {""})
        starts |= self.word == "crank"
        return (
            "on"
            if starts or self.clause.words - {self.word} & {"going", "running", "burn"}
            else None
        )

    def _is_showing(self) -> bool:
        if not self.is_thing or (self.link_at(*GOAL_LINKS) and self.verb != "hold"):
            return False
        is_flashed = self.verb == "guess" and "me" in self.clause.words and self.said[0].aspect
        is_raised = "closer" in self.marks or (self.verb == "hold" and "up" in self.marks)
        return bool(is_flashed) or (is_raised and self.verb in _RAISING)

    def _look(self) -> Step | None:
        clause, talk, verb, said = self.clause, self.talk, self.verb, self.from_the_thing()
        head = said[0] if said else Phrase()
        if head.level and not talk.things(said) and talk.scene.here:
            said = (Phrase(pronoun="there"),)
        inside = self.marks & {"in", "into"} or clause.words & {"interior", "internal", "contents"}
        is_bare = not (self.said or clause.has("noun")) and (talk.fresh or clause.mood == "order")
        is_own = clause.has("subject", "i") and clause.joint != "run-on" and not clause.asks
        is_bare = is_bare and not is_own
        has_topic = talk.fresh or (talk.hand and clause.mood == "order")
        is_plain = is_bare and (inside or (verb in ("look", "see") and has_topic))
        first = clause.rest[0].phrase if clause.rest else None
        is_idle = verb == "check" and first and not (self.namer.is_thing((first,)) or head.aspect)
        if not (said or is_plain) or is_idle or (verb == "aim" and not head.link):
            return None
        act: Act = "search" if inside or head.aspect in ("inside", "interior") else "look"
        return self.on(act, said or IT, "open" * (verb == "check"))

    def _turn(self) -> Step | None:
        link = self.said[0].link if self.is_thing else None
        if link in ("to", "toward"):
            return self.on("look", self.said)
        if link not in ("", "over") or not self.names(MOVABLE):
            return None
        is_over = "over" in self.particles or self.verb == "flip"
        return self.on("flip", self.said, "down" if "upside" in self.marks else "over" * is_over)

    def _with_tool(self, act: Act) -> Step | None:
        if self.verb == "pour":
            tool, thing = self.split((*GOAL_LINKS, "in", "over", "on"), TOOLS[act], THINGS[act])
            tool = tool if tool and self.talk.things(tool[:1]) else IT
        else:
            links = ("with", "using", "from" if act == "pour" else "with")
            thing, tool = self.split(links, THINGS[act], TOOLS[act], optional=True)
            thing = thing or (IT if tool or (self.talk.fresh and not self.clause.cues) else ())
        return self._tool_step(act, thing, tool) if thing and self.namer.is_thing(thing) else None

    def _tool_step(self, act: Act, thing: Description, tool: Description) -> Step:
        target = self.talk.refer(tool, TOOLS[act]) if tool else None
        return Step(act, self.talk.refer(thing, THINGS[act], target), target)

    def _use(self) -> Step | None:
        if not self.is_thing:
            return None
        is_it = self.said[0].is_pronoun
        applied = self._applied(("on", "to")) if is_it or not self.talk.things(self.said) else None
        return applied or self.on("choose", self.said, role=MOVABLE if is_it else None)

    def _applied(self, links: tuple[str, ...]) -> Step | None:
        """As in "rub it over the table": the tool says what for."""
        for act in ("wipe", "cut", "stir"):
            tool, thing = self.split(links, TOOLS[act], THINGS[act], optional=True)
            meant = self.talk.hand if tool and tool[0].is_pronoun else tool
            if thing and meant and self.talk.things(meant, TOOLS[act]):
                return self._tool_step(act, thing, tool)
        return None

    def _swap(self) -> Step | None:
        found = describe(self.clause.rest, self.namer)
        wanted = found[-1] if found[1:] else self.split(("with", "for"), ANY, ANY)[1]
        is_named = wanted and self.namer.is_thing(wanted)
        return replace(self.on("take", wanted), swaps=True) if is_named else None
