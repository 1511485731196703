"""Rules that keep a model Human from doing the Assistant's job. No model judges."""

import re
from dataclasses import dataclass

from egobench.assistant.humans.base import Observation, Persona
from egobench.assistant.humans.model.prompt import ONE_COMMAND_FAMILIES, Situation
from egobench.assistant.humans.model.reading import Intent
from egoworld import Thing
from taskpacks import Command, Family

_INTERFACE_TALK = re.compile(r"\b(?:simulator|legend|commands?|list of things|prompt)\b", re.I)
_CLAIMS_DONE = re.compile(
    r"^\W*(?:ok\w*\W+)?(?:done|finished|i(?:'ve| have) (?:put|placed))\b", re.I
)


@dataclass(frozen=True)
class Objection:
    text: str
    leaks: bool = False
    """Left standing, it would have handed the Assistant help that it had not earned."""


def objection_to(
    intent: Intent, family: Family, persona: Persona, situation: Situation, observation: Observation
) -> Objection | None:
    """`intent` names things by key. The texts never do: in FIND the model must not learn them."""
    commands = intent.commands
    if len(commands) > 1 and family in ONE_COMMAND_FAMILIES:
        return Objection("give one command at most")
    if commands and not situation.instruction:
        return Objection("the Assistant has asked for nothing, so do nothing", leaks=True)
    if situation.is_new and not (commands or intent.speech or family == "WATCH"):
        return Objection("act on what the Assistant said, or ask about it")
    if _INTERFACE_TALK.search(intent.speech):
        return Objection(
            "speak as a person would, and not about how you are controlled", leaks=True
        )
    if family == "NARRATE":
        return None
    if (
        situation.is_new
        and not commands
        and situation.last is None
        and _CLAIMS_DONE.match(intent.speech)
    ):
        return Objection("you have done nothing yet, so do not say that you have")
    if commands and commands[0].family == "pick" and observation.held:
        return Objection("your hand is full")
    for command in commands:
        if (thing := _sought_by(command, observation)) and not _is_placed(
            thing, persona, situation, observation
        ):
            return Objection(
                f"you cannot see the {thing.name}, and the Assistant has not said where it is: ask",
                leaks=True,
            )
    return None


def _sought_by(command: Command, observation: Observation) -> Thing | None:
    goes_for = command.family in ("pick", "navigate_to", "look_at")
    thing = observation.things[command.keys[0]] if goes_for else None
    return thing if thing and thing.kind == "object" else None


def _is_placed(
    thing: Thing, persona: Persona, situation: Situation, observation: Observation
) -> bool:
    planned = any(thing.key in command.keys for command in observation.intended)
    if thing.held or planned or thing.key in observation.in_view | situation.inspected:
        return True
    support = observation.things.get(thing.inside or thing.on or "")
    places = (
        [*support.names, *support.print, *persona.aliases.get(support.key, ())]
        if support
        else ["floor"]
    )
    if not thing.hidden:
        places.append(thing.room_name)
    said = situation.instruction.casefold()
    return any(re.search(rf"\b{re.escape(place.casefold())}\b", said) for place in places)
