"""Orders that move something: a thing into the hand or to a place, or the wearer."""

from dataclasses import replace
from typing import cast

from egobench.assistant.humans.literal import lexicon, meaning
from egobench.assistant.humans.literal.arguments import Arguments
from egobench.assistant.humans.literal.meaning import (
    GOAL_LINKS,
    IT,
    THERE,
    Act,
    Description,
    Phrase,
    Step,
)
from egobench.assistant.humans.literal.memory import parent
from egobench.assistant.humans.literal.roles import ANY, MOVABLE, PLACE, THINGS, destination

_HOLDING = ("take", "carry", "hold", "keep", "push", "pull")
_VAGUE = ("guess", "give", "run", "go", "belong", "stand")
"""Verbs that ask for nothing unless a thing and a place go with them."""
_ON_FOOT = ("move", "return", "get", "run", "scoot", "pop", "relocate")
_SETTING_LINKS = (*GOAL_LINKS, "on", "in", "at", "vacated", *meaning.BESIDE_LINKS)


class Move:
    def __init__(self, order: Arguments) -> None:
        self._order, self._talk, self._particles = order, order.talk, order.particles
        self._cues = order.clause.cues | {"home" for it in order.said if self._is_old_spot(it)}
        self._is_back = "home" in self._cues or order.verb == "return" or "back" in order.particles

    def step(self) -> Step | None:
        order, talk, word = self._order, self._talk, self._order.word
        said = order.said = tuple(it for it in order.said if not self._is_old_spot(it))
        is_thrown = word in ("throw", "toss") and self._particles & {"away", "out"}
        if order.is_thing and not said[1:] and (is_thrown or word in ("bin", "refrigerate")):
            said += (Phrase("in", ("fridge" if order.verb == "chill" else "bin",)),)
        if not said or (said[0].link and not self._is_the_object(said[0])):
            if not self._is_about_the_topic():
                return self._walk()
            said = IT + said
        if any(it.marks == ("held",) for it in said[1:]) and not talk.hand:
            order.verb, said = "hold", tuple(it for it in said if it.marks != ("held",))
        elif order.verb == "keep" and (self._is_back or self._names_a_place(said)):
            order.verb = "put"
        elif order.verb == "keep" and not any("held" in it.marks for it in said):
            return None
        there = tuple(it for it in said[1:] if it.pronoun in ("there", "here"))
        is_carried = order.verb in ("carry", "run") or (said[0].is_pronoun and not said[2:])
        is_carried &= order.verb != "hold"
        if (
            word == "take"
            and there == said[1:2] != ()
            and (place := talk.things(talk.refer(THERE, PLACE)))
        ):
            is_carried |= not any(parent(it) == place[0].key for it in talk.things(said))
        if "anywhere" in self._cues:
            said = tuple(it for it in said if it not in there)
        elif there and is_carried and not meaning.first_link(said, GOAL_LINKS):
            is_named = any(not talk.things(it, MOVABLE) and talk.things(it) for it in talk.fresh)
            goal = meaning.relinked(there, "to")[: is_named or not self._is_back]
            said = (*(it for it in said if it not in there), *goal)
        order.said = said
        if order.verb == "go" and not (order.subject_length or order.link_at(*GOAL_LINKS)):
            return self._walk()
        is_done = any(it.tag == "word" and it.word[-2:] == "ed" for it in order.clause.rest[-1:])
        return order.find() if word == "get" and is_done else self._send()

    def _send(self) -> Step | None:
        order, talk, verb, said = self._order, self._talk, self._order.verb, self._order.said
        is_there = talk.hand or order.link_at("from") or (said[0].words and talk.things(said))
        sets = verb not in ("take", "hold", "keep", "push", "pull", "run")
        sets |= "down" in self._particles or (order.word == "get" and not is_there)
        floor = next((n for n, it in enumerate(said) if "floor" in it.marks), 0)
        # In "put it in the hamper on the floor", it is the hamper that is on the floor.
        is_sent = order.link_at("on", "in", *GOAL_LINKS) in range(1, floor)
        is_sent = is_sent and (said[0].is_pronoun or not talk.is_true(said[:floor]))
        is_sent |= bool(meaning.first_link(said, ("on", "in", *GOAL_LINKS), floor))
        if floor and sets and not is_sent:
            beside = talk.refer(said[floor + 1 :], ANY) if said[floor + 1 :] else None
            return replace(order.on("put", said[:floor], "floor"), target=beside)
        needs_place = verb in ("put", "belong", "drop", "sit") and "in" not in self._particles
        links = _SETTING_LINKS if sets else GOAL_LINKS
        thing, goal = order.split(links, MOVABLE, None, optional=self._is_back or not needs_place)
        is_loose = order.is_thing and order.names(MOVABLE)
        if verb in ("push", "pull") and talk.things(thing, THINGS["push"]) and not is_loose:
            target = talk.refer(goal, ANY) if goal else None
            return replace(order.on(cast(Act, verb), thing), target=target)
        if not goal:
            return self._without_goal(thing)
        if verb in _VAGUE and not (order.subject_length or is_loose):
            return None
        if thing and thing[0].is_pronoun and goal[0].determiner == "that" and goal[0].words:
            order.besides = talk.refer(goal, destination(goal[0].link))
        step, here, link = order.on("put", thing), talk.scene.here, goal[0].link
        step.amount, step.is_back = goal[0].level or None, self._is_back
        if step.amount and goal[0].words == ("shelf",) and here and here.is_open:
            step.send(talk.known(here.key), "in")
        elif goal == (Phrase("on", marks=("top",)),):
            step.send(talk.refer(THERE, PLACE, step.thing), "on")
        elif order.namer.is_thing(goal):
            step.send(talk.refer(goal, destination(link), step.thing), link)
        step.implied |= step.target is None
        return step

    def _without_goal(self, thing: Description) -> Step | None:
        order, talk, verb, particles = self._order, self._talk, self._order.verb, self._particles
        is_home, is_back = "home" in self._cues, self._is_back
        comes_out = (particles & {"out", "up"} or order.link_at("from")) and not is_home
        if "anywhere" in self._cues and not is_home:
            return order.on("put", thing, "away")
        if verb == "leave" and not is_home:
            talk.excluded.append(thing)
            return None
        if verb in _VAGUE and not (is_back or particles & {"down", "in"}):
            is_named = order.is_thing and (order.subject_length or not thing[0].is_pronoun)
            if is_named and comes_out and talk.things(thing[:1], MOVABLE):
                # Whatever the verb, a thing that is to come out of somewhere is to be picked up.
                return replace(order.on("take", thing), implied=True)
            return order.find() if is_named else None
        returns = is_back and (talk.hand or talk.scene.memory.placed) and not comes_out
        returns = returns and ("back" in particles or verb != "take")
        is_lowered = "in" in particles or ("down" in particles and verb != "take")
        if verb in ("hold", "keep") and not is_lowered:
            return order.on("take", thing, "hold", MOVABLE)
        if (verb == "carry" or order.word == "take") and "over" in particles and not is_back:
            step = order.on("put", thing)
            step.send(
                talk.refer(THERE, PLACE, step.thing) if talk.hints and not talk.moved else None,
                "to",
            )
            return step
        if verb in _HOLDING and not (returns or is_lowered):
            step = order.on("take", thing)
            step.implied |= bool(meaning.first_link(order.said, GOAL_LINKS))
            return step
        step = order.on("put", thing, "back" if is_back else "usual" * (verb in ("add", "follow")))
        if not is_back and (link := min(particles & {"in", "on"}, default="")):
            step.send(talk.refer(THERE, destination(link), step.thing), link)
        elif not is_back and ("down" in particles or "drop" in (verb, order.word)):
            step.how = "down"
            if talk.pointed_at and talk.pointed_at is not step.thing:
                step.send(talk.pointed_at, "")
        return step

    def _names_a_place(self, said: Description) -> bool:
        return any(it.link in ("in", "on") and self._talk.things((it,), PLACE) for it in said[1:])

    def _is_old_spot(self, phrase: Phrase) -> bool:
        is_spot = phrase.link != "from" and phrase.last in (*lexicon.SPOTS, "one")
        is_own = phrase.determiner in ("its", "that") or self._order.verb == "return"
        is_own = (is_own or "back" in self._particles) and phrase.words[0:1] != ("one",)
        is_former = not lexicon.FORMER.isdisjoint(phrase.words)
        return is_spot and (is_former or (is_own and not phrase.words[1:]))

    def _is_the_object(self, head: Phrase) -> bool:
        """In "toss in the carrot" the preposition belongs to the verb."""
        named = self._talk.things((head,)) if head.words else []
        is_loose = named and not any(map(PLACE.suits, named))
        if head.link in ("in", "on") and self._order.verb in ("put", "add") and is_loose:
            self._particles.add(head.link)
            return True
        return head.link == "is" and not head.marks

    def _is_about_the_topic(self) -> bool:
        """Whether a verb without an object is about the thing in hand, or the one just named."""
        order, talk, word = self._order, self._talk, self._order.word
        is_on_foot = order.clause.words & {"steps", "paces", "stand"} or order.verb in (
            "go",
            "guess",
        )
        is_on_foot = is_on_foot or (
            order.verb == "put" and "from" in order.marks and not order.link_at(*GOAL_LINKS)
        )
        if is_on_foot or not (talk.hand or talk.fresh):
            return False
        if not order.said:
            is_brisk = (
                word in ("take", "grab", "lift", "hold") and talk.fresh and not order.clause.rest
            )
            is_led = self._particles & {"up", "down", "back", "out"} or "home" in self._cues
            return bool(
                is_brisk or is_led or order.verb == "drop" or (word == "replace" and talk.hand)
            )
        if order.said[0].link in ("to", "toward", "at", "nearest") and word in _ON_FOOT:
            return word == "move" and not talk.hand and talk.topic is talk.fresh[-1]
        return order.verb in ("put", "add", "carry", "leave", "take", "return", "hold")

    def _walk(self) -> Step | None:
        order, talk, verb, here = self._order, self._talk, self._order.verb, self._talk.scene.here
        at = order.link_at(*GOAL_LINKS)
        is_goal = at and order.namer.is_thing(order.said[at:])
        said = order.said[at:] if is_goal else order.from_the_thing()
        if verb in ("hold", "keep", "leave", "add", "push", "pull", "drop"):
            return None
        is_led = said and (
            verb == "go" or said[0].link in (*GOAL_LINKS, "near", "nearest", "before")
        )
        is_led = is_led or (said and order.word in _ON_FOOT and said[0].pronoun == "there")
        is_led = is_led or (said and order.clause.has("subject", "you") and order.word == "have")
        if is_led and order.namer.is_thing(said):
            return order.on("go", said)
        if self._is_back and here and order.clause.words & {"area", "station"}:
            # "Return to your work area" names no furniture.
            return Step("go", talk.known(here.key))
        is_on_foot = verb in ("go", "return") or order.word == "move"
        if (
            not is_on_foot
            or any(it.link in GOAL_LINKS or not it.link for it in order.said)
            or order.clause.mood != "order"
        ):
            return None
        is_pointed = talk.fresh and order.namer.is_furniture(talk.fresh[-1].head)
        if is_pointed and ("over" in self._particles or not order.clause.rest):
            return order.on("go", THERE)
        return Step("go", how="back") if self._is_back else None
