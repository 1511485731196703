"""The Assistant's episodes that an export is made of: a run's, or fresh ones of the oracle's."""

from collections.abc import Sequence
from dataclasses import dataclass

from egobench.assistant import PROTOCOL
from egobench.assistant.baselines import Policy
from egobench.assistant.diagnosis import Diagnoser
from egobench.assistant.diagnosis.recorded import replay
from egobench.assistant.episode import Episode
from egobench.assistant.factory import make_episode
from egobench.assistant.oracle import Oracle
from egobench.assistant.replies import SILENT, parse_reply
from egobench.assistant.scenarios import SUITES
from egobench.assistant.scenarios.authoring import Rng
from egobench.assistant.settings import EpisodeSettings
from egobench.assistant.thinning import IMAGE_LIMIT
from egoboard.data.format import ExportRequest
from egoboard.data.mistakes import UNHELPFUL, mistaken_reply
from egoboard.draws import level_index
from egoboard.evaluation.stored import StoredEpisode, stored_episodes
from egoboard.evaluation.tasks import Task
from taskpacks import InputError

ONLY_OURS = (
    f"Only Egoboard's generated suites can be exported, by name: {', '.join(SUITES)}. A folder or "
    "a TaskPack may hold a hidden suite's tasks or InteractiveWorld's, which never are"
)
SIDES = range(64, 2049)


@dataclass(frozen=True)
class Played:
    task: Task
    settings: EpisodeSettings
    replies: Sequence[str]
    diagnoser: Diagnoser
    passed: bool
    planted: range = range(0)
    """The ticks of a mistake that the oracle was made to make."""

    def begin(self) -> Episode:
        """The same episode from its start, with frames."""
        episode = make_episode(self.task.pack, self.settings)
        episode.reset()
        return episode


@dataclass(frozen=True)
class Recorded:
    episode: StoredEpisode

    def play(self, *, to_a_pass: bool) -> Played:
        stored, recording = self.episode, self.episode.recording
        assert stored.task and recording
        if (diagnoser := replay(recording)) is None:
            raise InputError(f"{stored.task.task_id}: its replies no longer give the same episode")
        # A baseline is asked nothing. A model's own words have its notes, which its requests hold.
        replies = stored.answers_of("assistant") or recording.replies
        passed = recording.native.strict_success
        return Played(stored.task, recording.settings, replies, diagnoser, passed)


@dataclass(frozen=True)
class Drawn:
    suite: str
    scenario: str
    level: int
    seed: str
    settings: EpisodeSettings
    mistakes: float

    def play(self, *, to_a_pass: bool) -> Played:
        """With `to_a_pass`, a mistake that loses the task is not made."""
        task = Task.of_draft(
            SUITES[self.suite].scenario(self.scenario).draft(self.seed, self.level)
        )
        dice, clean = Rng("mistake", self.seed, task.task_id), self._play(task, (), None)
        spoken = [n for n, it in enumerate(clean.replies) if parse_reply(it).mode == "speech"]
        if not spoken or dice.below(1000) >= 1000 * self.mistakes:
            return clean
        first = clean.replies[: dice.pick(spoken)]
        flawed = self._play(task, first, lambda episode: mistaken_reply(episode, dice))
        if to_a_pass and not flawed.passed:
            flawed = self._play(task, first, lambda episode: dice.pick(UNHELPFUL))
        return clean if to_a_pass and not flawed.passed else flawed

    def _play(self, task: Task, first: Sequence[str], mistake: Policy | None) -> Played:
        """These replies, then any mistake, and then the oracle's."""
        episode = make_episode(task.pack, self.settings, render=False)
        episode.reset()
        diagnoser, oracle, replies = Diagnoser(episode), Oracle(), list[str]()

        def say(reply: str) -> None:
            replies.append(reply)
            episode.step(reply)
            diagnoser.follow(episode)

        for reply in first:
            say(reply)
        if mistake:
            say(mistake(episode))
            while episode.human.busy and not episode.over:
                say(SILENT)
        planted = range(len(first), episode.tick)
        while not episode.over:
            say(oracle(episode))
        passed = episode.ending is not None and episode.ending.native.strict_success
        return Played(task, self.settings, replies, diagnoser, passed, planted)


def sources(request: ExportRequest, mistakes: float) -> dict[str, Recorded | Drawn]:
    """`mistakes` is the share of drawn episodes that have one, unless the request says."""
    return dict(_recorded(request) if request.run_dir else _drawn(request, mistakes))


def _recorded(request: ExportRequest) -> list[tuple[str, Recorded]]:
    assert request.run_dir
    if request != ExportRequest(format=request.format, run_dir=request.run_dir):
        raise InputError("A run has its own tasks and settings: with --from, leave the others out")
    episodes = stored_episodes(request.run_dir)
    options, protocol = episodes[0].options, episodes[0].protocol
    if options.suite not in SUITES:
        raise InputError(f"{request.run_dir}: {ONLY_OURS}")
    if protocol != PROTOCOL or not all(episode.task for episode in episodes):
        raise InputError(
            f"{request.run_dir}: was played by another version of Egoboard, so its requests "
            "cannot be made again. Evaluate the model afresh"
        )
    if options.chosen_human != "literal":
        raise InputError(
            f"{request.run_dir}: was played with the {options.chosen_human} Human. Only the "
            "literal one can show by replay what another reply would have done"
        )
    return [(episode.record.task_id, Recorded(episode)) for episode in episodes]


def _drawn(request: ExportRequest, mistakes: float) -> list[tuple[str, Drawn]]:
    if request.suite not in SUITES:
        raise InputError(f"--suite: {ONLY_OURS}")
    suite = SUITES[request.suite]
    scenarios = [suite.scenario(it) for it in dict.fromkeys(request.scenarios)] or suite.scenarios
    levels = sorted({level_index(suite, it) for it in request.levels}) or suite.levels
    slots = Rng("slots", request.seed).shuffled((it.name, n) for it in scenarios for n in levels)
    given = request.model_dump(include={"frame_cap", "frame_max_side"}, exclude_none=True)
    settings = EpisodeSettings(**given)
    if not 1 <= settings.frame_cap <= IMAGE_LIMIT or settings.frame_max_side not in SIDES:
        raise InputError(
            f"--frame-cap should be from 1 to {IMAGE_LIMIT}, and --frame-max-side from "
            f"{SIDES[0]} to {SIDES[-1]}"
        )
    share = mistakes if request.mistakes is None else request.mistakes
    # No seed of this kind gives a draw that is evaluated on.
    return [
        (f"{n:06}", Drawn(suite.name, *slots[slot], f"data/{request.seed}/{draw}", settings, share))
        for n in range(request.count or len(slots))
        for draw, slot in [divmod(n, len(slots))]
    ]
