"""Cuts a reply into clauses, and tells an order from a mention.

A verb is an order only if the words before it make it one. All else is taken as said in passing.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import dropwhile
from typing import Literal

from egobench.assistant.humans.literal.lexicon import (
    ASPECTS,
    PLEASANTRIES,
    REQUESTS,
    SAME_IN_THE_PAST,
)
from egobench.assistant.humans.literal.meaning import Phrase
from egobench.assistant.humans.literal.naming import FLAW, Namer
from egobench.assistant.humans.literal.tokens import END, Token

Mood = Literal["order", "implied", "ban", "statement", "fragment", "aside", "filler"]

_FINITE = ("be", "have", "do", "modal")
_JOINTS = ("pause", "break", "subordinate")
_LOOKING = ("see", "look", "check")
_MOVING = ("go", "belong", "carry", "return")
_NO_ACTS = ("other", "report")


@dataclass
class Clause:
    joint: str
    """What ties it to the clause before: "." for a new sentence, a comma, "and", "reason"..."""
    tokens: list[Token]
    sentence: int
    asks: bool
    opener: str = ""
    """The word of its joint, such as "where"."""
    mood: Mood = "filler"
    verb: Token | None = None
    subject: list[Token] = field(default_factory=list)
    """The thing of which it speaks, if that comes before the verb."""
    rest: list[Token] = field(default_factory=list)
    cues: set[str] = field(default_factory=set)
    is_conditional: bool = False

    @property
    def words(self) -> set[str]:
        return {word for token in self.tokens for word in token.word.split()}

    def has(self, tag: str, *values: str) -> bool:
        return any(token.means(tag, *values) for token in self.tokens)


def split_clauses(tokens: Sequence[Token], namer: Namer) -> list[Clause]:
    clauses: list[Clause] = []
    sentence: list[Token] = []
    for token in (*tokens, END):
        if token.tag != "end":
            sentence.append(token)
        elif sentence:
            number = clauses[-1].sentence + 1 if clauses else 0
            pieces = [
                Clause(joint.value, it, number, token.value == "?", joint.word)
                for joint, it in _cut(sentence)
            ]
            clauses += _in_scope(_joined(pieces, namer), namer)
            sentence = []
    return clauses


def _cut(sentence: list[Token]) -> Iterator[tuple[Token, list[Token]]]:
    joint, piece = END, list[Token]()
    for token, after in zip(sentence, [*sentence[1:], END], strict=True):
        if token.means("break", "and") and piece[-2:-1] and piece[-2].means("link", "between"):
            piece.append(piece[-2])
        elif token.word == "like" and (
            after.tag == "infinitive" or any(it.tag in ("modal", "subject") for it in piece[-1:])
        ):
            piece.append(Token("like"))
        elif (
            token.tag == "that" and after.tag == "noun" and not any(it.tag == "not" for it in piece)
        ):
            # What is thought, feared or reported is a clause of its own.
            yield joint, [it for it in piece if it.tag == "cue" or it.word in REQUESTS]
            joint, piece = Token("that", "pause", "that"), []
        elif token.tag in _JOINTS and not (
            token.word == "then" and piece and piece[-1].tag in ("modal", "subject")
        ):
            if any(it.tag != "cue" for it in piece) or (piece and token.tag == "pause"):
                yield joint, piece
                joint, piece = token, []
            elif token.tag != "pause" and not (joint.value == "then" and token.value == "and"):
                joint = token
        else:
            if _starts_afresh(piece, token, after):
                yield joint, piece
                joint, piece = Token("", "pause", "for" if token.tag == "infinitive" else ","), []
                if token.tag == "infinitive":
                    continue
            piece.append(token)
    if piece:
        yield joint, piece


def _starts_afresh(piece: list[Token], token: Token, after: Token) -> bool:
    """Speech may run on without a comma: "that one is dirty put it in the sink"."""
    said = [it for it in piece if it.tag != "cue"]
    if not said or not any(it.tag in (*_FINITE, "verb") for it in said):
        return False
    if token.tag == "infinitive":
        return said[0].tag == "verb" and (
            said[-1].tag in ("noun", "particle") or said[-1].word == "used"
        )
    is_over = said[-1].tag in ("noun", "particle") or (
        said[-1].tag == "word" and len(said) > 2 and said[-2].tag == "be"
    )
    if token.tag == "do" or token.means("subject", "we", "i"):
        return is_over and any(it.form == "base" for it in said[:1])
    takes_object = after.tag in ("noun", "particle") or (
        token.value in ("go", "look", "turn") and after.tag == "link"
    )
    is_inverted = (
        said[0].tag in _FINITE
        or (said[-1].tag == "noun" and token.word == "go")
        or said[-1].word in REQUESTS
    )
    return (
        token.form == "base"
        and token.value not in _NO_ACTS
        and is_over
        and takes_object
        and not is_inverted
    )


def _joined(pieces: list[Clause], namer: Namer) -> list[Clause]:
    """Give back to a clause what commas had cut off from it."""
    clauses: list[Clause] = []
    for piece in pieces:
        _classify(piece, namer)
        said = [it for it in piece.tokens if it.tag != "cue"]
        host = next((it for it in reversed(clauses) if it.mood != "filler"), None)
        if host and said and piece.joint in (",", ":", "(", ")", "—", "-", "|"):
            main = next(
                (it for it in reversed(clauses) if it.mood not in ("filler", "aside", "ban")), host
            )
            between = clauses[[id(it) for it in clauses].index(id(host)) + 1 :]
            corrects = any(it.cues & {"sorry", "no"} for it in (*between, piece))
            is_predicate = (
                (said[0].tag in _FINITE or said[0].form == "s")
                and piece.mood != "order"
                and not piece.asks
                and not piece.has("subject")
                and said[0].tag != "do"
            )
            if is_predicate and main.mood == "fragment":
                host = main
            elif (
                piece.mood != "fragment"
                or corrects
                or (
                    host.mood == "statement"
                    and piece.joint != ")"
                    and said[0].means("link", "into", "onto")
                )
            ):
                host = None
            elif said[0].tag != "noun" or (said[0].phrase and said[0].phrase.link):
                is_goal = said[0].means("link", "to", "into", "onto", "on", "in")
                host = main if is_goal and (not host.verb or host.verb.form == "ing") else host
                host = (
                    clauses[-2]
                    if piece.joint == ")" and host.joint == "(" and clauses[1:]
                    else host
                )
            elif (
                piece.joint == ":"
                or (host.mood == "ban" and not host.verb)
                or not _is_apposed(host, piece, said[0], namer)
            ):
                host = None
            else:
                piece.tokens.insert(0, Token("", "link", "is"))
            if host:
                host.tokens += piece.tokens
                _classify(host, namer)
                continue
        if (
            clauses
            and piece.joint in ("and", "but")
            and said
            and said[0].tag in ("modal", "be")
            and any(it.subject for it in clauses)
            and not piece.has("subject")
        ):
            piece.tokens.insert(0, Token("", "noun", phrase=Phrase(pronoun="it")))
            _classify(piece, namer)
        clauses.append(piece)
    return clauses


def _is_apposed(host: Clause, piece: Clause, first: Token, namer: Namer) -> bool:
    """Whether a noun after a comma says more of what came before, and names no further thing."""
    assert first.phrase
    if namer.is_furniture(first.phrase) or (
        namer.is_blank(first.phrase) and not first.phrase.pronoun
    ):
        return host.mood != "fragment" or any(
            it.phrase and namer.noun(it.phrase) for it in host.tokens
        )
    named, *earlier = (
        {key for key, cost in namer.costs(it).items() if cost < FLAW}
        for it in (first.phrase, *(each.phrase for each in host.tokens if each.phrase))
    )
    is_same = not named or any(named & it for it in earlier)
    return host.mood != "fragment" and is_same and not piece.has("link", "to", "into", "onto")


def _classify(clause: Clause, namer: Namer) -> None:
    clause.cues = {it.value for it in clause.tokens if it.tag == "cue"}
    tokens = [it for it in clause.tokens if it.tag != "cue"]
    clause.verb, clause.subject, clause.rest = None, [], tokens
    mood: Mood | None = None
    for at, token in enumerate(tokens):
        verb = token if token.tag == "verb" else _as_verb(tokens, at)
        is_helper = token.word in ("do", "try", "have", "get") and any(
            it.tag in ("be", "verb") and (n == 0 or it.form == "ed")
            for n, it in enumerate(tokens[at + 1 : at + 3])
        )
        if (
            verb
            and verb.value not in _NO_ACTS
            and not is_helper
            and (mood := _licence(clause, tokens[:at], verb, namer))
        ):
            clause.verb, clause.rest = verb, tokens[at + 1 :]
            break
    mood = mood or _without_order(clause, tokens, namer)
    negated = any(it.tag == "not" for it in tokens[: len(tokens) - len(clause.rest)] or tokens[:1])
    negated &= mood != "statement" or not clause.subject
    if mood != "filler" and (
        negated
        or clause.joint == "unlike"
        or (mood == "order" and clause.verb and clause.verb.value == "shun")
    ):
        mood = "ban"
    clause.mood = mood


def _as_verb(tokens: list[Token], at: int) -> Token | None:
    """A word that the wearer does not know is a verb if it stands where one would."""
    token = tokens[at]
    after = list(
        dropwhile(lambda it: it.tag == "particle" or it.word in ("me", "on"), tokens[at + 1 :])
    )[:1]
    has_object = bool(
        after
        and after[0].phrase
        and (after[0].phrase.determiner or after[0].phrase.pronoun in ("it", "them"))
    )
    if (
        token.word == "have"
        and any(it.phrase for it in after)
        and (
            not at
            or any(it.tag in ("modal", "infinitive") or it.value == "me" for it in tokens[:at])
        )
    ):
        return Token("have", "verb", "give", "base")
    passed = tokens[at + 1 : at + 2]
    has_object &= not passed or passed[0].word != "on"
    has_object |= any(it.word == "me" or it.means("particle", "around") for it in passed)
    has_object |= any(it.word == "to" for it in after) and (at > 0 or after != passed)
    is_plain = (
        token.tag == "word"
        and not token.word.endswith(("s", "ed", "ing"))
        and token.word not in ("for", "that", "me")
    )
    is_first = not at or tokens[at - 1].tag in ("subject", "modal", "infinitive")
    return (
        Token(token.word, "verb", "guess", "base")
        if is_plain and has_object and is_first and token.word not in REQUESTS
        else None
    )


def _licence(clause: Clause, lead: list[Token], verb: Token, namer: Namer) -> Mood | None:
    """Whether the words before a verb make it something to do now."""
    requested = any(
        word in REQUESTS for it in lead if it.tag != "modal" for word in it.word.split()
    )
    said = [it for it in lead if it.tag not in ("word", "not", "side", "number")]
    subjects = [it for it in said if it.tag == "subject"]
    person = subjects[-1].value if subjects else ""
    last = said[-1] if said else END
    modals = {it.value for it in said if it.tag == "modal"}
    if [it.word for it in lead[-2:]] == ["help", "me"] or (
        clause.asks and said and said[0].tag in ("be", "have") and not requested
    ):
        return None
    if subject := _thing_before(said, namer):
        wanted = any(it.word in ("want", "wants", "need", "like", "see") for it in lead) or lead[
            0
        ].word in ("have", "get")
        wanted = wanted and lead[-1].tag == "noun"
        granted = "granted" in clause.cues and lead[-1].word == "were"
        if (wanted or granted) and (verb.form == "ed" or verb.word in SAME_IN_THE_PAST):
            clause.subject = subject[: len(subject) - granted]
            return "implied"
        return _declares(clause, subject, verb)
    if verb.word == "shown" and person == "i":
        return "order"
    if "will" in modals and not (clause.asks and person == "you"):
        return None
    if verb.form == "ing":
        by = (
            last.word == "by"
            or (lead and lead[-1].word in ("try", "about", "consider"))
            or (not said and "please" in clause.cues and "continue" not in clause.cues)
        )
        is_a_sequel = (clause.joint == "after" and verb.value not in _LOOKING) or (
            verb.value == "close" and (clause.joint == "before" or "next" in clause.cues)
        )
        advised = (requested and lead[-1].word in REQUESTS) or (
            requested and last.means("be", "is") and not person
        )
        return "order" if by or advised or (not said and is_a_sequel) else None
    if verb.form != "base":
        is_wish = verb.form == "ed" and last.means("subject", "you", "we") and clause.joint == "if"
        return "order" if is_wish and "granted" in clause.cues else None
    if not said and verb.value == "see":
        return (
            "implied"
            if "please" in clause.cues and clause.tokens[0].word.startswith("let")
            else None
        )
    if not said:
        return "order" if len(lead) < 4 and not (lead and verb.value == "guess") else None
    if person in ("i", "me"):
        if verb.value in (*_LOOKING, "give", "take") and last.tag != "be":
            begs = person == "me" or said[0].tag == "modal"
            wants, plain = begs or requested or "must" in modals, begs and verb.value != "check"
            return ("order" if plain else "implied") if wants else None
        advises = last.means("modal", "would") or (
            verb.word == "recommend" and last.tag == "subject"
        )
        return "order" if advises else None
    if verb.value == "see":
        return "implied" if person == "we" else None
    if last.tag == "modal":
        return (
            "order" if person or requested or (len(lead) == 1 and clause.joint != "and") else None
        )
    if last.tag == "subject":
        if any(
            it.tag in ("do", "have") or it.value == "see" or it.word.startswith(("watch", "notic"))
            for it in said
        ) or clause.joint in ("when", "reason", "before"):
            return None
        is_now = (
            verb.word not in SAME_IN_THE_PAST
            or clause.cues & {"now", "next", "please", "granted"}
            or clause.joint in ("then", "after")
        )
        is_now = is_now and (
            person == "you" or clause.cues & {"now", "next", "first"} or clause.joint == "then"
        )
        return "order" if modals or requested or (is_now and clause.joint != "if") else None
    if last.tag == "infinitive":
        is_praise = (
            any(it.word == "of" or it.means("be", "was") for it in said)
            and not modals
            and lead[0].word != "were"
        )
        requested &= any(it.tag in ("be", "subject", "modal") for it in said) or not any(
            it.phrase for it in said
        )
        return (
            "order"
            if (requested or lead[0].word == "were")
            and not is_praise
            and "goal" not in clause.words
            else None
        )
    if last.tag == "be":
        return "order" if (requested and not person) or "do" in clause.words else None
    is_fronted = all(it.tag in ("link", "noun") for it in said) and said[0].tag == "link"
    return "order" if (last.word == "do" and not person) or is_fronted else None


def _thing_before(said: list[Token], namer: Namer) -> list[Token]:
    """From the noun that is the verb's subject, if that is a thing and not a person or an idea."""
    start = max((n + 1 for n, it in enumerate(said) if it.tag == "subject"), default=0)
    for at in range(start, len(said)):
        phrase = said[at].phrase
        if phrase and (
            not at or said[at - 1].tag != "link" or (phrase.pronoun == "it" and at == len(said) - 1)
        ):
            is_dummy = phrase.pronoun and any(it.tag == "infinitive" for it in said[at:])
            is_part = bool(phrase.words) and phrase.words[-1] in ASPECTS
            is_idea = not (
                phrase.pronoun
                or is_part
                or phrase.printed
                or namer.noun(phrase)
                or {*phrase.words} <= {"one"}
            )
            follows = [
                it.tag for it in said[at + 1 :] if it.tag not in ("link", "noun", "particle")
            ]
            if is_dummy or is_idea or not set(follows) <= {*_FINITE, "infinitive", "verb"}:
                return []
            return said[at:]
    return []


