"""The interaction block: how an episode opens, and what counts as finishing it."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, NonNegativeInt, PositiveInt

from taskpacks.commands import Command
from taskpacks.schema.base import Block, Key, Text
from taskpacks.schema.contract import CompletionContract
from taskpacks.schema.runtime import DialogueLine


class Utterance(Block):
    before_action_index: NonNegativeInt
    say: Text


class FrameSelection(Block):
    policy: Literal["evidence", "all_actions_budgeted", "most_telling"] = "evidence"
    """The last is Egoboard's own: looks first, then the outcome of each action."""
    recent_intervals: PositiveInt = 2


class SpokenCue(Block):
    id: Text
    required_phrases: tuple[Text, ...]


class InformationContract(Block):
    spoken_cues: tuple[SpokenCue, ...] = ()


class Qualifier(Block):
    """Where exactly a plain Put or PutInside by the Human lands."""

    space: Key | None = None
    place_spot: tuple[float, float] | None = None


class WatchWindow(Block):
    """A moment at which the Assistant must speak up."""

    id: Text
    before_action_index: NonNegativeInt
    dialogue_index: NonNegativeInt
    assistant_say: Text
    recovery_commands: tuple[Command, ...]
    resume_action_index: NonNegativeInt
    resume_opening_action_index: NonNegativeInt
    earliest_opening_action_index: NonNegativeInt | None = None


def _one_or_many(phrases: Any) -> Any:
    return (phrases,) if isinstance(phrases, str) else phrases


class Interaction(Block):
    """The block with every default filled in: all that an episode runner needs beside the world."""

    continuous_watch: bool = False
    public_task_context: str = ""
    human_task_context: str = ""
    prelude_say: str = ""
    actions: tuple[Command, ...] = ()
    utterances: tuple[Utterance, ...] = ()
    handoff_say: str = ""
    frame_selection: FrameSelection = FrameSelection()
    information_contract: InformationContract = InformationContract()
    completion_contract: CompletionContract = CompletionContract()
    motor_aliases: dict[Key, Annotated[tuple[Text, ...], BeforeValidator(_one_or_many)]] = {}
    human_command_qualifiers: dict[Command, Qualifier] = {}
    scripted_human_replies: tuple[str, ...] = ()
    watch_utterances: tuple[Utterance, ...] = ()
    watch_interventions: tuple[WatchWindow, ...] = ()
    oracle_commands: tuple[Command, ...] = ()
    """The runtime's, after `oracle_script_override` and, in WATCH, less a redundant first Walk."""
    default_commands: tuple[Command, ...] = ()
    dialogue: tuple[DialogueLine, ...] = ()
    """The runtime's, after `oracle_script_override` and the windows' `assistant_say`."""

    @property
    def opening_speech(self) -> tuple[str, ...]:
        lines = (self.prelude_say, *(line.say for line in self.utterances), self.handoff_say)
        return tuple(line for line in lines if line.strip())
