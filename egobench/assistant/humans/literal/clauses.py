"""Cuts a reply into clauses, and works out how far "don't", "we'll", "later" and "if" reach."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from egobench.assistant.humans.literal.descriptions import describe
from egobench.assistant.humans.literal.lexicon import PLEASANTRIES, REQUESTS, SAME_IN_THE_PAST
from egobench.assistant.humans.literal.meaning import GOAL_LINKS, IT, THERE, Phrase
from egobench.assistant.humans.literal.moods import ASKING, NO_ACTS, Clause
from egobench.assistant.humans.literal.naming import Namer
from egobench.assistant.humans.literal.tokens import AUXILIARIES, END, Token, link, noun

_PAUSES = (",", ":", "(", ")", "—", "-", "|")
_TRANSITIVE = ("take", "carry", "put", "look", "see", "check", "open", "close", "add")
_SORRY = {"sorry", "no"}
_GOALS = (*GOAL_LINKS, "on", "in")


def split_clauses(tokens: Sequence[Token], namer: Namer) -> list[Clause]:
    clauses: list[Clause] = []
    sentence: list[Token] = []
    for token in (*tokens, END):
        if token.tag != "end":
            sentence.append(token)
        elif sentence:
            pieces = [Clause(joint, it, token.value == "?") for joint, it in _cut(sentence)]
            clauses += _in_scope(_joined(pieces, namer), namer)
            sentence = []
    return clauses


def _cut(sentence: list[Token]) -> Iterator[tuple[str, list[Token]]]:
    joint, piece = ".", list[Token]()
    for token, after in pairwise((*sentence, END)):
        said = [it for it in piece if it.tag != "cue"]
        last = said[-1] if said else END
        is_governed = last.tag in ("modal", "subject")
        if token.value == "and" and any(it.value == "between" for it in piece[-2:-1]):
            piece.append(piece[-2])
        elif token.word == "then" and said and (is_governed or _is_said_of(last, after)):
            piece.append(Token("then", "cue", "next"))
        elif token.word == "like" and (is_governed or after.tag == "to"):
            piece.append(Token("like"))
        elif token.tag == "that" and after.phrase and not (last.phrase or "not" in _tags(said)):
            # What is thought, feared or reported is a clause of its own.
            yield joint, [it for it in piece if it.tag == "cue" or it.word in REQUESTS]
            joint, piece = "that", []
        elif token.tag in ("pause", "break", "subordinate"):
            if said or (piece and token.tag == "pause"):
                yield joint, piece
                joint, piece = token.value, []
            elif token.tag != "pause" and (joint, token.value) != ("then", "and"):
                joint = token.value
        elif said and _starts_afresh(said, token, after):
            cut = max(n for n, it in enumerate(piece) if it is last) + 1
            yield joint, piece[:cut]
            joint, piece = ("for", []) if token.tag == "to" else ("run-on", [*piece[cut:], token])
        else:
            piece.append(token)
    yield joint, piece


def _is_said_of(last: Token, after: Token) -> bool:
    is_done = after.form == "ed" or after.value in ("closed", "must")
    return after.form == "s" or (is_done and last.phrase is not None)


def _tags(tokens: list[Token]) -> set[str]:
    return {it.tag for it in tokens}


def _starts_afresh(said: list[Token], token: Token, after: Token) -> bool:
    """Speech may run on without a comma: "that one is dirty put it in the sink"."""
    first, last = said[0], said[-1]
    if token.means("cue", "sorry", "no", "yes") and last.phrase:
        return token.word != "actually"
    is_whole = last.tag in ("noun", "particle") or last.form == "noun"
    if token.tag == "to":
        return first.tag == "verb" and (is_whole or last.word == "used")
    is_whole |= last.tag == "word" and "be" in _tags(said[-3:-1]) and last.word not in REQUESTS
    if not (is_whole and _tags(said) & {*AUXILIARIES, "verb"}) or first.tag in AUXILIARIES:
        return False
    is_subject = token.means("subject", "we", "i") or (token.phrase, after.tag) == (IT[0], "be")
    is_subject &= not (last.phrase and last.phrase.pronoun == "which")
    if is_subject or token.tag == "do" or (token.tag, after.tag) == ("modal", "subject"):
        return True
    has_object = after.is_definite or (after.phrase and token.word not in SAME_IN_THE_PAST)
    heads = after.tag in ("particle", "link" * (token.value in ("go", "look", "turn")))
    is_verb = token.form == "base" and token.value not in NO_ACTS
    return is_verb and bool(has_object or heads) and (last.tag, token.word) != ("noun", "go")


def _joined(pieces: list[Clause], namer: Namer) -> list[Clause]:
    """Give back to a clause what commas had cut off from it."""
    clauses: list[Clause] = []
    for piece in pieces:
        piece.classify(namer)
        before, phrase = clauses[-1] if clauses else piece, piece.first.phrase
        if piece.joint in _PAUSES and (host := _host(clauses, piece, namer)):
            is_apposed = phrase and not phrase.link and piece.joint != ":" and host.rest
            host.tokens += [link("is")] * bool(is_apposed) + piece.tokens
            host.classify(namer)
            continue
        if piece.tokens and {it.word for it in piece.tokens} == {"please"} and clauses:
            before.tokens += piece.tokens
            before.classify(namer)
            continue
        is_shown = before.mood in ASKING and before.has("verb", "look", "see", "check")
        if is_shown and piece.joint == "reason" and not before.has("noun") and piece.has("noun"):
            # "Show me what is on the desk".
            kept = (
                it for it in piece.tokens if it.tag == "link" or it.phrase not in (None, *THERE)
            )
            before.tokens += kept
            before.classify(namer)
            continue
        is_fronted = (before.mood, piece.joint, piece.mood) == ("fragment", ",", "order")
        is_bare = piece.verb.value == "put" and not piece.has("link", *_GOALS)
        is_route = before.first.value == "from" and before.has("link", *GOAL_LINKS)
        if is_fronted and (
            is_route or before.first.value in (_GOALS if is_bare else ("into", "onto"))
        ):
            piece.tokens += clauses.pop().tokens
            piece.classify(namer)
        elif before is not piece and before.is_a_setting and piece.joint in _PAUSES:
            if piece.mood in ("statement", "fragment") and piece.has("noun"):
                piece.joint, piece.tokens = before.joint, clauses.pop().tokens + piece.tokens
                piece.classify(namer)
            elif piece.mood != "filler":
                before.mood = "setting"
        elif piece.joint in ("and", "but", "then") and _is_predicate(piece) and before is not piece:
            piece.tokens.insert(0, noun(IT[0]))
            piece.classify(namer)
        clauses.append(piece)
    return clauses


def _is_predicate(piece: Clause) -> bool:
    first = piece.first
    is_finite = first.tag in ("be", "modal", "have") or first.form == "s" or first.word == "needs"
    is_order = piece.mood == "order" and first.value != "must"
    return is_finite and not (is_order or piece.has("subject"))


def _host(clauses: list[Clause], piece: Clause, namer: Namer) -> Clause | None:
    said, first = [it for it in clauses if it.mood != "filler"], piece.first
    if not said or first is END:
        return None
    last = said[-1]
    is_inserted = last.joint == "reason" and said[1:] and said[-2].mood != "statement"
    mains = (it for it in said[: -1 if is_inserted else None] if it.mood not in ("aside", "ban"))
    main = [last, *mains][-1]
    earlier = [it.phrase for it in last.tokens if it.phrase]
    if _is_predicate(piece) and (not piece.asks or first.word == "be"):
        lacks_one = main.mood == "fragment" or first.word == "be"
        return main if lacks_one or (main.lead and first.tag != "be") else None
    since = (*clauses[clauses.index(last) + 1 :], piece)
    is_parted = any(it.cues & _SORRY or it.joint in ("and", "then") for it in since)
    if piece.mood != "fragment" or first.tag == "word" or is_parted:
        return None
    if ("later" in piece.cues and first.value == "with") or piece.tokens[0].value == "next":
        return None
    asked = next((it for it in said[:-3:-1] if it.mood in ASKING), last)
    objects = (it for it in describe(asked.tokens, namer) if not it[0].link)
    if asked.mood == "order" and asked.verb.value in _TRANSITIVE and not asked.has("particle"):
        is_aimed = asked.verb.value in ("look", "see") and asked.has("link", "at", "in")
        is_object = first.phrase and not first.phrase.link and namer.is_thing((first.phrase,))
        if is_object and not (is_aimed or any(map(namer.is_thing, objects))):
            asked.tokens = [it for it in asked.tokens if it.word != "with"]
            piece.joint = ":"
            return asked
    if piece.joint == ":" and last.mood in ASKING and last.verb.value != "answer":
        is_lacking = not any(namer.is_thing((it,)) for it in earlier)
        return last if is_lacking or not first.phrase else None
    if (last.joint, piece.joint) == ("(", ")") and said[1:]:
        return said[-2]
    if first.phrase is None or first.phrase.link:
        is_sent = first.value in ("into", "onto") and last.mood == "statement"
        is_goal = first.value in _GOALS and last.verb.form in ("", "ing")
        is_goal |= first.value in GOAL_LINKS and last.joint == "reason"
        return None if is_sent else main if is_goal else last
    is_apart = piece.joint == ":" or (last.mood == "ban" and last.verb is END)
    return last if not is_apart and _is_apposed(first.phrase, earlier, last, namer) else None


def _is_apposed(phrase: Phrase, earlier: list[Phrase], host: Clause, namer: Namer) -> bool:
    """Whether a noun after a comma says more of what came before, and names no further thing."""
    if phrase.printed and any(it.printed not in ((), phrase.printed) for it in earlier):
        return False
    if phrase.rank and not phrase.count and any(it.rank * phrase.rank > 0 for it in earlier):
        return any(it.rank == phrase.rank for it in earlier) or "uncounted" not in phrase.marks
    if namer.is_furniture(phrase) or (namer.is_blank(phrase) and not phrase.pronoun):
        return host.mood != "fragment" or any(map(namer.noun, earlier))
    named = namer.best(phrase)
    is_same = any(named & namer.best(it) for it in earlier)
    return host.mood != "fragment" and (is_same or not named)


def _in_scope(clauses: list[Clause], namer: Namer) -> list[Clause]:
    ordered = is_later = False
    is_unreal = any(it.is_perfect and it.has("modal") for it in clauses)
    for at, clause in enumerate(clauses):
        joint, ahead = clause.joint, clauses[at + 1 :]
        is_later &= joint not in ("so", "but") and not clause.cues & {"now", "first"}
        if at:
            _inherit(clauses[at - 1 :], namer, ordered)
        if {it.mood for it in ahead} == {"filler"} and ahead[0].joint in _PAUSES:
            clause.cues |= ahead[0].cues & {"later"}
        clause.cues |= {"later"} if is_later and clause.mood == "fragment" else set()
        if clause.mood in ASKING:
            is_loose = clause.mood != "order" or "plan" in clause.cues
            is_put_off = is_loose and any("later" in it.cues for it in ahead)
            clause.cues |= {"later"} if is_later or is_put_off else set()
            clause.cues |= {"please"} if _is_an_open_if(clause, clauses[:at], ahead) else set()
            if "later" in clause.cues or _is_in_passing(clause, ordered, is_unreal):
                clause.mood = "aside"
        elif ("later" in clause.cues and not clause.is_past) or _is_a_future_event(clause):
            is_later |= clause.verb is END or joint == "when"
            clause.mood = "aside" if clause.mood != "filler" else "filler"
        elif (joint, clause.mood) == ("reason", "fragment"):
            clause.mood = "aside"
        ordered |= clause.mood == "order"
        is_about_a_thing = "noun" in _tags(clause.lead) and not clause.has("subject")
        if joint == "if" and is_about_a_thing and not clause.words & PLEASANTRIES:
            for governed in (*clauses[at - 1 : at], *ahead[:1]):
                governed.cues |= {"undecided"} if governed.joint != "so" else set()
    for at, clause in enumerate(clauses):
        if (clause.joint, clause.mood) == ("after", "order"):
            if sum(it.mood == "order" for it in clauses) == 1:
                clause.mood = "aside"
            elif at and clauses[at - 1].mood == "order":
                clauses[at - 1 : at + 1] = clause, clauses[at - 1]
    return clauses


def _inherit(clauses: list[Clause], namer: Namer, ordered: bool) -> None:
    """Give the second clause what it takes over from the first."""
    before, clause, *ahead = clauses
    joint, verb = clause.joint, clause.verb
    is_joined, is_bare = joint in ("and", "then", "or"), not clause.lead and verb is not END
    in_list = joint == "or" or (joint == "," and is_bare and any(it.joint == "or" for it in ahead))
    is_denied = joint == "and" and is_bare and before.has("not") and before.verb is not END
    is_gerund = verb.form == "ing" and before.verb.word.endswith("ing")
    is_ending = is_bare and (verb.form, verb.value, before.verb.value) == ("ing", "put", "take")
    is_ending &= noun(IT[0]) in clause.rest[:1] and clause.has("link", *_GOALS)
    clause.cues |= before.cues & {"plan"} if joint == "and" and is_bare else set()
    if joint in ("if", "that") and before.words & REQUESTS:
        clause.cues.add("please")
        clause.classify(namer)
    elif before.mood == "ban" and before.joint != "reason" and (in_list or is_denied):
        clause.mood = "ban"
    elif joint == "for" and before.mood not in ASKING:
        clause.mood = "aside"
    elif before.mood == "order" and (
        is_ending or (is_joined and (clause.first.tag == "to" or is_gerund))
    ):
        kept = (it for it in clause.tokens if it.tag != "to")
        clause.tokens = [replace(it, form="base") if it is verb else it for it in kept]
        clause.classify(namer)
    elif is_joined and is_bare and (before.mood, verb.form) == ("implied", "ed"):
        clause.mood, clause.lead = "implied", [noun(IT[0])]
    elif is_joined and is_bare and before.mood in ("aside", "statement") and clause.mood == "order":
        is_past = before.is_past and verb.word in SAME_IN_THE_PAST
        is_theirs = is_past or any(it.form == "base" for it in before.tokens)
        resumes = ordered and joint == "then" and before.joint in ("so", "purpose")
        has_doer = before.has("subject") or before.mood == "aside"
        if is_theirs and has_doer and not resumes and "please" not in clause.cues:
            clause.mood = before.mood


def _is_an_open_if(clause: Clause, before: list[Clause], ahead: list[Clause]) -> bool:
    """ "If you open it" is a request unless it is said to lead to something."""
    if clause.joint != "if" or not clause.has("subject", "you") or clause.has("modal"):
        return False
    results = (it for it in (*before, *ahead) if it.has("subject") or it.verb is not END)
    is_open = all(
        (it.has("subject", "i", "we") and it.has("modal")) or it.joint in ("and", "then")
        for it in results
    )
    return "just" in clause.words or (is_open and not clause.has("be"))


def _is_in_passing(clause: Clause, ordered: bool, is_unreal: bool) -> bool:
    is_able = clause.has("subject") and clause.has("modal", "can") and not clause.asks
    is_modal = any(it.tag == "modal" for it in clause.lead)
    is_polite = "please" in clause.cues or (clause.has("subject", "you") and is_modal)
    return {
        "so": is_able and (ordered or clause.has("subject", "i")),
        "if": not is_polite or is_unreal or clause.is_perfect,
        "before": not (ordered and clause.verb.form == "ing"),
        "after": clause.has("have"),
    }.get(clause.joint, clause.joint in ("reason", "purpose", "when") or "goal" in clause.words)


def _is_a_future_event(clause: Clause) -> bool:
    """As in "once the guests arrive", and not "once you have it"."""
    comes = any(it.startswith(("arriv", "come", "wake", "return", "leave")) for it in clause.words)
    return clause.joint == "when" and comes and not clause.has("subject", "you")
