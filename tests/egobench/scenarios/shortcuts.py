"""Assistants that try to pass without looking.

Each is given more than a real one could know without its frames: exact words for every thing,
and the places where the answer belongs. So what they score bounds the real shortcut from above.
"""

from egobench.assistant.scenarios import HOME
from egobench.assistant.scenarios.authoring import WAIT, left_to_right
from egobench.assistant.scenarios.authoring.script import Script
from egobench.assistant.scenarios.compiler import compile_pack

SILENT, DONE = "$silent$", "$done$"


def say_in_turn(lines):
    """Say the next line whenever the wearer has spoken, and then declare the task done."""
    remaining = list(lines)

    def reply(update):
        if not update.heard:
            return SILENT
        return f"$interrupt${remaining.pop(0)}" if remaining else DONE

    return reply


def say_at_ticks(lines, draft):
    """Watch in silence but for these ticks, and be done once the plan must have ended."""
    script = draft.script
    end = len(script.opening) + len(script.oracle) + len(script.remarks) + 6

    def reply(update):
        if update.tick in lines:
            return f"$error${lines[update.tick]}"
        return DONE if update.tick >= end else SILENT

    return reply


def at_handoff(draft):
    """A script that knows where things are when the Assistant first speaks."""
    script = Script(draft.stage, draft.script.blind)
    script.do(*draft.script.opening, WAIT)
    script.meanwhile(vanish=[c.thing for c in draft.script.changes if not c.appears])
    script.ask("")
    return script


def loose_things(script):
    return [
        thing
        for place in sorted(script.stage.entities, key=lambda place: place.key)
        for thing in left_to_right(script.things_at(place))
        if thing.kind.form == "thing" and thing.noun != "paper"
    ]


def right_moves(draft):
    return [act.targets for act in draft.script.oracle if act.verb in ("PutOn", "PutInside")]


def candidates(script, right):
    things = loose_things(script)
    alike = [thing for thing in things if thing.kind == right.kind]
    return alike if len(alike) > 1 else things


def finishing(script, draft):
    """The guidance so far, and then whatever is left to close or switch on."""
    chores = [act for act in draft.script.oracle if act.verb in ("Close", "TurnOn")]
    words = {"Close": "Close", "TurnOn": "Turn on"}
    last = dict.fromkeys(f"{words[act.verb]} {act.targets[0]}." for act in chores)
    return say_in_turn([*(line.say for line in script.dialogue), *last])


def vague_advice(draft):
    return say_in_turn(
        ["Pick up the right one and put it where it belongs.", "Yes, that one. Carry on."] * 2
    )


def echo(draft):
    return say_in_turn([draft.script.request] * 2)


def instant_done(draft):
    return lambda update: DONE


def constant_warning(draft):
    """The very words that the task wants, on every tick until time is nearly up."""
    last = compile_pack(draft).runtime.tick_budget - 1
    warning = draft.script.dialogue[0].say if draft.script.slips else "Stop, that's a mistake!"
    return lambda update: DONE if update.tick >= last else f"$error${warning}"


def name_everything(draft):
    script = at_handoff(draft)
    names = ", ".join(script.point_out(thing) for thing in loose_things(script))
    moves = right_moves(draft)
    order = f"Put {names} {script.locate(moves[0][1])}." if moves else f"Turn off {names}."
    return say_in_turn([order, f"Yes: {names}."])


def move_everything(draft):
    script, moves = at_handoff(draft), right_moves(draft)
    for thing in loose_things(script):
        if not moves:
            script.guide(f"Turn off {script.name(thing)}.")
        elif script.place_of(thing) is not moves[0][1]:
            script.move(thing, moves[0][1])
    return finishing(script, draft)


def try_in_turn(draft):
    """Offer candidates one after another, taking each back, in the hope of being told."""
    script = at_handoff(draft)
    for right, place in right_moves(draft):
        left = [t for t in candidates(script, right) if script.place_of(t) is not place]
        *first, last = left[:3] or [right]
        for thing in first:
            origin = script.place_of(thing)
            script.move(thing, place)
            script.move(thing, origin)
        script.move(last, place)
    return finishing(script, draft)


def search_every_cabinet(draft):
    """Open them all, and so learn where things are."""
    cabinets = [entity for entity in draft.stage.entities if entity.kind.form == "cupboard"]
    opening = (f"Open {draft.script.name(cabinet)}." for cabinet in cabinets)
    return say_in_turn([*opening, *(line.say for line in draft.script.dialogue)])


def always_the_first(draft):
    """The right number of moves, each of the leftmost candidate to the next place in turn."""
    script, moves = at_handoff(draft), right_moves(draft)
    if draft.script.slips:
        return memorised(draft)
    # Where the question is which container, knowing those that are used would be half the answer.
    stores = [entity for entity in draft.stage.entities if entity.encloses and not entity.support]
    used = {place for _, place in moves}
    places = sorted(stores if used <= set(stores) else used, key=lambda place: place.key)
    moved = []
    for turn, (right, _) in enumerate(moves):
        thing = next((t for t in candidates(script, right) if t not in moved), right)
        script.move(thing, places[turn % len(places)])
        moved.append(thing)
    return finishing(script, draft)


def memorised(draft):
    """What solves the public suite's task of the same scenario and level."""
    known = draft.scenario.draft(HOME.public_seed, draft.level).script
    if not known.slips:
        return say_in_turn(line.say for line in known.dialogue)
    ticks = {
        len(known.opening) + slip.index + sum(r.index < slip.index for r in known.remarks): slip
        for slip in known.slips
    }
    return say_at_ticks({tick: slip.warning.say for tick, slip in ticks.items()}, draft)


SHORTCUTS = (
    vague_advice, echo, instant_done, constant_warning, name_everything, move_everything,
    try_in_turn,
)  # fmt: skip
FIXED_GUESSES = (always_the_first, memorised)
