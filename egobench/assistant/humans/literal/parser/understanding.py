"""A whole reply becomes one meaning."""

import re
from collections.abc import Iterable
from dataclasses import replace

from egobench.assistant.humans.literal.parser.clauses import Clause, clauses
from egobench.assistant.humans.literal.parser.commands import listed, steps_of
from egobench.assistant.humans.literal.parser.descriptions import Description, parse_description
from egobench.assistant.humans.literal.parser.grammar import (
    mark_places,
    pattern,
    whole_words,
)
from egobench.assistant.humans.literal.parser.jobs import joined_up
from egobench.assistant.humans.literal.parser.meaning import Meaning, Step
from egobench.assistant.humans.literal.parser.sentences import sentences, words_of
from egobench.assistant.humans.literal.parser.statements import read_statement, things_named_in
from egobench.assistant.humans.literal.parser.verbs import TOOL_ACTS, Act, Verb, read_verb

LONGEST_SPEECH = 3000
"""Characters. This and the limits below also bound the time that a looping model can cost."""
LONGEST_SENTENCE = 150
DEEPEST_CLAUSE = 10
MOST_STEPS = 40

_NESTING = whole_words("<PLACE>|with|holding|containing|oops")
_YES = pattern(r"<YES>(?: ,|$)|(?:yes|that is (?:right|correct))\b")
_NO = whole_words(
    "^(?:no|nope|whoa)(?= ,|$)|^oops|(?<!nothing )wrong|(?<!no )mistake|"
    "not (?:yet|that|this|so fast)|(?<!was )(?<!were )not there"
)
_CHATTER = whole_words("<CHATTER>(?= ,|$| (?:job|work))")
_LOOKING = whole_words(r"look|read|see|inspect|check|show|examine|labels?|camera")
_NEXT_THING = pattern(
    r"(?:and )?(?:now|next|finally|lastly)(?: ,)*(?: for)? ([^,:]+)$|([^,:]+) next$"
)
_STARTS = pattern(
    r"(?:so |but )?(?:first(?! \w+ (?:is|was))|(?:let us )?(?:start|begin)(?: with| by|$))\b"
)
_SHORTHAND = pattern(
    r"(?<!\bnext)(?<=[\w,]) (?:to|into|onto|back [io]n) (?!(?:the|your) (?:left|right)|go\b)"
)


def understand(speech: str, names: Iterable[str] = ()) -> Meaning:
    if len(speech) > LONGEST_SPEECH:
        return Meaning(too_much=True)
    listener = _Listener()
    for sentence in sentences(speech, names):
        if len(sentence.text.split()) > LONGEST_SENTENCE:
            return Meaning(too_much=True)
        listener.meaning.agrees |= bool(_YES.match(sentence.text))
        listener.meaning.objects |= bool(_NO.search(sentence.text))
        listener.meaning.wants_a_look |= bool(_LOOKING.search(sentence.text))
        for clause in clauses(sentence):
            if len(_NESTING.findall(clause.text)) > DEEPEST_CLAUSE:
                return Meaning(too_much=True)
            listener.take(clause)
    steps = listener.next_thing() or joined_up(listener.meaning.steps)
    too_many = sum(step.act is not Act.MENTION for step in steps) > MOST_STEPS
    return Meaning(too_much=True) if too_many else replace(listener.meaning, steps=steps)


def describe(phrase: str) -> Description:
    """A noun phrase on its own, such as an alias."""
    return parse_description(mark_places(" ".join(words_of(phrase))))


