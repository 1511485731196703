"""Ties a reply's mentions to the talk so far, and so says what "it" and "the blue one" mean."""

from collections.abc import Iterator
from dataclasses import replace

from egobench.assistant.humans.literal import lexicon
from egobench.assistant.humans.literal.describing import describe, preposition
from egobench.assistant.humans.literal.grounding import fit, likeliest
from egobench.assistant.humans.literal.meaning import PLACE_LINKS, Description, Referent
from egobench.assistant.humans.literal.memory import Scene
from egobench.assistant.humans.literal.naming import FLAW, OTHER_NAME
from egobench.assistant.humans.literal.parsing import Mention
from egobench.assistant.humans.literal.roles import (
    ANY,
    MOVABLE,
    NEIGHBOUR,
    PLACE,
    THINGS,
    TOOLS,
    Role,
)
from egobench.assistant.humans.literal.tokens import Speech

SMALL_M, THIN_M = 0.2, 0.005
"""Nobody says "there" of a mug, or of a sheet of paper."""


class Discourse:
    def __init__(self, scene: Scene, speech: Speech, *, is_answer: bool = False) -> None:
        self._scene, self._speech, self._namer = scene, speech, scene.namer
        self._memory, self._referents = scene.memory, dict[Mention, Referent]()
        self._names_sides = is_answer or scene.memory.heard_sides
        self._names_sides |= bool(speech.words & {"left", "leftmost", "pair", "two"})
        self._hand = self._known(scene.held.key) if scene.held else None
        self._descriptions: dict[Mention, Description] = {}

    def _known(self, key: str) -> Referent:
        return next((it for it in self._memory.topics[::-1] if it.key == key), Referent(key=key))

    def description(self, mention: Mention, *, is_landmark: bool = False) -> Description:
        if mention not in self._descriptions:
            self._descriptions[mention] = self._described(mention, is_landmark)
        return self._descriptions[mention]

    def _described(self, mention: Mention, is_landmark: bool) -> Description:
        """The words as they stand, with the things that they lean on tied down."""
        said = describe(mention, self._speech, self._namer.vocabulary)
        if "unsure" in said.marks and self._names_sides and not said.is_vague:
            marks = tuple(it for it in said.marks if it != "unsure")
            said = replace(said, marks=marks)
        links = []
        for link, other in mention.links:
            how = preposition(other, self._speech) if link == "at" else link
            links.append((how, self._anchor(how, other)))
        return self._as_a_whole(replace(said, links=tuple(links)), is_landmark)

    def _as_a_whole(self, said: Description, is_landmark: bool) -> Description:
        """ "The door of the fridge" is the fridge, and "the door" or "that same one" is "it"."""
        is_part = all(lexicon.stem(it) in lexicon.ASPECTS for it in said.words)
        is_part = is_part and not self._is_named(said, is_landmark)
        for whole in said.places[:1] if not said.pronoun else ():
            if (is_part and (said.words or said.level)) or self._namer.is_label(said, whole):
                return replace(whole, level=said.level or whole.level)
        is_blank = said.words and (is_part or {*said.words} <= {"same", "one"})
        is_bare = not (said.is_located or said.printed or said.is_vague)
        is_it = is_blank and is_bare and said.determiner in ("", "that")
        return Description(pronoun="it") if is_it else said

    def _is_named(self, said: Description, is_landmark: bool) -> bool:
        things = self._scene.things if is_landmark else self._scene.observation.things
        heads = (self._namer.terms[key].heads for key in things)
        return any(lexicon.stem(word) in it for it in heads for word in said.words)

    def _anchor(self, link: str, mention: Mention) -> Description:
        role = PLACE if link in PLACE_LINKS else MOVABLE
        said = self.description(mention, is_landmark=True)
        earlier = self._referents.get(mention)
        if earlier and self._hand and self._scene.held in likeliest(self._scene, earlier):
            earlier = self._hand
        if said.pronoun or (earlier and len(likeliest(self._scene, earlier)) == 1):
            meant = earlier or next(self._candidates(role, said.pronoun == "there"), None)
            things = likeliest(self._scene, meant) if meant else []
            return replace(said, keys=tuple(it.key for it in things))
        return self.with_noun(said, role, mention.anchor) if link in PLACE_LINKS else said

    def refer(self, mention: Mention, role: Role, besides: Referent | None = None) -> Referent:
        """The referent that a mention means: one already spoken of, or a new one."""
        said = self.description(mention, is_landmark=role is THINGS["go"])
        same = self._referents.get(mention)
        if same and (not said.pronoun or role is NEIGHBOUR or self._may_be(same, role)):
            return same
        if role is THINGS["take"] and not self._hand:
            # "Take it in your hand" does not say that it is there yet.
            said = replace(said, marks=tuple(it for it in said.marks if it != "held"))
        if said.pronoun:
            referent = self._antecedent(said, role, besides)
        elif (role is MOVABLE or "held" in said.marks) and self._hand and self._may_be_held(said):
            referent = self._hand
        else:
            referent = Referent(self._after_the_last(self.with_noun(said, role, mention.anchor)))
        self._referents[mention] = referent
        return referent

    def _may_be_held(self, said: Description) -> bool:
        """Whether the wearer cannot check the name, as with "the cargo" or, by feel, "the milk"."""
        scene, terms = self._scene, self._namer.terms[self._scene.observation.held or ""]
        is_unknown = not self._namer.noun(said) or (
            scene.persona.blind and terms.heads & lexicon.PACKAGES
        )
        is_unknown = is_unknown and lexicon.BODY.isdisjoint(map(lexicon.stem, said.words))
        if said.marks == ("held",) and not (said.links or said.ranks):
            return bool(is_unknown)
        return bool(is_unknown) and not (said.is_located or said.printed or likeliest(scene, said))

    def _after_the_last(self, said: Description) -> Description:
        """ "The next one" is counted on from the one before."""
        if "next" not in said.words or said.is_placed:
            return said
        earlier = (it.description for it in reversed(self._referents.values()))
        if last := next((it for it in earlier if it.ranks), None):
            return replace(last, ranks=(last.rank + (1 if last.rank > 0 else -1),))
        if key := self._memory.just_looked_at:
            return replace(said, links=(*said.links, ("rightof", Description(keys=(key,)))))
        return said

    def with_noun(self, said: Description, role: Role, at: int = 0) -> Description:
        """ "The blue one" is of the kind that was last named, held, or about to be used."""
        scene, namer = self._scene, self._namer
        is_generic = {*map(lexicon.stem, said.words)} & (lexicon.ANYTHING - {"one"})
        is_recalled = {"looked", "handled", "opened"} & {*said.marks}
        if not namer.is_blank(said) or is_generic or is_recalled or said.level or namer.rooms(said):
            return said
        if said.is_vague and not said.is_located:
            # "The correct one" is not the only one of the kind last named.
            return said
        heard = map(lexicon.stem, self._speech.before(at))
        named = [*map(self._kind_of, reversed(self._referents.values()))]
        named += filter((namer.vocabulary.heads - lexicon.COLOUR_WORDS).__contains__, heard)
        earlier = (self._hand, *self._memory.topics[:-4:-1], *map(self._known, scene.planned(3)))
        others = {namer.noun(it) for it in said.places}
        least = min(fit(scene, said).values(), default=FLAW)
        for noun in dict.fromkeys((*named, *(self._kind_of(it) for it in earlier if it))):
            whole = replace(said, words=(*(it for it in said.words if it != "one"), noun or ""))
            things = likeliest(scene, whole, role) if noun and noun not in others else []
            is_loose = any(it.kind == "object" for it in things)
            if {"low", "narrow"} & {*said.marks}:
                is_apt = not (role.is_place and is_loose)
            else:
                is_apt = role.is_place or not said.is_placed or is_loose
            is_apt &= len(things) > (said.determiner == "other" and not said.is_located)
            if is_apt and fit(scene, whole)[things[0].key] <= least + OTHER_NAME:
                return whole
        return said

    def _kind_of(self, referent: Referent) -> str | None:
        terms = self._namer.terms.get(referent.key or "")
        return terms.main if terms else self._namer.noun(referent.description)

    def _antecedent(self, said: Description, role: Role, besides: Referent | None) -> Referent:
        scene, is_there = self._scene, said.pronoun == "there"
        is_place = is_there or (role.is_place and role is not NEIGHBOUR)
        options = [it for it in self._candidates(role, is_place) if it is not besides]
        if is_there:
            options.sort(key=lambda it: not self._is_roomy(it))
        if not (options and said.links):
            return options[0] if options else Referent(replace(said, pronoun=""))
        there = likeliest(scene, replace(said, pronoun=""), role)
        fitting = (it for it in options if any(each in there for each in likeliest(scene, it)))
        meant = options[0] if options[0] is self._hand else next(fitting, options[0])
        if not meant.key:
            return Referent(meant.description.narrowed(said))
        is_elsewhere = there and scene.things.get(meant.key) not in (*there, scene.held)
        return Referent(replace(said, pronoun="")) if is_elsewhere else meant

    def _is_roomy(self, referent: Referent) -> bool:
        places = likeliest(self._scene, referent, PLACE)
        return not places or any(max(it.size) > SMALL_M and it.size[2] > THIN_M for it in places)

    def _candidates(self, role: Role, is_place: bool) -> Iterator[Referent]:
        """What a pronoun could stand for, the likeliest first."""
        memory, hand = self._memory, [self._hand] if self._hand else []
        # After "cut the carrot", it is the carrot that is to be looked at, and not the knife.
        is_aside = role is THINGS["look"] and memory.used_tool in (it.key for it in hand)
        is_aside = is_aside and TOOLS["cut"].suits(self._scene.things[str(memory.used_tool)])
        topics = memory.topics[::-1]
        around = (*self._scene.planned(2)[::-1], *memory.recent[:-4:-1], *filter(None, [memory.at]))
        for referent in (*topics[:is_aside], *hand, *topics, *map(self._known, around)):
            is_moving = referent in hand or referent.key in memory.placed
            if not (is_place and is_moving) and self._may_be(referent, role):
                yield referent

    def _may_be(self, referent: Referent, role: Role) -> bool:
        """A thing that is not where it was said to be, or not there at all, is still the topic."""
        if self._namer.rooms(referent.description):
            return role is THINGS["go"]
        named = likeliest(self._scene, referent)
        named = named or ([] if referent.key else likeliest(self._scene, referent.description.bare))
        if named or referent.key:
            return any(map(role.suits, named))
        return role.suits in (MOVABLE.suits, ANY.suits)
