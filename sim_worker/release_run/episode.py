"""One episode of InteractiveWorld as the record that both engines end in."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from egoworld.words import describe
from rubric import VALIDITY_CHECKS
from sim_worker.messages import EpisodeResult, Event, GoalResult, HumanAction, NativeOutcome
from sim_worker.release_run.dialogue import DialogueReader, action_details, amendments
from sim_worker.release_run.directory import RecordedEpisode
from sim_worker.release_run.files import EpisodeFiles
from sim_worker.release_run.frames import FrameCopier
from sim_worker.release_run.records import DialogueLog, EpisodeEvaluation
from sim_worker.release_run.slideshow import make_video
from sim_worker.release_run.wording import goal_results, read_command
from taskpacks import TaskPack
from taskpacks.json_files import validate


@dataclass(frozen=True)
class ConvertedEpisode:
    events: list[Event]
    result: EpisodeResult


class EpisodeLog:
    """Reads an episode's dialogue and frames, all at once or as they are written."""

    def __init__(self, files: EpisodeFiles, out_dir: Path, pack: TaskPack | None) -> None:
        self.files, self._out_dir, self._pack = files, out_dir, pack
        self.frames = FrameCopier(files, out_dir)
        self.events: list[Event] = []
        self._reader = DialogueReader(self.frames, pack)
        self._entries_read = 0

    def catch_up(self, *, ended: bool) -> None:
        log = self.files.model(DialogueLog, self.files.path("dialogue.json"))
        for entry in log.events[self._entries_read :]:
            self.events.extend(self._reader.read(entry))
            self._entries_read += 1
        if ended:
            self.events.extend(self._reader.settle())

    def result(self, episode: RecordedEpisode, evaluation: EpisodeEvaluation) -> EpisodeResult:
        """Write the video, and sum the episode up."""
        row = episode.row
        native = validate(
            NativeOutcome,
            {**(row.native_taskpack_outcome or {}), "completion": row.progress},
            source=episode.source,
            at=["native_taskpack_outcome"],
        )
        process = GoalResult(
            kind="process", text="The process requirements hold", ok=native.process_requirements_met
        )
        amended = tuple(amendments(self.events, action_details(evaluation)))
        if not self.frames.sightings:
            self.frames.add_human_view()
        return EpisodeResult(
            native=native,
            validity=dict.fromkeys(VALIDITY_CHECKS, True),
            goals=(*goal_results(self._pack, evaluation.task_goal), process),
            stop_reason=evaluation.counters.stop_reason,
            ticks=evaluation.counters.n_ticks,
            names={key: describe(self._pack, key) for key in self._keys(amended)},
            video=make_video(self.events, self.frames, self._out_dir),
            amended=amended,
            requires_causal_review=evaluation.counters.requires_causal_review,
            run_evidence_sha256=row.run_evidence_sha256 or "",
        )

    def _keys(self, amended: Iterable[HumanAction]) -> list[str]:
        keys = set(self._pack.world.entities if self._pack else ())
        for event in (*self.events, *amended):
            if isinstance(event, HumanAction):
                command = read_command(event.command)
                keys.update(command.keys if command else (), event.visible or ())
        return sorted(keys)


def convert_episode(
    episode: RecordedEpisode, evaluation: EpisodeEvaluation, out_dir: Path, pack: TaskPack | None
) -> ConvertedEpisode:
    """Write a valid episode's frames and video under `out_dir`. `verify` gives the evaluation."""
    out_dir.mkdir(parents=True, exist_ok=True)
    log = EpisodeLog(episode.files, out_dir, pack)
    log.catch_up(ended=True)
    result = log.result(episode, evaluation)
    # Nothing has been sent yet, so the events can be given as amended.
    amended = {action.step: action for action in result.amended}
    events = [
        amended.get(event.step, event) if isinstance(event, HumanAction) else event
        for event in log.events
    ]
    return ConvertedEpisode(events, result.model_copy(update={"amended": ()}))