def _declares(clause: Clause, said: list[Token], verb: Token) -> Mood | None:
    """As in "the mug goes in the sink" and "the door should be shut"."""
    at = next(
        (n for n, it in enumerate(said) if it.tag in (*_FINITE, "verb", "infinitive")), len(said)
    )
    helpers = said[at:]
    modal = any(it.tag == "modal" for it in helpers) or any(it.word == "be" for it in helpers)
    if any(it.tag == "have" or it.means("be", "was") for it in helpers) or (
        clause.asks and not modal and not clause.has("modal")
    ):
        return None
    if (
        [it.word for it in helpers] == ["is to"]
        and verb.form == "base"
        and verb.value not in _MOVING
    ):
        return "order"
    is_passive = (
        bool(helpers)
        and helpers[-1].tag == "be"
        and (verb.form == "ed" or verb.word in SAME_IN_THE_PAST)
    )
    if is_passive:
        fits = (
            (modal or verb.word.startswith(("assign", "allocat")))
            and not any(it.means("modal", "will", "would") for it in helpers)
        ) or "best" in clause.words
    elif verb.form == "base" and not helpers and verb.value not in ("go", "belong"):
        # The thing first and the verb after: "the red mug, grab it" without its comma.
        return None
    else:
        after = clause.tokens[clause.tokens.index(verb) + 1 :][:1] if verb in clause.tokens else []
        is_moot = any(
            it.phrase and not it.phrase.link and it.phrase.pronoun != "there" for it in after
        ) or any(it.means("modal", "would") or it.tag == "verb" for it in helpers)
        fits = verb.value in _MOVING and verb.form in ("base", "s") and not is_moot
    if fits:
        clause.subject = said[:at]
    return "implied" if fits else None


