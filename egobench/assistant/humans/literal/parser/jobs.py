"""Neighbouring steps, read as one job."""

from dataclasses import replace
from itertools import takewhile

from egobench.assistant.humans.literal.parser.descriptions import Description
from egobench.assistant.humans.literal.parser.grammar import pattern
from egobench.assistant.humans.literal.parser.meaning import Step
from egobench.assistant.humans.literal.parser.verbs import TOOL_ACTS, Act

_MOVES = (Act.PUT, Act.CARRY)
_HANDLES = (*_MOVES, Act.TAKE)
_KIND = pattern(r"glass|.*(?:<STUFFS>|[^s]s)")
_IT = Description(pronoun="it")
_DISPOSALS = ("recycle", "compost", "discard", "dispose of", "get rid of")
_ON_THE_WAY = (Act.MENTION, Act.GO, Act.OPEN, Act.TURN, Act.FORWARD, Act.FIND)


def joined_up(steps: list[Step]) -> list[Step]:
    steps = _said_once(_without_overview(_with_plurals_spelt_out(steps)))
    result: list[Step] = []
    for number, step in enumerate(steps):
        later = [other for other in steps[number + 1 :] if other.act is not Act.MENTION]
        if step.act is Act.PUT and later and _shares_destination(step, later[0]):
            step = replace(step, target=later[0].target, how=later[0].how)
        elif step.act is Act.CARRY and _is_still_needed(later):
            step = replace(
                step, how="toward", optional=not step.target or bool(step.target.pronoun)
            )
        elif step.act is Act.FIND:
            step = replace(step, act=Act.MENTION if later else Act.FIND)
        elif step.act is Act.CHOOSE and later and later[0].act is not Act.CHOOSE:
            step = replace(step, act=Act.TAKE if later[0].act is not Act.TAKE else Act.MENTION)
        elif step.act in _MOVES and _is_about_it(step):
            # One hand cannot take "the mug and the plate", so each makes its own trip.
            taken: list[Step] = []
            while result and result[-1].act is Act.TAKE:
                taken.insert(0, result.pop())
            if len(taken) > 1 or (taken and taken[0].thing and taken[0].thing.count != 1):
                result += [replace(step, thing=take.thing, readings=()) for take in taken]
                continue
            result += taken
        result.append(step)
    return result


def _with_plurals_spelt_out(steps: list[Step]) -> list[Step]:
    """ "Them" and "both" become the things that were listed, before or after."""
    for number, step in enumerate(steps):
        if step.act is Act.MENTION or not (step.thing and step.thing.pronoun == "it"):
            continue
        if not (step.thing.plural or step.thing.count != 1):
            continue
        before, after = steps[:number], steps[number + 1 :]
        earlier, later = _only_named(before[::-1])[::-1], _only_named(after)
        if things := _as_a_list(earlier, step.thing) or _as_a_list(later, step.thing):
            each = [replace(step, thing=it.merged(step.thing), readings=()) for it in things]
            return [*before, *each, *after]
    return steps


def _only_named(steps: list[Step]) -> list[Step]:
    named = takewhile(lambda it: it.act is Act.MENTION, steps)
    return [it for it in named if it.fellows or not it.optional]


def _as_a_list(named: list[Step], them: Description) -> list[Description]:
    together = next((it for it in reversed(named) if it.fellows), None)
    if together and (together is named[-1] or them.count != 1 or not _is_plural(named[-1].thing)):
        return [it for it in (together.thing, *together.fellows) if it]
    things = [it.thing for it in named if it.thing and it.thing.words]
    things = [it for it in things if it.says_where or it.asides] or things * them.pointed
    one_will_do = them.count == 1 and any(map(_is_plural, things))
    return things if len(things) > 1 and not one_will_do else []


def _is_plural(thing: Description | None) -> bool:
    """Scissors are "them" by themselves."""
    return bool(thing and thing.words and thing.words[-1].endswith("s"))


