"""What an evaluation's folder keeps of the run, and of each episode."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from egoboard.evaluation.options import Options
from sim_worker.messages import EpisodeResult, Event, Failure, ModelCall, RecordedReply
from taskpacks import read_json
from taskpacks.json_files import validate

MANIFEST, REPORT, PAGE = "run_manifest.json", "report.json", "report.html"
RECORD, SYSTEM_PROMPT = "episode.json", "system_prompt.txt"


class Manifest(BaseModel):
    schema_version: Literal["egoboard-evaluation/1"]
    protocol: int = 1
    """0.1.0 wrote none."""
    configuration: Options
    tasks: dict[str, str]
    """A digest of each task that has been scheduled here, with its opening."""


class Record(BaseModel):
    task_id: str
    outcome: EpisodeResult | Failure
    events: tuple[Event, ...] = ()
    system_prompt: str = ""

    @property
    def result(self) -> EpisodeResult | None:
        return self.outcome if isinstance(self.outcome, EpisodeResult) else None

    @property
    def calls(self) -> list[ModelCall]:
        return [event for event in self.events if isinstance(event, ModelCall)]

    @property
    def replies(self) -> tuple[RecordedReply, ...]:
        return tuple(map(RecordedReply.of, self.calls))

    @property
    def was_cut_off(self) -> bool:
        """An endpoint or an agent failed, and the episode itself did not."""
        return isinstance(self.outcome, Failure) and self.outcome.fault != "platform"

    @property
    def verdict(self) -> Literal["pass", "fail", "void"]:
        if self.result is None:
            return "void"
        return "pass" if self.result.native.strict_success else "fail"

    @property
    def reasons(self) -> list[str]:
        """Why it did not pass, in plain words."""
        if isinstance(self.outcome, Failure):
            return [self.outcome.message]
        return why_failed(self.outcome)


def why_failed(result: EpisodeResult) -> list[str]:
    native = result.native
    if native.strict_success:
        return []
    if result.scores:
        return [result.stop_reason.replace("answered", "wrong_answer").replace("_", " ")]
    reasons = [f"Not met: {goal.text}" for goal in result.distinct_goals if not goal.ok]
    if native.assistant_declared_done:
        return reasons or ["The Assistant said done too early"]
    if result.stop_reason == "out_of_patience":
        return [*reasons, f"The wearer ran out of patience after {result.ticks} ticks"]
    return [*reasons, f"The Assistant had not said done when its {result.ticks} ticks ran out"]


def write_whole(path: Path, data: bytes) -> None:
    """So that an interruption leaves the old file or the new, and never half of one."""
    unfinished = path.with_name(f"{path.name}.part")
    unfinished.write_bytes(data)
    unfinished.replace(path)


def read_manifest(out_dir: Path) -> Manifest | None:
    path = out_dir / MANIFEST
    return validate(Manifest, read_json(path), source=str(path)) if path.is_file() else None


def episode_folder(out_dir: Path, task_id: str) -> Path:
    return out_dir / "episodes" / task_id


def read_record(folder: Path) -> Record | None:
    try:
        return Record.model_validate_json((folder / RECORD).read_bytes())
    except (FileNotFoundError, ValidationError):
        return None


def write_record(folder: Path, record: Record) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    if record.system_prompt:
        write_whole(folder / SYSTEM_PROMPT, record.system_prompt.encode())
    write_whole(folder / RECORD, record.model_dump_json().encode())