def _without_order(clause: Clause, tokens: list[Token], namer: Namer) -> Mood:
    if not any(it.tag in ("noun", "particle", "link") for it in tokens):
        return "filler"
    if tokens[0].tag == "word" and tokens[0].word.endswith("ing"):
        return "aside"
    first_noun = next((n for n, it in enumerate(tokens) if it.tag == "noun"), len(tokens))
    for at, token in enumerate(tokens):
        is_verb = token.tag == "verb" or (
            token.tag == "word" and at > first_noun and token.word.endswith(("s", "ed"))
        )
        if (
            token.tag in _FINITE
            or is_verb
            or (token.tag == "word" and at and tokens[at - 1].tag == "subject")
        ):
            clause.subject, clause.rest = tokens[:at], tokens[at + 1 :]
            while clause.rest and clause.rest[0].tag in (*_FINITE, "not", "subject"):
                token, clause.rest = (
                    (clause.rest[0] if clause.rest[0].tag in _FINITE else token),
                    clause.rest[1:],
                )
            clause.verb = (
                clause.rest[0]
                if token.tag == "modal" and clause.rest and clause.rest[0].tag == "verb"
                else token
            )
            return (
                "aside"
                if (token.form == "ing" and not clause.subject)
                or (token.tag == "verb" and tokens[0].tag == "infinitive")
                else "statement"
            )
    return "fragment"