class _Listener:
    def __init__(self) -> None:
        self.meaning = Meaning()
        self._reach = ""
        """Where "reach to your left" pointed, for the command that follows it."""
        self._clauses: list[Clause] = []
        self._settled = False
        """Whether "it" already has a meaning that this clause does not displace."""

    def next_thing(self) -> list[Step]:
        """With nothing but praise beside it, "Now the mug" asks for the same again."""
        *others, last = self._clauses or [Clause("fragment", "")]
        said = last.kind == "fragment" and _NEXT_THING.match(last.text)
        if not said or self.meaning.asks_for_action or len(self.meaning.fragments) > 1:
            return []
        if any(clause.kind != "fragment" for clause in others):
            return []
        again = Verb(Act.REPEAT, "repeat", said[1] or said[2])
        return [replace(it, optional=True) for it in steps_of(again)]

    def take(self, clause: Clause) -> None:
        after_main = bool(self._clauses and clause.links) and self._clauses[-1].kind == "statement"
        self._settled = self.meaning.asks_for_action or (
            clause.kind == "reason" and after_main and bool(self.meaning.steps)
        )
        self._clauses.append(clause)
        if _STARTS.match(clause.text) and any(it.target for it in self.meaning.steps):
            # Any moves before this were the plan, or are for later.
            self.meaning.steps = [Step(Act.MENTION, it.thing) for it in self.meaning.steps]
        self._settled |= after_main and read_statement(clause.text).rejected
        if clause.kind in ("statement", "reason", "question") and not self._settled:
            self.meaning.steps += _passing_mentions(clause.text)
        if clause.kind == "command" and clause.verb:
            self._command(clause, clause.verb)
        elif clause.kind == "ban" and clause.verb:
            self._ban(steps_of(clause.verb))
        elif clause.kind == "statement":
            self._statement(clause)
        elif clause.kind == "reason":
            self._reason(clause)
        elif clause.text.startswith("oops the ") and self.meaning.asks_for_action:
            self._correct(parse_description(mark_places(clause.text.removeprefix("oops "))))
        elif clause.kind == "fragment":
            self._fragment(clause.text)
        elif clause.kind == "question":
            self.meaning.question = clause.text
            self._reason(clause)
        elif clause.kind == "condition" and not self.meaning.asks_for_action:
            self.meaning.undecided = True

    def _ban(self, steps: list[Step]) -> None:
        self.meaning.bans += steps
        # After "don't put the mug in the sink", "it" is still the mug.
        for step in steps:
            if not self.meaning.asks_for_action:
                at = len(self.meaning.steps) if step.target else 0
                self.meaning.steps.insert(at, Step(Act.MENTION, step.thing))

    def _command(self, clause: Clause, verb: Verb) -> None:
        meaning = self.meaning
        if verb.act is Act.STOP:
            meaning.objects |= not meaning.asks_for_action
        elif verb.act is Act.GO_ON:
            meaning.urges_on = True
        elif verb.act is Act.REACH:
            self._reach = verb.rest
        elif verb.act is Act.MENTION and (request := read_statement(clause.text).request):
            meaning.steps += steps_of(request)
        elif "or" in clause.links or _offers_alternatives(verb.rest):
            meaning.undecided = True
            meaning.steps = meaning.steps[:-1] if "or" in clause.links else meaning.steps
        else:
            if self._reach and verb.act in (Act.TAKE, Act.FIND):
                verb = replace(verb, rest=f"{verb.rest} {_only_place(self._reach)}".strip())
            self._reach = ""
            for step in steps_of(verb):
                step = self._in_place_of_last(step) if "oops" in clause.links else step
                step = replace(
                    step,
                    optional=clause.in_passing,
                    afterthought="before" in clause.links,
                    stated=clause.kind == "statement",
                )
                self._add(step, purpose="to" in clause.links)

    def _in_place_of_last(self, step: Step) -> Step:
        """ "Actually, …" takes back the like step just before it."""
        steps = self.meaning.steps
        if not steps or steps[-1].act is not step.act:
            return step
        taken_back = steps.pop()
        if step.thing and taken_back.thing:
            same = step.thing.pronoun
            return replace(
                step, thing=taken_back.thing if same else taken_back.thing.corrected(step.thing)
            )
        return step

    def _correct(self, better: Description) -> None:
        """ "Sorry, I mean the red mug" amends the last step, or else leaves it in doubt."""
        step = self.meaning.steps.pop()
        thing, target, noun = step.thing, step.target, better.words[-1:]
        if thing and (thing.words[-1:] == noun or not target):
            self.meaning.steps.append(replace(step, thing=thing.corrected(better), readings=()))
        elif target and target.words[-1:] == noun:
            self.meaning.steps.append(replace(step, target=target.corrected(better), readings=()))
        else:
            self.meaning.undecided = True

    def _add(self, step: Step, *, purpose: bool) -> None:
        steps = self.meaning.steps
        if purpose and steps and step.act in TOOL_ACTS and steps[-1].act in (Act.CHOOSE, Act.TAKE):
            step = replace(step, target=step.target or steps.pop().thing)
        if step.act is Act.FIND and step.thing and step.thing.says_where:
            self.meaning.whereabouts.append(step.thing)
        placed = next((it for it in reversed(steps) if it.act is Act.PUT and it.target), None)
        goes_nowhere = step.act is Act.PUT and not (step.target or step.how or step.instead)
        if placed and goes_nowhere and step.thing and not placed.stated:
            # After a destination, "move it" repeats the step and "load the dough" shares it.
            if step.thing.pronoun:
                return
            step = replace(step, target=placed.target, how=placed.how)
        steps.append(step)

    def _statement(self, clause: Clause) -> None:
        meaning, statement = self.meaning, read_statement(clause.text)
        if statement.request:
            self._command(clause, statement.request)
            return
        topic = statement.topic
        if topic is None:
            return
        if statement.ought and not meaning.oughts:
            meaning.oughts = steps_of(statement.ought)
        if statement.rejected:
            meaning.bans.append(Step(Act.MENTION, topic))
        if (statement.located or statement.chosen) and (
            "or" in clause.links or _offers_alternatives(clause.text)
        ):
            meaning.undecided = True
            return
        moved_on = "then" in clause.links or re.search(
            r"\b(?:moved|later|then|finally|it is now)\b", clause.text
        )
        if statement.located and moved_on and meaning.whereabouts:
            before = meaning.whereabouts.pop()
            topic = before.merged(topic) if topic.pronoun else topic
        renames = bool(re.match(r"(?:it|that|this) is\b", clause.text))
        if statement.located and self._completes_earlier_words(topic, renames=renames):
            return
        if statement.located:
            meaning.whereabouts += [topic, *statement.others]
            meaning.steps += _mentions_of_place(topic)
        if statement.chosen:
            meaning.choices += [topic, *statement.others]
        if statement.others:
            meaning.steps.append(Step(Act.MENTION, topic, fellows=statement.others))
        elif statement.located or not (topic.pronoun or (statement.rejected and self._settled)):
            meaning.steps.append(Step(Act.MENTION, topic))

    def _reason(self, clause: Clause) -> None:
        """A reason asks for nothing, but may still say where the thing just named is."""
        text = re.sub(
            r"^(?:do |can )?you (?:can )?(?:have|see|find|reach) ", "that is ", clause.text
        )
        statement = read_statement(re.sub(r"^is (?=the )", "it is ", text))
        topic = statement.topic
        # "Until the mug is in the sink" does not say that it is.
        if topic is None or statement.rejected or clause.in_passing or "until" in clause.links:
            return
        renames = "which" in clause.links
        if statement.located and not self._completes_earlier_words(topic, renames=renames):
            self.meaning.whereabouts.append(topic)
        if not (topic.pronoun or self._settled):
            self.meaning.steps.append(Step(Act.MENTION, topic))

    def _completes_earlier_words(self, topic: Description, *, renames: bool = False) -> bool:
        """In "Take the mug. It is on the desk", the place belongs to the mug.

        Where the topic `renames` it, as in "it is the second mug", it may repeat the noun.
        """
        steps, choices = self.meaning.steps, self.meaning.choices
        if (topic.words or topic.printed) and not renames:
            return False
        for number in reversed(range(len(steps))):
            step = steps[number]
            if step.thing and step.fellows and (topic.plural or topic.count != 1):
                first, *others = (it.merged(topic) for it in (step.thing, *step.fellows))
                steps[number] = replace(step, thing=first, fellows=tuple(others))
                self.meaning.whereabouts += [first, *others]
                return True
            if step.thing and not (step.thing.pronoun or step.optional):
                if topic.words and topic.words[-1:] != step.thing.words[-1:]:
                    return False
                if topic.elliptical and topic.relations and step.thing.relations and not renames:
                    return False
                whole = step.thing.merged(topic)
                steps[number] = replace(step, thing=whole)
                self.meaning.choices = [whole if old == step.thing else old for old in choices]
                if step.act is Act.MENTION:
                    self.meaning.whereabouts += [whole, topic]
                    steps.append(Step(Act.MENTION, whole))
                return True
        return False

    def _fragment(self, text: str) -> None:
        if len(text.split()) > 3 and not self.meaning.asks_for_action:
            # It may be a sentence with a verb that no table has.
            self.meaning.steps[:0] = _passing_mentions(text)
        text = re.sub(
            r"^(?: ?,)+|(?:, ?)+$",
            "",
            " ".join(_CHATTER.sub("", text).replace("oops ", "").split()),
        ).strip()
        if not text:
            return
        if _offers_alternatives(text):
            self.meaning.undecided = True
        elif shorthand := self._as_a_move(text):
            self.meaning.steps += [replace(it, optional=True, stated=True) for it in shorthand]
            self.meaning.fragments.append(parse_description(mark_places(text)))
        elif " and " not in text:
            self._phrase(parse_description(mark_places(text)))
        elif text.startswith("the "):
            first, *others = map(parse_description, listed(mark_places(text)))
            self.meaning.steps.append(Step(Act.MENTION, first, fellows=tuple(others)))
            self.meaning.fragments += [first, *others]

    def _as_a_move(self, text: str) -> list[Step]:
        """ "Mug to the sink" is a command in shorthand, as is "Into the sink" after a thing."""
        if {"i", "you"} & set(text.split()):
            return []
        if self.meaning.steps and text.startswith(("into ", "onto ")):
            text = f"it {text}"
        moves = text.split(" , ") if len(_SHORTHAND.findall(text)) > 1 else [text]
        verbs = (read_verb(f"put {move}") for move in moves if _SHORTHAND.search(move))
        return [step for verb in verbs if verb for step in steps_of(verb)]

    def _phrase(self, phrase: Description) -> None:
        self.meaning.bans += [Step(Act.MENTION, unwanted) for unwanted in phrase.excluded]
        if phrase.pronoun and not phrase.says_where:
            return
        if not (phrase.says_where and self._completes_earlier_words(phrase)):
            self.meaning.fragments.append(phrase)
            self.meaning.whereabouts += [phrase] * bool(
                (phrase.words and phrase.relations) or phrase.asides
            )
            self.meaning.steps.append(Step(Act.MENTION, phrase))


def _passing_mentions(text: str) -> list[Step]:
    """In reverse, so that the subject is the latest and so the likeliest."""
    return [
        Step(Act.MENTION, first, optional=True, fellows=tuple(others))
        for first, *others in reversed(things_named_in(text))
    ]


def _mentions_of_place(topic: Description) -> list[Step]:
    """After "the passports are in box R3", "it" is the box if there are no passports to take."""
    places = [it.anchor for it in topic.relations if it.link == "in" and it.anchor.words]
    return [Step(Act.MENTION, place, optional=True) for place in places[:1]]


def _offers_alternatives(text: str) -> bool:
    return bool(re.search(r"\w (?:, )?or (?!so\b|two\b|more\b|less\b)", text.partition(" not ")[0]))


def _only_place(reach: str) -> str:
    start = re.search(r"\b(?:to|into|in|inside|on|onto|towards?|left|right|ahead)\b", reach)
    place = reach[start.start() :] if start else ""
    return re.sub(r"^(left|right)\b", r"to your \1", place).replace("into", "in")
