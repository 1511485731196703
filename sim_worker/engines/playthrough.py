"""An episode as plain data in and out, so that it can be driven from another process."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, cast

from egobench.assistant.baselines import Baseline, baseline
from egobench.assistant.diagnosis import Diagnosis
from egobench.assistant.diagnosis.rewards import Rewards
from egobench.assistant.episode import Transition
from egobench.assistant.factory import make_episode
from egobench.assistant.oracle import oracle_reply
from egobench.assistant.settings import EpisodeSettings, HumanPolicy
from egobench.chat import ChatReply, ChatRequest
from egoworld import FPS
from sim_worker.builtin import failure_of, result_of
from sim_worker.builtin.diagnosing import Onlooker
from sim_worker.builtin.film import Film
from sim_worker.messages import EpisodeJob, EpisodeResult, Event, Failure, Video
from sim_worker.video import Recorder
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
    """A JPEG for the live view, from a track that draws one anyway."""
    returns: Rewards | None = None
    """All that each level has earned so far, if the setup asks for rewards."""


class HumanCall(Exception):
    """The model Human needs an answer. Take the same step again, with that answer added."""

    def __init__(self, request: ChatRequest) -> None:
        super().__init__(request)
        self.request = request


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
        self._transitions: list[Transition] = []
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
        transition = episode.step(policy(episode) if policy else reply)
        self._episode, self._policy = episode, policy
        return self._tick(transition)

    def oracle_reply(self) -> str:
        return oracle_reply(self._episode)

    def diagnosis(self) -> Diagnosis | None:
        """Of the ticks so far."""
        return self._onlooker.diagnosis() if self._onlooker else None

    def film(self, out_dir: Path) -> Video | None:
        """Write the video of all that has happened."""
        with Recorder(out_dir, fps=FPS) as recorder:
            film = Film(lambda event: None, recorder=recorder)
            film.show(self._episode.body.start)
            for transition in self._transitions:
                film.add(transition)
            return recorder.finish()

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
        self._transitions.append(transition)
        if transition.void:
            return Tick(transition.events, outcome=failure_of(transition.void))
        if transition.ending:
            diagnosis = self.diagnosis() if self._setup.diagnosis == "result" else None
            result = result_of(self._setup.pack, transition.ending, diagnosis=diagnosis)
            return Tick(transition.events, outcome=result)
        if self._policy:
            return Tick(transition.events)
        request = self._episode.request()
        frames = {frame.name: frame.data for frame in self._episode.conversation.sent}
        return Tick(transition.events, request, frames)
