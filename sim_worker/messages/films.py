"""An episode is scored first, and filmed later by a job of its own."""

from typing import Annotated, Literal

from pydantic import Field, JsonValue

from egobench.assistant.events import AssistantTurn, HumanAction, HumanSpeech
from egobench.assistant.settings import EpisodeSettings
from egobench.message import ArtifactName, Message

FilmedStep = Annotated[AssistantTurn | HumanSpeech | HumanAction, Field(discriminator="kind")]

FILM_FILES = VIDEO, CAPTIONS, POSTER = "video.mp4", "captions.vtt", "poster.jpg"


class Still(Message):
    """A frame that the model was sent."""

    step: int | None
    """The action that it shows. None is the start."""
    file: ArtifactName


class FilmPlan(Message):
    """What any later version needs, besides the task and the steps, to show what happened."""

    protocol: int
    settings: EpisodeSettings
    motion_sha256: str
    """Of how each action left the world. A simulator that gives another may not draw them."""
    stills: tuple[Still, ...] = ()


class FilmJob(Message):
    kind: Literal["film"] = "film"
    task_id: str
    taskpack: str
    opening: dict[str, JsonValue] | None = None
    label_urls: dict[str, str] = {}
    steps: tuple[FilmedStep, ...]
    plan: FilmPlan
    still_urls: dict[str, str] = {}
    """Where to fetch each of the plan's stills, by its file."""
    wanted: bool = False
    """Somebody is about to open it."""


class FilmProgress(Message):
    done: float = Field(ge=0, le=1)
