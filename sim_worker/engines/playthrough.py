"""An episode as plain data in and out, so that it can be driven from another process."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, cast

from egobench.assistant import PROTOCOL
from egobench.assistant.baselines import Baseline, baseline
from egobench.assistant.diagnosis import Diagnosis
from egobench.assistant.diagnosis.rewards import Rewards
from egobench.assistant.episode import Transition
from egobench.assistant.factory import check_players, make_episode
from egobench.assistant.frame_store import encode
from egobench.assistant.frames import FrameRef
from egobench.assistant.oracle import oracle_reply
from egobench.assistant.settings import EpisodeSettings, HumanPolicy
from egobench.chat import ChatReply, ChatRequest
from sim_worker.builtin import failure_of, result_of
from sim_worker.builtin.diagnosing import Onlooker
from sim_worker.builtin.film import Clips, film_clips
from sim_worker.builtin.later import motion_digest
from sim_worker.messages import EpisodeJob, EpisodeResult, Event, Failure, FilmPlan, Still, Video
from taskpacks import TaskPack, parse_taskpack


@dataclass(frozen=True)
class Setup:
    """All that decides an episode, but for the replies. It holds no key."""

    pack: TaskPack
    settings: EpisodeSettings = field(default_factory=EpisodeSettings)
    baseline: Baseline | None = None
    """Plays the Assistant, and is sent no request."""
    human: HumanPolicy = "literal"
    render: bool = True
    labels_dir: Path | None = None
    diagnosis: Literal["result", "rewards", "off"] = "result"
    """The result has the diagnosis, or each tick has its rewards, or neither."""

    @classmethod
    def of(cls, job: EpisodeJob, *, render: bool, labels_dir: Path | None) -> "Setup":
        check_players(job.control, job.human_policy)
        pack = parse_taskpack(job.taskpack.encode(), source=job.task_id, opening=job.opening)
        control = None if job.control == "model" else cast(Baseline, job.control)
        return cls(pack, job.settings, control, job.human_policy, render, labels_dir)

    def open(self) -> "Playthrough":
        return Playthrough(self)


@dataclass(frozen=True)
class Tick:
    """What just happened, and then either what the Assistant is sent or how the episode ended."""

    events: tuple[Event, ...]
    request: ChatRequest | None = None
    frames: dict[str, bytes] = field(default_factory=dict)
    """Images to keep, such as the request's, by their names among the episode's artifacts."""
    outcome: EpisodeResult | Failure | None = None
    picture: bytes | None = None
    """A JPEG for the live view, of those that were drawn anyway."""
    returns: Rewards | None = None
    """All that each level has earned so far, if the setup asks for rewards."""
    motion: dict[int, int] = field(default_factory=dict)
    """How many frames `picture()` can draw of each of these actions, by its step."""


class HumanCall(Exception):
    """The model Human needs an answer. Take the same step again, with that answer added."""

    def __init__(self, request: ChatRequest, events: tuple[Event, ...] = ()) -> None:
        super().__init__(request, events)
        self.request, self.events = request, events


class _HumanReplies:
    """Stands between the model Human and its endpoint, so that an engine never waits."""

    def __init__(self) -> None:
        self.unused: list[str] = []

    def complete(self, request: ChatRequest) -> ChatReply:
        if not self.unused:
            raise HumanCall(request)
        return ChatReply(self.unused.pop(0))

    def __deepcopy__(self, memo: object) -> "_HumanReplies":
        return self


class Playthrough:
    """Call `reset()` once, then `step()` until a tick has an outcome."""

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._human = _HumanReplies() if setup.human == "model" else None
        self._policy = baseline(setup.baseline) if setup.baseline else None
        self._onlooker = None if setup.diagnosis == "off" else Onlooker(setup.settings)
        self._sent: dict[str, FrameRef] = {}
        self._episode = make_episode(
            setup.pack,
            setup.settings,
            human=self._human or setup.human,
            render=setup.render,
            labels_dir=setup.labels_dir,
        )

    def reset(self) -> Tick:
        return self._tick(self._episode.reset())

    def step(self, reply: str = "", human_replies: Sequence[str] = ()) -> Tick:
        """Play the Assistant's raw reply, or the baseline's. May raise `HumanCall`."""
        episode, policy = self._episode, self._policy
        if self._human:
            # On a fork, so that a step that runs out of the Human's replies changes nothing.
            episode, policy = deepcopy((episode, policy))
            self._human.unused = list(human_replies)
        try:
            transition = episode.step(policy(episode) if policy else reply)
        except HumanCall as call:
            events = episode.trace.events[len(self._episode.trace.events) :]
            raise HumanCall(call.request, tuple(events)) from None
        self._episode, self._policy = episode, policy
        return self._tick(transition)

    def oracle_reply(self) -> str:
        return oracle_reply(self._episode)

    def diagnosis(self) -> Diagnosis | None:
        """Of the ticks so far."""
        return self._onlooker.diagnosis() if self._onlooker else None

    def film(self, out_dir: Path) -> Video | None:
        """Write the video of all that has happened."""
        return film_clips(self._episode.trace.events, self._clips(), out_dir)

    def picture(self, step: int, index: int) -> bytes:
        frame = FrameRef(self._episode.trace.clips[step], index)
        return encode(frame, max(self._episode.world.frame_size))

    def close(self) -> None:
        """Free the graphics. They come back if another frame is drawn."""
        self._episode.close()

    def _tick(self, transition: Transition) -> Tick:
        if self._onlooker is None:
            return self._after(transition)
        tick = self._after(self._onlooker.follow(self._episode, transition))
        diagnoser = self._onlooker.diagnoser if self._setup.diagnosis == "rewards" else None
        return replace(tick, returns=diagnoser.returns()) if diagnoser else tick

    def _after(self, transition: Transition) -> Tick:
        if transition.void:
            return Tick(transition.events, outcome=failure_of(transition.void))
        if transition.ending:
            diagnosis = self.diagnosis() if self._setup.diagnosis == "result" else None
            result = result_of(self._setup.pack, transition.ending, self._film_plan(), diagnosis)
            return Tick(transition.events, outcome=result)
        clips = transition.clips.items() if self._setup.render else ()
        motion = {step: len(clip) for step, clip in clips if len(clip)}
        if self._policy:
            return Tick(transition.events, motion=motion)
        request, conversation = self._episode.request(), self._episode.conversation
        frames = {frame.name: frame.data for frame in conversation.sent}
        newest = conversation.kept[-1] if frames else []
        self._sent.update(zip(list(frames)[len(frames) - len(newest) :], newest, strict=True))
        picture = conversation.sent[-1].data if newest else None
        return Tick(transition.events, request, frames, picture=picture, motion=motion)

    def _clips(self) -> Clips:
        return dict([(None, self._episode.body.start), *self._episode.trace.clips.items()])

    def _film_plan(self) -> FilmPlan:
        steps = {clip: step for step, clip in self._clips().items()}
        return FilmPlan(
            protocol=PROTOCOL,
            settings=self._setup.settings,
            motion_sha256=motion_digest(self._clips()),
            stills=tuple(Still(step=steps[it.clip], file=file) for file, it in self._sent.items()),
        )
