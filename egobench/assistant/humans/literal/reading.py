"""Reads a whole reply: what it orders, what it offers as an answer, and what it only mentions."""

from dataclasses import dataclass, field, replace

from egobench.assistant.humans.literal import meaning
from egobench.assistant.humans.literal.agenda import Agenda
from egobench.assistant.humans.literal.clauses import split_clauses
from egobench.assistant.humans.literal.descriptions import describe, particles_of
from egobench.assistant.humans.literal.discourse import Discourse
from egobench.assistant.humans.literal.implications import Implication
from egobench.assistant.humans.literal.meaning import IT, THERE, Description, Phrase, Referent, Step
from egobench.assistant.humans.literal.memory import Scene
from egobench.assistant.humans.literal.moods import ASKING, Clause
from egobench.assistant.humans.literal.phrases import Chunker
from egobench.assistant.humans.literal.roles import TOOLS
from egobench.assistant.humans.literal.statements import Statements
from egobench.assistant.humans.literal.tokens import END, noun, tokenize

MOST_TOKENS, MOST_STEPS = 900, 50
_VIEWING = {"see", "show", "read", "look", "check", "inspect", "view", "label"}
_MEANS_AND_ENDS = [("go", "take"), ("open", "take"), ("turn", "look")]
_MEANS_AND_ENDS += [("take", it) for it in TOOLS]
"""In "go there to get it" the second verb is an order too, and in most such pairs not."""


@dataclass
class Reading:
    steps: list[Step] = field(default_factory=list)
    offers: dict[Referent, int] = field(default_factory=dict)
    mentions: list[Description] = field(default_factory=list)
    """All that was named, in the Assistant's own words, for a reply to the wearer's question."""
    excluded: list[Description] = field(default_factory=list)
    bans: list[Description] = field(default_factory=list)
    """What the wearer was told not to handle, or where not to put it."""
    cues: set[str] = field(default_factory=set)
    words: set[str] = field(default_factory=set)
    may_ask: bool = False
    """Whether some of it sounded like a request, though no step came of it."""
    question: set[str] = field(default_factory=set)
    """The words of what the wearer was asked."""

    @property
    def objects(self) -> bool:
        return bool(self.cues & {"no", "stop", "sorry", "instead"})

    @property
    def wants_a_look(self) -> bool:
        return bool(self.words & _VIEWING)


def clauses_of(speech: str, scene: Scene) -> list[Clause] | None:
    """None if it is too long to take in."""
    known = scene.namer.vocabulary
    tokens = tokenize(speech[: 20 * MOST_TOKENS], known.headings, known.words)
    if len(tokens) > MOST_TOKENS:
        return None
    return split_clauses(Chunker(tokens, scene.namer).run(), scene.namer)


def read(speech: str, scene: Scene, *, is_answer: bool = False) -> Reading:
    clauses = clauses_of(speech, scene)
    reading = _Reader(clauses, scene, is_answer).run() if clauses is not None else None
    return reading if reading and len(reading.steps) <= MOST_STEPS else Reading(cues={"too_long"})