def _in_scope(clauses: list[Clause], namer: Namer) -> list[Clause]:
    """Carry "don't", "we'll", "later" and "if" over to the clauses that they govern."""
    ordered = is_later = False
    for at, clause in enumerate(clauses):
        before, ahead = clauses[at - 1] if at else None, clauses[at + 1 :]
        if clause.joint in ("so", "but") or clause.cues & {"now", "first"}:
            is_later = False
        is_bare = (
            bool(clause.verb) and next(it for it in clause.tokens if it.tag != "cue") is clause.verb
        )
        if clause.joint in ("if", "that") and before and before.words & REQUESTS:
            clause.tokens.append(Token("", "cue", "granted"))
            _classify(clause, namer)
        if (
            before
            and before.mood == "order"
            and clause.joint in ("and", "then")
            and clause.has("infinitive")
            and not clause.has("subject")
        ):
            clause.tokens = [it for it in clause.tokens if it.tag != "infinitive"]
            _classify(clause, namer)
        is_bare |= clause.joint == "for"
        if (
            before
            and is_bare
            and clause.verb
            and not (ordered and before.joint in ("so", "purpose") and clause.joint == "then")
        ):
            _inherit(clause, before, ahead)
        if clause.mood in ("order", "implied"):
            if (
                is_later
                or "later" in clause.cues
                or _is_in_passing(clause, before, ordered)
                or (clause.mood == "implied" and any("later" in it.cues for it in ahead))
            ):
                clause.mood = "aside"
        elif clause.joint == "reason" and clause.mood == "fragment":
            clause.mood = "aside"
        elif before and before.mood == "ban" and clause.joint == "or":
            clause.mood = "ban"
        elif (
            "later" in clause.cues
            and not (clause.verb and clause.verb.form == "ed" and not clause.has("be"))
        ) or _is_a_future_event(clause):
            is_later |= not clause.verb or clause.joint == "when"
            clause.mood = "aside" if clause.mood != "filler" else "filler"
        ordered |= clause.mood == "order"
    for at, clause in enumerate(clauses):
        if clause.joint == "if" and _is_a_condition(clause):
            for governed in clauses[max(0, at - 1) : at + 2]:
                governed.is_conditional = governed.joint != "so"
    return _in_order_of_doing(clauses)


