"""Plays one job."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import cast

from egobench.assistant.baselines import Baseline, Policy, baseline
from egobench.assistant.diagnosis import Diagnosis
from egobench.assistant.episode import Ending, Episode
from egobench.assistant.factory import check_players, make_episode
from egobench.assistant.validity import CHECKS, Void
from egobench.chat import ChatModel, EndpointError
from egoworld import FPS, GraphicsError
from egoworld.words import describe
from sim_worker.builtin.diagnosing import Onlooker
from sim_worker.builtin.film import Film
from sim_worker.messages import EpisodeJob, EpisodeResult, Event, Failure, Video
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
        check_players(job.control, job.human_policy)
        pack = parse_taskpack(job.taskpack.encode(), source=job.task_id, opening=job.opening)
        control = cast(Baseline, job.control)
        policy = _asking(assistant, out_dir) if job.control == "model" else baseline(control)
        out_dir.mkdir(parents=True, exist_ok=True)
        episode = make_episode(
            pack,
            job.settings,
            human=human if job.human_policy == "model" and human else job.human_policy,
            render=render,
            labels_dir=labels_dir,
        )
        with closing(episode), Recorder(out_dir, fps=FPS) as recorder:
            film = Film(
                on_event, on_frame if render else None, recorder if render and video else None
            )
            film.show(episode.body.start)
            onlooker = Onlooker(job.settings)
            film.add(last := onlooker.follow(episode, episode.reset()))
            while last.update:
                # In halves, so that a viewer hears the words while a model Human thinks.
                film.add(episode.speak(policy(episode)))
                film.add(last := onlooker.follow(episode, episode.respond()))
            if last.void:
                return failure_of(last.void)
            assert last.ending
            return result_of(pack, last.ending, recorder.finish(), onlooker.diagnosis())
    except EndpointError as error:
        return Failure(fault="endpoint", message=str(error)[:LONGEST_MESSAGE])
    except (InputError, GraphicsError, VideoError) as error:
        return Failure(fault="platform", message=str(error)[:LONGEST_MESSAGE])


def result_of(
    pack: TaskPack, ending: Ending, video: Video | None = None, diagnosis: Diagnosis | None = None
) -> EpisodeResult:
    world = pack.world
    return EpisodeResult(
        native=ending.native,
        # A failed check voids the episode where it fails, so one that ends has passed them all.
        validity=dict.fromkeys(CHECKS, True),
        goals=ending.goals,
        stop_reason=ending.stop_reason,
        ticks=ending.ticks,
        names={
            key: describe(pack, key) for key in (*world.fixtures, *world.containers, *world.objects)
        },
        video=video,
        diagnosis=diagnosis,
    )


def failure_of(void: Void) -> Failure:
    return Failure(fault=void.fault, message=void.message[:LONGEST_MESSAGE])


def _asking(model: ChatModel | None, out_dir: Path) -> Policy:
    """A model in the Assistant's seat. Each image is kept as it was sent."""
    if model is None:
        raise InputError("A model Assistant needs an endpoint")
    saved: set[str] = set()

    def ask(episode: Episode) -> str:
        request = episode.request()
        for frame in episode.conversation.sent:
            if frame.name not in saved:
                saved.add(frame.name)
                (out_dir / frame.name).parent.mkdir(exist_ok=True)
                (out_dir / frame.name).write_bytes(frame.data)
        return model.complete(request).text

    return ask