class _Reader:
    def __init__(self, clauses: list[Clause], scene: Scene, is_answer: bool) -> None:
        words = set[str]().union(*(it.words for it in clauses))
        phrases = [it.phrase for clause in clauses for it in clause.tokens if it.phrase]
        has_sides = is_answer or any(it.count == 2 or it.rank == 1 for it in phrases)
        scene.memory.heard_sides |= any(it.rank == 1 for it in phrases)
        is_sided = any("unsure" in it.marks and scene.namer.noun(it) for it in phrases)
        has_sides |= is_sided and (scene.memory.heard_sides or bool(words & {"on", "in"}))
        talk = Discourse(scene, names_sides=has_sides or bool(words & {"left", "pair", "two"}))
        self._clauses, self._talk, self._namer = clauses, talk, scene.namer
        self._statements = Statements(talk, words)
        self._agenda = Agenda(talk, self._statements.offers)
        self._reading = Reading(self._agenda.steps, self._statements.offers, words=words)
        self._opens_a_list = self._fell_flat = False
        """Whether the last order named nothing that the wearer can do."""

    def run(self) -> Reading:
        reading, talk, agenda = self._reading, self._talk, self._agenda
        padded = [Clause(".", [], False), *self._clauses, Clause(".", [], False)]
        for before, clause, after in zip(padded, padded[1:], padded[2:], strict=False):
            self._note_cues(clause, after)
            self._take_in(before, clause, after)
        agenda.settle(only_holds="hold" in reading.cues)
        for step in reading.steps:
            if step.how == "down" and "anywhere" in reading.cues:
                step.how = "away"
            elif step.act == "flip" and step.how != "down":
                step.act = "look" if reading.wants_a_look or not step.how else "flip"
        wanted = [it for it, warmth in reading.offers.items() if warmth >= 2 and it is talk.topic]
        is_told = padded[-2].words & {"want", "need"} and padded[-2].has("subject", "you")
        if is_told and wanted and reading.steps and reading.steps[-1].how == "back":
            agenda.add(Step("take", wanted[0]))
        if (self._statements.conflicts and not reading.steps) or agenda.is_undecided:
            reading.cues.add("undecided")
        reading.excluded = talk.excluded
        talk.close()
        for referent in talk.fresh if not reading.steps else ():
            if reading.offers.get(referent, 0) > 0 or not talk.scene.memory.topics:
                talk.scene.memory.bring_up(referent)
        return reading

    def _note_cues(self, clause: Clause, after: Clause) -> None:
        is_error = clause.words & {"wrong", "mistake", "error"} and not clause.has("not")
        opener = next((it.word for it in clause.tokens[:1] if it.tag == "cue"), "")
        derived = {
            "no": is_error and clause.mood != "aside",
            "hold": clause.has("verb", "hold") or any(it.word == "hand" for it in clause.tokens),
            "start": opener.startswith(("first", "start", "begin")),
            "next": clause.joint == "then",
            "list": ":" in (it.joint for it in self._clauses) and after.mood != "order",
        }
        cues = clause.cues | {cue for cue, holds in derived.items() if holds}
        self._agenda.cues |= cues
        self._reading.cues |= cues if clause.mood in ("order", "implied") else cues - {"undecided"}

    def _take_in(self, before: Clause, clause: Clause, after: Clause) -> None:
        talk, agenda, mood, verb = self._talk, self._agenda, clause.mood, clause.verb
        scene = talk.scene
        found = describe(clause.tokens, self._namer)
        names_things = any(map(self._namer.is_thing, found))
        if mood == "ban":
            return self._ban(clause, found)
        self._reading.mentions += [it for it in found if it[0].determiner or not clause.asks]
        is_choice = clause.joint == "or" and mood in ("order", "fragment") and not before.has("not")
        is_choice &= (
            before.mood == "order" or before.first.tag in ("noun", "link") or before.has("be")
        )
        if is_choice and names_things and talk.fresh and (agenda.steps or not clause.asks):
            agenda.is_undecided = True
        pair = (before.verb.value, clause.verb.value)
        is_meant = clause.joint != "for" or pair in _MEANS_AND_ENDS or pair[0] in ("use", "press")
        is_held = scene.held and not agenda.steps and not talk.fresh
        held = [it for it in clause.rest if it.phrase != THERE[0]]
        if is_held and verb.word == "hold" and held == [noun(IT[0])] and after.tokens:
            self._reading.cues.add("stop")
            return None
        ahead = self._clauses[self._clauses.index(clause) + 1 :]
        item = next((it for it in ahead if it.mood != "filler"), after)
        opens_a_list = item.mood == "fragment" and ("item" in item.cues or item.joint == ":")
        is_viewing = clause.words & _VIEWING and mood in ASKING
        if opens_a_list and not names_things and (is_viewing or clause.words & {"looks", "views"}):
            agenda.pattern = Step("look")
            return None
        if mood in ASKING and is_meant:
            self._fell_flat = not agenda.order(clause)
            if not self._fell_flat:
                return None
        self._fell_flat |= mood == "statement" and clause.first.form == "base"
        is_why = clause.joint == "so" and clause.has("subject", "i") and clause.words & _VIEWING
        is_back = "home" in clause.cues or "back" in particles_of(clause.tokens)
        if is_why and self._fell_flat:
            agenda.order(replace(clause, mood="implied", lead=[]), "look")
        elif (
            mood in ("fragment", "filler")
            and is_back
            and talk.hand
            and not names_things
            and (not found or clause.first.value == "back")
        ):
            agenda.order(replace(clause, mood="implied", rest=[noun(IT[0]), *clause.rest]), "put")
        elif not found or not (mood in ("statement", "fragment", "hint") or "plan" in clause.cues):
            for description in found if "later" not in clause.cues else ():
                talk.note(description)
        elif not Implication(agenda, clause, after).take_up():
            self._state(clause, found, after)
        is_urged = mood in ("order", "implied", "fragment") or clause.has("modal", "must")
        is_urged |= any(it.tag == "to" for it in clause.tokens[:1]) and clause.joint == ","
        self._reading.may_ask |= is_urged and (names_things or mood == "order")
        # "Take whichever is needed" reads as a statement, and is none.
        self._reading.may_ask |= mood == "statement" and clause.first.form == "base"
        self._reading.question |= clause.words if clause.asks and mood not in ASKING else set()
        return None

    def _state(self, clause: Clause, found: list[Description], after: Clause) -> None:
        is_terse, offers = clause.mood == "fragment", self._statements.offers
        leads_in = after.joint in (",", "and") and after.mood == "statement"
        is_label = is_terse and (leads_in or (after.joint == ":" and after.has("noun")))
        referent = self._statements.take_in(clause, found, is_label)
        if referent and is_terse and self._namer.is_furniture(referent.head) and not clause.cues:
            self._talk.pointed_at = referent
        if referent and is_terse and clause.joint == "and":
            offers[referent] = max(offers.values())
        goes_on = is_terse and (clause.joint in (",", "and", "then") or "item" in clause.cues)
        goes_on &= not (self._agenda.series and self._opens_a_list)
        if referent and not is_label:
            self._agenda.series = [*self._agenda.series * goes_on, referent]
        self._opens_a_list = not is_terse and after.joint in (":", ".")
        is_listed = is_terse and after.joint == "and" and not self._namer.is_plural(found[0][0])
        self._agenda.listed = [referent] if referent and is_listed else []

    def _ban(self, clause: Clause, found: list[Description]) -> None:
        talk, verb, scene = self._talk, clause.verb, self._talk.scene
        is_sent = verb.value in ("put", "carry", "add", "go", "belong")
        for description in found:
            cut = meaning.first_link(description, ("on", "in", *meaning.GOAL_LINKS)) * is_sent
            named = description[cut:]
            if cut or (verb is not END and clause.words & {"yet", "out"}):
                # It is the move that is ruled out, and the thing is still in play.
                talk.note(description[: cut or None])
                talk.hints += [] if cut else [named]
                if not cut and verb.value != "take":
                    continue
            if (
                not cut
                and (clause.has("modal", "would") or clause.first.phrase)
                and verb is not END
            ):
                talk.note(description)
                if not clause.has("modal", "must"):
                    continue
            if named[0].is_pronoun:
                meant = talk.hand or next(reversed(scene.memory.topics), Referent())
                keys = scene.planned(1)[-1:] if named[0].pronoun == "there" else [meant.key or ""]
                named = (Phrase(keys=(*keys, "")),)
            if named[0].keys or self._namer.is_thing(named):
                if clause.joint != "unlike" or not talk.topic:
                    talk.note_kind(named[0])
                talk.excluded.append(named)
                is_care = verb.word in ("drop", "spill", "squash") or clause.joint == "unlike"
                self._reading.bans += [] if is_care else [named]
        if verb is END and clause.joint != "unlike" and clause.first.word == "not":
            self._reading.cues.add("no")
