"""All that the literal Human says.

It repeats the Assistant's own words and lists no options, since naming what it sees, or reading out
what is printed, would do the Assistant's looking for it.
"""

from egobench.assistant.humans.base import ActionResult
from egobench.assistant.humans.literal.lexicon import COLOUR_WORDS
from egobench.assistant.humans.literal.meaning import Clarification, Description
from egobench.assistant.humans.literal.memory import Scene
from egoworld import Thing

WHAT_NEXT = "What next?"
NOTED = "Okay."
PROMPT = "What should I do?"
STOPPED = "I've stopped. What should I do?"
ALREADY_DONE = "That's already done."
NOT_UNDERSTOOD = "What exactly should I do?"
ONLY_ONE = "I only want one. Which is it?"
CANNOT_SAY = "I can't tell you more than the glasses show. What should I do?"
ONE_AT_A_TIME = "I can only take one thing at a time. Which one?"
TOO_LONG = "That's too much at once. What should I do first?"
OFFER_DELIVERY = "I have it. Is this the one?"

_REPORTS = {
    "pick": "I have it.",
    "navigate_to": "I'm there.",
    "open": "It's open.",
    "close": "It's closed.",
    "turn_on": "It's on.",
    "turn_off": "It's off.",
    "look_at": "I've had a look.",
    "look_around": "I've looked around.",
    "place": "I've put it there.",
    "place_inside": "I've put it in.",
}
_FAILURES = {
    "PATH_BLOCKED": "Something is in the way.",
    "NO_FREE_PLACEMENT": "There's no room for it there.",
    "TARGET_TOO_SMALL": "It doesn't fit there.",
    "NOT_ARTICULATED": "That doesn't open or close.",
    "MISSING_AFFORDANCE": "That can't be done with it.",
    "OUT_OF_REACH": "I can't reach it.",
    "UNREADABLE_LABEL": "I can't get a look at it.",
}


def report(deed: ActionResult) -> str:
    if deed.ok:
        return _REPORTS.get(deed.command.family, "Done.")
    return _FAILURES.get(deed.reason, "That didn't work.")


def holding(thing: Thing | None) -> str:
    return "I have something in my hand." if thing else "My hand is empty."


def question(doubt: Clarification, scene: Scene) -> str:
    about = doubt.named or (doubt.about.description if doubt.about else Description())
    name, blind = _echo(about), scene.persona.blind
    needs_eyes = about.printed or COLOUR_WORDS.intersection(about.words)
    if blind and doubt.kind in ("which", "where") and needs_eyes:
        return f"I can't see colours or print. Where exactly is {name}?"
    guess = _name(scene.things[doubt.guess]) if doubt.guess else ""
    return {
        "which": f"There's more than one. Which {scene.namer.noun(about) or 'one'} do you mean?",
        "where": f"Where is {name}?" if blind else f"I don't see {name}. Where is it?",
        "what": "Which thing do you mean?",
        "absent": f"I can't find {name} there. "
        + (f"Do you mean the {guess} that I can see?" if guess else "Where should I look?"),
        "guess": f"I don't see {name}. Do you mean the {guess}?",
        "side": "Do you mean the one on the right?",
        "destination": "Where should I put it?",
        "tool": "What should I do that with?",
        "hand_full": "My hand is full. Where should I put what I'm holding?",
        "empty_hand": "I'm not holding anything. What should I pick up?",
        "one_at_a_time": ONE_AT_A_TIME,
        "unclear": NOT_UNDERSTOOD,
        "unable": "I can't do that. What should I do instead?",
    }[doubt.kind]


def _echo(said: Description) -> str:
    marked = ("marked", *said.printed) if said.printed else ()
    words = [*(said.words[-5:] or ("one",)), *marked[:5]]
    if words[-1] in COLOUR_WORDS and words[-1] != "orange":
        words.append("one")
    if abs(said.rank) > 1:
        words += ["in place", str(abs(said.rank))]
    return "it" if words == ["one"] else "the " + " ".join(words)


def _name(thing: Thing) -> str:
    plainest = min(thing.names, key=len) if thing.print else thing.name
    return f"{thing.colour} {plainest}" if thing.colour else plainest
