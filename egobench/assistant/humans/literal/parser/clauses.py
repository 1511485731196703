"""A sentence becomes clauses: what is asked for, what is forbidden, and what is only said."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from egobench.assistant.humans.literal.parser.grammar import (
    pattern,
    whole_words,
)
from egobench.assistant.humans.literal.parser.sentences import Sentence
from egobench.assistant.humans.literal.parser.verbs import TOOL_ACTS, Act, Verb, read_verb

Kind = Literal["command", "ban", "statement", "reason", "condition", "question", "fragment"]


@dataclass(frozen=True)
class Clause:
    kind: Kind
    text: str
    links: frozenset[str] = frozenset()
    """The words that join it to the clause before."""
    verb: Verb | None = None

    @property
    def in_passing(self) -> bool:
        """Named only to place another step in time, as in "before you shut the door"."""
        return bool(self.links & (_EARLIER | {"before"}))

    def extended(self, words: str) -> "Clause":
        verb = self.verb and replace(self.verb, rest=f"{self.verb.rest} {words}".strip())
        return replace(self, text=f"{self.text} {words}", verb=verb)


_EARLIER = frozenset({"after", "once", "when"})
_REASONS = frozenset({"because", "since", "as", "until", "while", "where", "which", "though"})
_JOINTS = whole_words(
    r"([,:]|oops|and|then|but|or|so|if|unless|otherwise|without|before|after|once|when|because|since|"
    r"until|while|though|(?<=, )which|(?<=\w )where|as(?= (?:it|they|you|that|this|the|there)\b)|"
    r"by(?= \w+ing )|to(?= \w))"
)
_SUBJECT = re.compile(
    r"(?:\w+ly |now |next |yes |no )?(?:i|you|we|they|it(?= \w+ )|there(?= is| are))\b"
)
_RELATIVE = whole_words(
    r"(?<=\w )(?:that|which|you|i|we)(?: \w+ly| just)?"
    r"(?: (?:will|would|should|must|might|could|do|did))? <FINITE>"
)
_HAS_FINITE = whole_words(r"<FINITE>|(?<=\w )go(?= (?:back|<PLACE>))")
_QUESTION = re.compile(
    r"(?:what(?! about)|which|where|who|why(?! not| do not)|how(?! about)|is|are(?! you able)|was|"
    r"were|did|does|do you(?! mind)|have you|has|should|shall|(?:can|could|would|will)(?! you))"
    r"(?![^ ])"
)
_PARTICIPLE = re.compile(
    r"(?!using|counting|starting)\w+ing (?:the|it|your|sure|that|them|clear|careful|care)\b"
)
_RECALLS = re.compile(
    r"(?:.* )?(?:you (?:\w+ly |first |then |later |last )?(?:\w+[^e]ed|put|set|took|went|had)|"
    r"started|was|were)\b"
)
_ABLE_TO = re.compile(r"(?:you|i|we) (?:can|could|do not|will(?! want| need))\b")
_HARMLESS_CONDITION = re.compile(
    r"you (?:can|could|would|want|like|see|find|are ready|have not|need)\b(?! not)|"
    r".* (?:is|are) (?:still |not |not already )?(?:closed|shut|open|on|off|there)$(?<!not there)"
)
_NOT_YET = re.compile(r"^(?:later|eventually)\b| (?:later|eventually)(?: on)?$")
_GOES_BEFORE = (Act.GO, Act.OPEN, Act.REACH, Act.SQUAT, Act.TURN, Act.SEARCH, Act.FORWARD)
_NEVER_A_PURPOSE = (Act.GO_ON, Act.STOP)


def clauses(sentence: Sentence) -> list[Clause]:
    found: list[Clause] = []
    waiting: list[str] = []
    for links, text in _segments(sentence.text):
        last = found[-1] if found else None
        clause = _classify(links, text, last, sentence.is_question)
        joined = " ".join([*(link for link in links if link != ":"), text])
        if clause.kind == "fragment" and last and last.kind == "command" and "then" in links:
            found.append(_elliptical(clause, last))
        elif clause.kind == "fragment" and not (last or waiting) and _is_next_thing(links, text):
            found.append(replace(clause, kind="command", verb=Verb(Act.REPEAT, "repeat", text)))
        elif clause.kind == "fragment" and _resumes_command(found, joined):
            found[-2] = found[-2].extended(joined)
        elif clause.kind == "fragment" and last and not waiting and _continues(last, links):
            found[-1] = last.extended(f", {joined}" if ":" in links else joined)
        elif clause.kind == "fragment":
            joined = f", {joined}" if waiting and links == [":"] else joined
            waiting.append(joined if waiting or {"to", "oops"} & set(links) else text)
        else:
            found += _with_opening(" ".join(waiting), clause, joined)
            waiting = []
    if waiting:
        found.append(Clause("fragment", " ".join(waiting)))
    return _in_time_order(_without_conditionals(found))


def _resumes_command(found: list[Clause], words: str) -> bool:
    """As after the brackets in "take the can (it is on the left) to the table"."""
    kinds = [clause.kind for clause in found[-2:]]
    interrupted = kinds in (["command", "statement"], ["command", "reason"])
    return (
        interrupted and "," in found[-1].links and bool(re.match(", (?:to|into|onto) the ", words))
    )


def _is_next_thing(links: list[str], text: str) -> bool:
    return "then" in links and text.startswith("the ") and " to " not in text


def _elliptical(fragment: Clause, last: Clause) -> Clause:
    """ "…, then the blue one" borrows its verb, and its destination if it has none."""
    own_place = re.search(r" (?:in|into|on|onto|to) (?!(?:the|your) (?:left|right))", fragment.text)
    verb = last.verb if own_place and last.verb else Verb(Act.REPEAT, "repeat", "")
    return replace(fragment, kind="command", verb=replace(verb, rest=fragment.text))


def _segments(text: str) -> list[tuple[list[str], str]]:
    """Stretches of words, each with the joints before it."""
    segments: list[tuple[list[str], str]] = []
    links: list[str] = []
    for number, piece in enumerate(part.strip() for part in _JOINTS.split(text)):
        if number % 2:
            links.append(piece)
        elif piece and segments and _is_one_clause(segments[-1][1], links, piece):
            segments[-1] = (segments[-1][0], f"{segments[-1][1]} {links[0]} {piece}")
            links = []
        elif piece:
            segments.append((links, piece))
            links = []
    return segments


def _is_one_clause(before: str, links: list[str], after: str) -> bool:
    """ "To" joins two clauses only in "go there to get it", and "and" not in "go ahead and"."""
    if links == ["and"]:
        return bool(re.search(r"\b(?:go ahead|go on|go|try|come)$", before))
    if links != ["to"]:
        return False
    purpose = read_verb(after, opens_sentence=False)
    if purpose is None or purpose.inflected:
        return not re.match(
            r"(?:be|make|see|avoid|keep|ensure|prevent|help|complete|save)\b", after
        ) or (before.endswith(("need", "needs", "has", "have", "ought", "supposed", "meant")))
    whole = read_verb(f"{before} to {after}")
    asked_politely = whole is not None and (whole.word, whole.rest) == (purpose.word, purpose.rest)
    return asked_politely or read_verb(before) is None


def _classify(links: list[str], text: str, last: Clause | None, asked: bool) -> Clause:
    joints = frozenset(links)
    if joints & {"if", "unless", "otherwise"}:
        return Clause("condition", text, joints)
    timed = bool(joints & (_EARLIER | {"before"}))
    bare = re.sub(r"^you (?:have |had )?", "", text) if timed else text
    verb = read_verb(bare, opens_sentence=last is None or "then" in joints)
    if asked and _QUESTION.match(text):
        return Clause("question", text, joints)
    if verb and last and _goes_on_recalling(last, verb, joints):
        moved = re.sub(r"\b(moved|went) (?=to|into|onto|over)", "moved it ", text)
        return Clause("statement", f"you {moved}", joints)
    if _NOT_YET.search(text) and not re.search(r"\b(?:moved|placed|went)\b|ed it\b", text):
        return Clause("reason", text, joints)
    if verb and last and joints <= {"and", "or"} and _runs_on(last):
        return Clause(last.kind, text, joints, verb)
    if last and last.kind == "statement" and "and" in joints and re.match("is |are ", text):
        return Clause("statement", f"it {text}", joints)
    if "which" in joints and re.match(r"goes|belongs|(?:should|must|needs to) go", text):
        return Clause("statement", f"it {text}", joints)
    if joints & _REASONS or ("so" in joints and _ABLE_TO.match(text)):
        return Clause("reason", text, joints)
    if "to" in joints:
        return _purpose(text, joints, verb, last)
    if "without" in joints:
        return Clause("ban" if verb else "reason", text, joints, verb)
    if verb and verb.inflected and verb.act in (Act.CLOSE, Act.TURN_OFF) and joints == {","}:
        return Clause("command", text, joints, verb) if last else Clause("fragment", text)
    chained = last is not None and last.verb is not None and last.verb.inflected and "and" in joints
    if verb and (timed or chained or "by" in joints or not verb.inflected):
        if verb.negated or verb.act is Act.LEAVE:
            return Clause("ban", text, joints, verb)
        return Clause("command", text, joints | (last.links if last and chained else joints), verb)
    if timed or (last and _PARTICIPLE.match(text)):
        return Clause("reason", text, joints)
    if asked and re.match(r"(?:can|could|would|will) ", text):
        return Clause("question", text, joints)
    if _SUBJECT.match(text) or _HAS_FINITE.search(_RELATIVE.sub("", text)):
        return Clause("statement", text, joints)
    return Clause("fragment", text, joints)


def _goes_on_recalling(last: Clause, verb: Verb, joints: frozenset[str]) -> bool:
    """In "you opened the drawer and put the keys in it", "put" is past too."""
    recalls = last.kind == "statement" and _RECALLS.match(last.text) and "so" not in joints
    is_past = verb.inflected or (
        verb.word in ("put", "set") and not re.search("back|down", verb.rest)
    )
    return bool(
        recalls
        and is_past
        and (verb.inflected or joints & {"and", "then"})
        and joints
        and not verb.negated
    )


def _runs_on(last: Clause) -> bool:
    """Whether a verb after "and" is still part of it: "so you can open it and take the milk"."""
    if last.kind == "ban":
        return last.verb is not None and last.verb.negated
    if last.kind == "reason":
        return "to" in last.links or bool(_ABLE_TO.match(last.text))
    return last.kind in ("condition", "question")


def _purpose(text: str, joints: frozenset[str], verb: Verb | None, last: Clause | None) -> Clause:
    """ "Open the fridge to get the milk" asks for both. "Look closely to check it" for one."""
    means = last.verb if last and last.kind in ("command", "ban") else None
    if verb and last and means and verb.act not in _NEVER_A_PURPOSE:
        uses_tool = means.word in ("use", "take", "grab", "pick", "get") and verb.act in TOOL_ACTS
        if uses_tool or (means.act in _GOES_BEFORE and verb.act is not Act.UNABLE):
            return Clause(last.kind, text, joints, verb)
    if verb is None and (last is None or pattern(r"<DETERMINER> ").match(text)):
        return Clause("fragment", text, joints)
    return Clause("reason", text, joints)


def _continues(last: Clause, links: list[str]) -> bool:
    if last.kind == "command" and last.verb and last.verb.act in (Act.STOP, Act.GO_ON):
        return False
    if "oops" in links:
        return last.kind == "command"
    if last.kind in ("ban", "reason", "condition") and links in ([","], [":"]):
        return False
    announces_list = ":" in links and re.search(r"\bthese\b", last.text)
    return not ({"then", "so"} & set(links) or announces_list)


def _with_opening(opening: str, clause: Clause, joined: str) -> list[Clause]:
    """Deal with what came before the verb: "From the desk, take…" or "The mug and the cup are…"."""
    if not opening:
        return [clause]
    if (
        clause.kind == "statement"
        and not _SUBJECT.match(clause.text)
        and not re.match("that|this", clause.text)
    ):
        if clause.links & {"and", "or"}:
            return [replace(clause, text=f"{opening} {joined}", links=frozenset())]
        if _HAS_FINITE.match(clause.text):
            return [replace(clause, text=f"{opening} , {clause.text}", links=frozenset())]
    setting = pattern(r"(?:^|, )((?:<PLACE>|with|using|counting)\b(?! \w+ly).*)").search(opening)
    if (
        setting
        and clause.kind in ("command", "statement")
        and not re.match("next(?! to)", setting[1])
    ):
        before = opening[: setting.start()].strip()
        return [*([Clause("fragment", before)] if before else []), clause.extended(setting[1])]
    return [Clause("fragment", opening), clause]


def _without_conditionals(found: list[Clause]) -> list[Clause]:
    """Judging a condition is the Assistant's job, so what hangs on one is not done."""
    conditions = [clause for clause in found if clause.kind == "condition"]
    if all(
        "if" in clause.links and _HARMLESS_CONDITION.match(clause.text) for clause in conditions
    ):
        return [_as_request(clause) if clause in conditions else clause for clause in found]
    start = found.index(conditions[0])
    threat = conditions[0].links & {"otherwise"}
    # In "take the mug, and if it is dirty, wash it" the first command stands.
    hangs_back = start and not threat and not conditions[0].links & {"and", "but", "or"}
    return [*found[: start - 1 if hangs_back else start], conditions[0]]


def _as_request(condition: Clause) -> Clause:
    verb = read_verb(condition.text) if condition.text.startswith("you could") else None
    return Clause("command" if verb else "reason", condition.text, frozenset(), verb)


def _in_time_order(found: list[Clause]) -> list[Clause]:
    if found and "before" in found[0].links:
        return [*found[1:], found[0]]
    for number, clause in enumerate(found):
        trails = number and clause.links & _EARLIER and not clause.links & {"and", "then"}
        if trails and number == len(found) - 1:
            return [*found[: number - 1], clause, found[number - 1]]
    return found
