"""`report.html`: every episode's dialogue beside its frames. It needs no server and no script."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from jinja2 import Environment, PackageLoader, StrictUndefined

from egobench.assistant.diagnosis.profile import cause_in_words, title_of
from egobench.assistant.diagnosis.results import SIGHT_WORDS, Turn
from egobench.assistant.replies import parse_reply
from egoboard.evaluation.options import Options
from egoboard.evaluation.records import Record
from egoboard.evaluation.report import Json
from egoboard.evaluation.wording import HEADINGS, counts, figures, void_note
from sim_worker.messages import AssistantTurn, Event, ModelCall, Note

TEMPLATES = Environment(
    loader=PackageLoader("egoboard", "evaluation"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


@dataclass
class Exchange:
    """What the wearer said and did, the frames that showed it, and the Assistant's answer."""

    before: list[Event] = field(default_factory=list)
    new_frames: list[str] = field(default_factory=list)
    call: ModelCall | None = None
    turn: AssistantTurn | None = None
    graded: Turn | None = None
    ticks: int = 1
    """How many ticks in a row went just like this."""

    @property
    def _verdict(self) -> object:
        return self.graded and (self.graded.outcome, self.graded.error)

    def repeats(self, last: "Exchange") -> bool:
        if self.before or self.new_frames or last.before or not (self.turn and last.turn):
            return False
        if self._verdict != last._verdict:
            return False
        same_reply = (self.call and self.call.reply) == (last.call and last.call.reply)
        return same_reply and (self.turn.mode, self.turn.text) == (last.turn.mode, last.turn.text)


def exchanges(record: Record) -> list[Exchange]:
    done: list[Exchange] = []
    current, seen = Exchange(), set[str]()
    diagnosis = record.result.diagnosis if record.result else None
    graded = {turn.step: turn for turn in diagnosis.turns} if diagnosis else {}
    for event in record.events:
        if isinstance(event, AssistantTurn):
            current.turn, current.graded = event, graded.get(event.step)
            current.new_frames = [name for name in event.frames if name not in seen]
            seen.update(event.frames)
            if done and current.repeats(done[-1]):
                done[-1].ticks += 1
            else:
                done.append(current)
            current = Exchange()
        elif isinstance(event, ModelCall):
            current.call = event if event.role == "assistant" else current.call
        elif not isinstance(event, Note):
            current.before.append(event)
    return [*done, current] if current.before else done


def render_page(report: Json, records: Sequence[Record], options: Options) -> str:
    episodes = sorted(
        zip(report["tasks"], records, strict=True),
        key=lambda pair: (pair[0]["assigned_category"], pair[0]["scenario"]),
    )
    return TEMPLATES.get_template("report.html").render(
        report=report,
        options=options,
        episodes=episodes,
        headings=HEADINGS,
        figures=figures,
        counts=counts,
        void_note=void_note,
        exchanges=exchanges,
        title_of=title_of,
        cause_in_words=cause_in_words,
        sight_words=SIGHT_WORDS,
        parse_reply=parse_reply,
    )
