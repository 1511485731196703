"""Who plays an episode, and under which limits."""

from typing import Literal

from egobench.message import Message

AssistantControl = Literal["model", "silent", "oracle-verbal"]
HumanPolicy = Literal["literal", "scripted", "model"]


class EpisodeSettings(Message):
    seed: int = 0
    max_ticks: int | None = None
    """None means the task's own budget."""
    frame_cap: int = 32
    frame_max_side: int = 512
    memory: Literal["none", "notes"] = "none"
    wearer_is_person: bool = False
    """A person answers in the model Human's place, and is asked in a form of their own."""
    halt_on_patience: bool = False
    """End the episode where the diagnosis has the wearer give up. Only a trial may."""
