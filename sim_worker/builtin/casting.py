"""Puts an Assistant and a Human into a world."""

from collections.abc import Callable

from egobench.assistant.assistant import Assistant
from egobench.assistant.baselines import OracleAssistant, SilentAssistant
from egobench.assistant.body import Body
from egobench.assistant.broadcast import Broadcast
from egobench.assistant.episode import Episode
from egobench.assistant.goal_checker import GoalChecker
from egobench.assistant.humans.base import Human, Persona
from egobench.assistant.humans.literal import LiteralHuman
from egobench.assistant.humans.model import Briefing, ModelHuman
from egobench.assistant.humans.scripted import ScriptedHuman
from egobench.assistant.watch import Watch
from egobench.chat import ChatModel
from egoworld import World
from sim_worker.messages import AssistantControl, HumanPolicy
from taskpacks import InputError, TaskPack


def check_cast(control: AssistantControl, human: HumanPolicy) -> None:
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


def cast(
    pack: TaskPack,
    world: World,
    broadcast: Broadcast,
    *,
    assistant: Assistant | AssistantControl,
    human: ChatModel | HumanPolicy,
    human_frame_side: int | None = None,
    wrap: Callable[[Assistant], Assistant] = lambda assistant: assistant,
) -> Episode:
    """`human_frame_side` is the size of a model Human's images. None sends it none."""
    body = Body(pack, world, broadcast)
    watching = pack.family == "WATCH" or pack.continuous_watch
    watch = Watch(pack.interaction, plays_opening=pack.continuous_watch) if watching else None
    judge = GoalChecker(pack, world, watch)

    wearer: Human
    if human == "scripted":
        wearer = ScriptedHuman(pack.interaction, watch)
    elif human == "literal":
        wearer = LiteralHuman(persona_of(pack))
    elif isinstance(human, str):
        raise InputError("The model Human needs an endpoint")
    else:
        wearer = ModelHuman(
            human, persona_of(pack), Briefing.of(pack), body.recent_shots, human_frame_side
        )

    if assistant == "silent":
        assistant = SilentAssistant()
    elif assistant == "oracle-verbal":
        assistant = OracleAssistant(pack, judge, wearer, watch)
    elif isinstance(assistant, str):
        raise InputError("A model Assistant needs an endpoint")
    return Episode(
        pack, body, broadcast, judge=judge, watch=watch, assistant=wrap(assistant), human=wearer
    )
