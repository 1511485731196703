"""Reads a whole reply: what it orders, what it offers as an answer, and what it forbids."""

from dataclasses import dataclass, field

from egobench.assistant.humans.literal import roles
from egobench.assistant.humans.literal.discourse import Discourse
from egobench.assistant.humans.literal.gestures import GESTURES, gesture
from egobench.assistant.humans.literal.grounding import likeliest
from egobench.assistant.humans.literal.meaning import Description, Referent, Step
from egobench.assistant.humans.literal.memory import Scene
from egobench.assistant.humans.literal.parsing import Mention, Parse
from egobench.assistant.humans.literal.tokens import Speech

_VIEWING = {"see", "show", "read", "look", "check", "inspect", "view", "label"}


@dataclass
class Reading:
    steps: list[Step] = field(default_factory=list)
    best: list[Referent] = field(default_factory=list)
    """What is put forward as the answer."""
    named: list[Referent] = field(default_factory=list)
    """What is only named, or said to be somewhere."""
    worded: dict[Referent, Description] = field(default_factory=dict)
    """Each of those as it was put, with its pronoun and its noun left open."""
    bans: list[Referent] = field(default_factory=list)
    """What the wearer was told not to handle, or where not to put it."""
    cues: set[str] = field(default_factory=set)
    """Those of `labels.CUES`, and "unclear", "unsure" or "too_long"."""
    words: frozenset[str] = frozenset()

    @property
    def offers(self) -> list[Referent]:
        return self.best or self.named

    @property
    def objects(self) -> bool:
        return bool(self.cues & {"no", "stop"})

    @property
    def wants_a_look(self) -> bool:
        return bool(self.words & _VIEWING)


def reading_of(parse: Parse, speech: Speech, scene: Scene, *, is_answer: bool) -> Reading:
    reading, talk = Reading(words=speech.words), Discourse(scene, speech, is_answer=is_answer)
    words, is_wanted_next = set[int](), False
    last: Mention | None = None
    for act, thing, target in parse.steps:
        if act in GESTURES:
            reading.steps.append(gesture(act, [speech[at] for at in thing.words] if thing else []))
        elif thing and act == "ban":
            reading.bans.append(talk.refer(thing, roles.ANY))
        elif thing and act in ("best", "name", "find", "choose"):
            offer = talk.refer(thing, roles.ANY)
            (reading.best if act == "best" else reading.named).append(offer)
            reading.worded[offer] = talk.description(thing)
            is_wanted_next = act == "best" and "back" in speech.before(thing.anchor)
        else:
            reading.steps.append(_step(act, thing, target, talk, scene))
            reading.steps[-1].is_back = bool(speech.words & {"back", "return"})
            is_joined = thing and last and target is last and thing.anchor < _first(last)
            reading.steps[-1].is_listed = bool(is_joined or (thing and words & {*thing.words}))
            words, last = {*thing.words} if thing else set(), target
    if all(it.act == "unclear" for it in reading.steps):
        reading.cues |= {it.act for it in reading.steps}
        reading.steps.clear()
    if is_wanted_next and reading.steps and reading.steps[-1].how == "back":
        # "Put it back. You want the middle jar."
        reading.steps.append(Step("take", reading.best.pop(), how="hold"))
    return reading


def _first(mention: Mention) -> int:
    return min(mention.words, default=0)


def _step(
    act: str, thing: Mention | None, target: Mention | None, talk: Discourse, scene: Scene
) -> Step:
    verb, _, how = act.partition(" ")
    if verb == "hold":
        verb, how = "take", "hold"
    elif verb == "same":
        verb, how = ("look", "") if scene.memory.just_looked_at else ("put", "usual")
    step = Step(verb, how=how)
    if verb in roles.TOOLS and target:
        tool = talk.refer(target, roles.TOOLS[verb])
        # "Pour some in" leaves it to what is in the hand by then.
        is_named = scene.namer.noun(tool.description) or likeliest(scene, tool)
        step.target, target = tool if is_named else None, None
    if thing:
        step.thing = talk.refer(thing, roles.THINGS.get(verb, roles.ANY), step.target)
    if verb == "go" and step.thing and scene.here and _is_their_post(step.thing, scene):
        step.thing = Referent(key=scene.here.key)
    if target:
        role = roles.destination(how if verb == "put" else "near")
        step.target = talk.refer(target, role, step.thing)
        step.amount = step.target.description.level or None
    return step


def _is_their_post(place: Referent, scene: Scene) -> bool:
    """ "Return to your work area" names no furniture, and means where they now stand."""
    is_named = likeliest(scene, place) or scene.namer.rooms(place.description)
    return bool({"area", "station", "spot"} & {*place.description.words}) and not is_named