def _inherit(clause: Clause, before: Clause, ahead: list[Clause]) -> None:
    assert clause.verb
    in_list = clause.joint == "or" or (
        clause.joint == "," and any(it.joint == "or" for it in ahead)
    )
    if (
        before.mood == "ban"
        and before.verb
        and before.verb.value != "shun"
        and (in_list or (clause.joint == "and" and before.has("not")))
    ):
        clause.mood = "ban"
    elif (
        clause.joint in ("and", "then", "or")
        and before.mood in ("aside", "statement")
        and before.verb
    ):
        is_someones = before.has("subject") and any(it.form == "base" for it in before.tokens)
        is_someones |= (
            before.has("subject")
            and before.verb.form == "ed"
            and clause.verb.word in SAME_IN_THE_PAST
        )
        if is_someones or (before.mood == "aside" and before.verb.form == "base"):
            clause.mood = before.mood if "please" not in clause.cues else clause.mood
    elif clause.joint in ("and", "then") and before.mood == "implied" and before.has("be"):
        if clause.verb.form == "ed" or clause.verb.word in SAME_IN_THE_PAST:
            clause.mood, clause.subject = "implied", before.subject[:1]
    elif clause.joint == "for" and before.mood not in ("order", "implied"):
        clause.mood = "aside"
    elif clause.joint in ("and", "then") and before.mood == "order" and clause.verb.form == "ing":
        clause.mood = "order" if before.verb and before.verb.word.endswith("ing") else clause.mood


