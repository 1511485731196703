"""Plays one job."""

from collections.abc import Callable
from pathlib import Path

from egobench.assistant.album import Album
from egobench.assistant.assistant import Assistant, ModelAssistant
from egobench.assistant.broadcast import Broadcast
from egobench.assistant.episode import Ending
from egobench.assistant.prompts import system_prompt
from egobench.assistant.validity import CHECKS, HumanEndpointError, InvalidEpisode
from egobench.chat import ChatModel, EndpointError
from egoworld import FPS, FRAME_SIZE, GraphicsError, World
from egoworld.words import describe
from sim_worker.builtin.casting import cast, check_cast
from sim_worker.messages import (
    AssistantControl,
    EpisodeJob,
    EpisodeResult,
    Event,
    Failure,
    Video,
)
from sim_worker.video import Recorder, VideoError
from taskpacks import InputError, TaskPack, parse_taskpack

LONGEST_MESSAGE = 2000


def play(
    job: EpisodeJob,
    *,
    assistant: ChatModel | None,
    human: ChatModel | None,
    labels_dir: Path | None,
    out_dir: Path,
    on_event: Callable[[Event], None],
    on_frame: Callable[[bytes], None] | None = None,
    render: bool = True,
    video: bool = True,
) -> EpisodeResult | Failure:
    """The same job and replies always give the same episode, which a retry relies on.

    Every file left under `out_dir` is an artifact. `on_frame` gets each frame as a JPEG.
    """
    try:
        check_cast(job.control, job.human_policy)
        pack = parse_taskpack(job.taskpack.encode(), source=job.task_id, opening=job.opening)
        pack.require_opening()
        settings = job.settings
        out_dir.mkdir(parents=True, exist_ok=True)
        seat: Assistant | AssistantControl = job.control
        if job.control == "model" and assistant:
            album = Album(out_dir, settings.frame_max_side) if render else None
            prompt = system_prompt(pack, job.human_policy)
            seat = ModelAssistant(assistant, prompt, album, settings.frame_cap)
        with (
            World(
                pack,
                seed=settings.seed,
                frame_size=_frame_size(settings.frame_max_side),
                labels_dir=labels_dir,
                render=render,
            ) as world,
            Recorder(out_dir, fps=FPS) as recorder,
        ):
            episode = cast(
                pack,
                world,
                Broadcast(
                    on_event, on_frame if render else None, recorder if render and video else None
                ),
                assistant=seat,
                human=human if job.human_policy == "model" and human else job.human_policy,
                human_frame_side=settings.frame_max_side if render else None,
            )
            ending = episode.run(max_ticks=settings.max_ticks, rendered=render)
            return result_of(pack, ending, recorder.finish())
    except EndpointError as error:
        return Failure(fault="endpoint", message=str(error)[:LONGEST_MESSAGE])
    except (InvalidEpisode, InputError, GraphicsError, VideoError) as error:
        return Failure(
            fault="human" if isinstance(error, HumanEndpointError) else "platform",
            message=str(error)[:LONGEST_MESSAGE],
        )


def result_of(pack: TaskPack, ending: Ending, video: Video | None = None) -> EpisodeResult:
    world = pack.world
    return EpisodeResult(
        native=ending.judgement.native,
        # A failed check raises where it fails, so an episode that ends has passed them all.
        validity=dict.fromkeys(CHECKS, True),
        goals=ending.judgement.goals,
        stop_reason=ending.stop_reason,
        ticks=ending.ticks,
        names={
            key: describe(pack, key) for key in (*world.fixtures, *world.containers, *world.objects)
        },
        video=video,
    )


def _frame_size(max_side: int) -> tuple[int, int]:
    """A small cap shrinks what the model is sent, and leaves the reviewers' video as it is."""
    width, height = FRAME_SIZE
    scale = max(1.0, max_side / width)
    return round(width * scale), round(height * scale)