def _without_overview(steps: list[Step]) -> list[Step]:
    """A plan of several moves that ends in an order for one of them asks for that one only."""
    first = next((n for n, it in enumerate(steps) if it.act in _HANDLES and not it.stated), 0)
    stated = [it for it in steps[:first] if it.stated and it.thing]
    ordered = steps[first].thing if stated else None
    same = [it for it in stated if ordered and it.thing and _same_words(it.thing, ordered)]
    if len(stated) < 2 or not (same or all(it.thing and it.thing.bare for it in stated)):
        return steps
    return [it for it in steps[:first] if not it.stated] + same[:1] + steps[first:]


def _is_a_rule(step: Step) -> bool:
    """As "glass goes in the green bin" is, and "red mug goes in the sink" is not."""
    words = step.thing.words if step.thing and step.thing.bare else ()
    return step.stated and bool(_KIND.fullmatch(" ".join(words)))


def _said_once(steps: list[Step]) -> list[Step]:
    """A move is often announced and then spelt out: "The jar goes in the bin. Put it there." """
    steps = list(steps)
    commanded = any(it.act in _HANDLES for it in steps if not (it.stated or it.optional))
    for number in reversed(range(len(steps))):
        step = steps[number]
        if step.act in TOOL_ACTS and any(_redoes(it, step) for it in steps[number + 1 :]):
            steps[number] = Step(Act.MENTION, step.thing)
        vague = not (step.target or step.how) or step.word in _DISPOSALS
        if step.act not in _MOVES or not (step.stated or vague):
            continue
        later = [n for n in range(number + 1, len(steps)) if steps[n].act not in _ON_THE_WAY]
        is_a_rule = _is_a_rule(step)
        takes = next((n for n in later[:1] if steps[n].act is Act.TAKE), None)
        if takes is not None and (is_a_rule or _repeats(steps[takes], step)):
            later = later[1:]
        else:
            takes = None
        moves = next(
            (n for n in later[:1] if steps[n].act in _MOVES and not steps[n].optional), None
        )
        if moves is not None and not steps[moves].stated and _repeats(steps[moves], step):
            steps[moves] = _with_destination_of(step, steps[moves])
        elif takes is not None and step.stated:
            steps.insert(takes + 1, replace(step, thing=_IT, readings=(), optional=True))
        else:
            # Beside a real command, what only sounds like one may be a reason.
            steps[number] = replace(step, optional=step.optional or (step.stated and commanded))
            continue
        # A rule such as "glass goes in the bin" names no thing for "it" to mean.
        named = (step.target, None if is_a_rule else step.thing)
        steps[number : number + 1] = [Step(Act.MENTION, it) for it in named if it]
    return steps


def _redoes(step: Step, earlier: Step) -> bool:
    return step.act is earlier.act and (earlier.stated or step.thing == earlier.thing)


def _shares_destination(step: Step, later: Step) -> bool:
    """As in "put the lemon and then the pear in the basket"."""
    unsaid = not (step.target or step.how or _is_about_it(step) or _is_about_it(later))
    return unsaid and later.act is Act.PUT and later.word == step.word


def _repeats(step: Step, earlier: Step) -> bool:
    if step.thing is None or earlier.thing is None:
        return False
    return _is_about_it(step) or (not step.thing.marks and _same_words(step.thing, earlier.thing))


def _same_words(one: Description, other: Description) -> bool:
    """ "The car" and "the toy car", but not "the red mug" and "the blue mug"."""
    shorter = min(len(one.words), len(other.words))
    return bool(shorter) and one.words[-shorter:] == other.words[-shorter:]


def _with_destination_of(earlier: Step, step: Step) -> Step:
    unsaid = step.target.pronoun if step.target else step.how in ("", "away", "down")
    if unsaid and earlier.readings:
        return replace(earlier, stated=False)
    if unsaid and earlier.target:
        return replace(step, target=earlier.target, how=earlier.how, readings=())
    return step


def _is_about_it(step: Step) -> bool:
    return step.thing is not None and bool(step.thing.pronoun)


def _is_still_needed(later: list[Step]) -> bool:
    """Whether a thing that is carried somewhere is to stay in hand on arrival."""
    use = next((step for step in later if step.act not in (Act.OPEN, Act.GO, Act.LOOK)), None)
    if use is None:
        return False
    return use.act in (*TOOL_ACTS, Act.DROP) or (use.act is Act.PUT and _is_about_it(use))