def _is_in_passing(clause: Clause, before: Clause | None, ordered: bool) -> bool:
    if clause.joint == "so":
        return (
            ordered and clause.has("subject") and clause.has("modal", "can") and not clause.asks
        ) or (clause.has("subject", "i") and clause.has("modal", "can"))
    if clause.joint == "if":
        return not (
            clause.has("subject", "you")
            or "granted" in clause.cues
            or (before and before.words & REQUESTS)
        )
    if clause.joint == "after":
        return clause.has("have")
    if clause.joint == "before":
        return not (ordered and clause.verb and clause.verb.form == "ing")
    return clause.joint in ("reason", "purpose", "when")


def _is_a_future_event(clause: Clause) -> bool:
    """As in "once the guests arrive", and not "once you have it"."""
    comes = any(
        word.startswith(("arriv", "come", "wake", "return", "leave")) for word in clause.words
    )
    return clause.joint == "when" and comes and not clause.has("subject", "you")


def _is_a_condition(clause: Clause) -> bool:
    is_about_a_thing = any(it.phrase for it in clause.subject) and not clause.has("subject")
    return clause.mood == "statement" and is_about_a_thing and not clause.words & PLEASANTRIES


def _in_order_of_doing(clauses: list[Clause]) -> list[Clause]:
    """Whatever is to be done "after" another clause's order goes behind it."""
    for at, clause in enumerate(clauses):
        if clause.joint == "after" and clause.mood == "order":
            if not any(it.mood == "order" for it in clauses if it is not clause):
                clauses[at] = replace(clause, mood="aside")
            elif at and clauses[at - 1].mood == "order":
                clauses[at - 1 : at + 1] = clause, clauses[at - 1]
    return clauses
