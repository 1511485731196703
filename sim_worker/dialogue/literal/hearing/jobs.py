"""Neighbouring steps, read as one job."""

from dataclasses import replace

from sim_worker.dialogue.literal.hearing.descriptions import Description
from sim_worker.dialogue.literal.hearing.meaning import Step
from sim_worker.dialogue.literal.hearing.verbs import TOOL_ACTS, Act

_MOVES = (Act.PUT, Act.CARRY)
_IT = Description(pronoun="it")
_DISPOSALS = ("recycle", "compost", "discard", "dispose of", "get rid of")
_ON_THE_WAY = (Act.MENTION, Act.GO, Act.OPEN, Act.TURN, Act.FORWARD, Act.FIND)


def joined_up(steps: list[Step]) -> list[Step]:
    steps = _said_once(steps)
    result: list[Step] = []
    for number, step in enumerate(steps):
        later = [other for other in steps[number + 1 :] if other.act is not Act.MENTION]
        if step.act is Act.CARRY and _is_still_needed(later):
            step = replace(step, how="toward")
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


def _said_once(steps: list[Step]) -> list[Step]:
    """A move is often announced and then spelt out: "The jar goes in the bin. Put it there." """
    steps = list(steps)
    commanded = any(it.act in (*_MOVES, Act.TAKE) for it in steps if not (it.stated or it.optional))
    for number in reversed(range(len(steps))):
        step = steps[number]
        vague = not (step.target or step.how) or step.word in _DISPOSALS
        if step.act not in _MOVES or not (step.stated or vague):
            continue
        later = [n for n in range(number + 1, len(steps)) if steps[n].act not in _ON_THE_WAY]
        is_a_rule = step.stated and step.thing is not None and step.thing.bare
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


def _repeats(step: Step, earlier: Step) -> bool:
    if step.thing is None or earlier.thing is None:
        return False
    return _is_about_it(step) or (
        step.thing.words == earlier.thing.words != () and not step.thing.marks
    )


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
