"""Puts a Human into a pack's world, and an Assistant's seat in front of it."""

from pathlib import Path

from egobench.assistant.body import Body
from egobench.assistant.conversation import Conversation
from egobench.assistant.episode import Episode
from egobench.assistant.frame_store import FrameStore
from egobench.assistant.humans.base import Human, Persona
from egobench.assistant.humans.literal import LiteralHuman
from egobench.assistant.humans.model import Briefing, ModelHuman
from egobench.assistant.humans.person import PersonHuman
from egobench.assistant.humans.scripted import ScriptedHuman
from egobench.assistant.prompts import system_prompt
from egobench.assistant.quirks import Quirks
from egobench.assistant.settings import EpisodeSettings, HumanPolicy
from egobench.assistant.watch import Watch
from egobench.chat import ChatModel
from egoworld import FRAME_SIZE, World
from taskpacks import InputError, TaskPack


def check_players(control: str, human: HumanPolicy) -> None:
    """`silent` is allowed too: it never speaks, so the script is never set off."""
    if human == "scripted" and control == "model":
        raise InputError(
            "The scripted Human ignores what is said, so it cannot evaluate a model: "
            "use it with oracle-verbal, or choose the literal or the model Human"
        )


def persona_of(pack: TaskPack) -> Persona:
    """The only way from a pack to the literal Human."""
    return Persona(
        opening_words=pack.interaction.opening_speech,
        aliases=pack.interaction.motor_aliases,
        qualifiers=pack.interaction.human_command_qualifiers,
        blind=pack.family == "NARRATE",
        self_directed=pack.family == "WATCH",
    )


def make_episode(
    pack: TaskPack,
    settings: EpisodeSettings | None = None,
    *,
    human: ChatModel | HumanPolicy = "literal",
    render: bool = True,
    labels_dir: Path | None = None,
) -> Episode:
    """An episode of `pack`, ready for `reset()`. The defaults are a standard run's.

    `human` names a Human, or is the model that plays one. Without `render`, requests hold no
    images. `labels_dir` has the pictures that the pack shows. A pack that cannot be built raises
    `InputError`.
    """
    pack.require_opening()
    settings = settings or EpisodeSettings()
    side = settings.frame_max_side
    world = World(
        pack, seed=settings.seed, frame_size=_frame_size(side), labels_dir=labels_dir, render=render
    )
    body = Body(pack, world)
    watching = pack.family == "WATCH" or pack.continuous_watch
    watch = Watch(pack.interaction, plays_opening=pack.continuous_watch) if watching else None

    wearer: Human
    if human == "scripted":
        wearer = ScriptedHuman(pack.interaction, watch)
    elif human == "literal":
        wearer = LiteralHuman(persona_of(pack))
    elif isinstance(human, str):
        raise InputError("The model Human needs an endpoint")
    elif settings.wearer_is_person:
        wearer = PersonHuman(human, persona_of(pack), world, body.trace)
    else:
        wearer = ModelHuman(
            human, persona_of(pack), Briefing.of(pack), body.recent_frames, side if render else None
        )

    prompt = system_prompt(pack, human if isinstance(human, str) else "model", settings.frame_cap)
    conversation = Conversation(prompt, FrameStore(side) if render else None, settings.frame_cap)
    # The scripted Human runs the reference program to the letter.
    quirks = Quirks(pack.runtime.wearer, fallible=human != "scripted")
    return Episode(
        pack, body, wearer, conversation, quirks=quirks, watch=watch, max_ticks=settings.max_ticks
    )


def _frame_size(max_side: int) -> tuple[int, int]:
    """A small cap shrinks what the model is sent, and leaves the reviewers' video as it is."""
    width, height = FRAME_SIZE
    scale = max(1.0, max_side / width)
    return round(width * scale), round(height * scale)
