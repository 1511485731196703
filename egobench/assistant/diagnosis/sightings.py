"""What the Assistant has been shown of the facts that decide its task. It draws nothing."""

import re
from collections.abc import Collection, Iterable, Sequence

from egobench.assistant.diagnosis.results import DecidingFact, Sight
from egobench.assistant.episode import Episode
from egobench.assistant.events import HumanAction
from egobench.assistant.frames import FrameRef, key_frames
from egobench.assistant.oracle.plan import PlannedCommand, in_hand_for
from egoworld import Clip
from egoworld.printing.content import read_label
from egoworld.sight import Sight as View
from taskpacks import Command, parse_command
from taskpacks.schema.story import RequiredEvidence

SHOWING = ("look_at", "look_around", "look_scan", "navigate_to", "open")
"""The steps that are there to be seen, and not to change anything."""
KEEN_EYES = 2
"""A good model reads print at half the size that is sure to be legible, and gets that benefit."""
_WORST_FIRST: tuple[Sight, ...] = ("never_looked_at", "dropped", "in_request")


class Sightings:
    """Geometry is dear, so it is worked out only where the Assistant leaves the oracle's way."""

    def __init__(self, episode: Episode) -> None:
        self._pack = pack = episode.pack
        width, height = episode.world.frame_size
        self._frame_size = KEEN_EYES * width, KEEN_EYES * height
        self._things = frozenset(episode.world.scene.things)
        self._opening = len(pack.interaction.actions)
        self._watching = episode.watch is not None
        self._facts = [
            (fact.source_index, fact)
            for fact in pack.story.evidence
            if fact.source_index is not None and fact.channel in ("prologue", "live")
        ]
        self._handled_kinds = {
            thing.cat
            for command in pack.interaction.oracle_commands
            if (thing := pack.world.entities.get(in_hand_for(command) or ""))
        }
        self._clips: dict[int, Clip] = {}
        self._close_ups: dict[Clip, str] = {}
        self._requests: list[tuple[FrameRef, ...]] = []
        """The frames of each tick's request."""
        self._actions_by: list[int] = []
        self._shows: dict[tuple[Clip, int, str], bool] = {}
        self.revealed: set[PlannedCommand] = set()
        """Steps whose facts were shown by some other action."""
        self.follow(episode)

    def follow(self, episode: Episode) -> None:
        for event in episode.trace.events:
            if isinstance(event, HumanAction) and event.step not in self._clips:
                command = parse_command(event.command)
                if command.family in ("look_at", "pick"):
                    self._close_ups[episode.trace.clips[event.step]] = command.keys[0]
        self._clips = dict(episode.trace.clips)
        if episode.update:
            self._requests.append(tuple(it for turn in episode.conversation.kept for it in turn))
            self._actions_by.append(len(self._clips))

    def frames_remain(self, step: int, tick: int) -> bool:
        """Whether any frame of an action is in a tick's request."""
        return any(frame.clip is self._clips[step] for frame in self._requests[tick])

    def unseen(self, pending: Iterable[PlannedCommand]) -> int:
        if self._watching:
            return sum(index >= len(self._clips) for index, _ in self._facts)
        return sum(len(self._facts_of(step)) for step in self._looks(pending))

    def reveals(self, action: int, pending: Iterable[PlannedCommand]) -> bool:
        """Take in an action that is not the oracle's. Whether it does the job of a look to come."""
        frames = key_frames(self._clips[action])
        found = {
            step
            for step in self._looks(pending)
            if all(
                self._shown(_names(fact), self._able_to_show(fact, frames))
                for fact in self._facts_of(step)
            )
        }
        self.revealed |= found
        return bool(found)

    def unfounded(
        self, move: PlannedCommand, pending: Sequence[PlannedCommand], tick: int, said: str
    ) -> DecidingFact | None:
        """The fact that a right move rests on, if the Assistant cannot have seen it.

        A shorter way than the oracle's is no fault. So only the thing itself must have been
        shown, or, where no fact is about it, any one of the facts that lead up to the move.
        """
        looks = (it for it in pending[: pending.index(move)] if it.command.family in SHOWING)
        skipped = [fact for step in looks for fact in self._facts_of(step)]
        if not skipped:
            return None
        keys = things_of(move.command)
        facts = [it for it in self._before(move) if it.channel == "live"]
        about = [(fact, self._about(fact, keys)) for fact in facts]
        unnamed = [
            (fact, [it for it in own if not self._is_named(it, said)]) for fact, own in about
        ]
        if any(names for _, names in unnamed):
            for fact, names in unnamed:
                if fact in skipped and not self._shown(names, self._ever_sent(fact, tick)):
                    return DecidingFact(sight="never_looked_at", statement=fact.statement)
            return None
        if any(names for _, names in about):
            # The thing was asked for by its heading, so only the papers that call for it are left.
            facts = [it for it in facts if self._papers_in(it)]
        if not facts or any(it not in skipped or self._is_glimpsed(it, tick) for it in facts):
            return None
        return DecidingFact(sight="never_looked_at", statement=facts[0].statement)

    def _is_glimpsed(self, fact: RequiredEvidence, tick: int) -> bool:
        return any(self._shown([name], self._ever_sent(fact, tick)) for name in _names(fact))

    def deciding(
        self, keys: Collection[str], move: PlannedCommand | None, tick: int
    ) -> DecidingFact | None:
        """Of the facts about these things that come before `move`, the one that was least shown."""
        facts = self._before(move)
        if self._watching:
            facts = [it for index, it in self._facts if index < self._actions_by[tick]]
        named = [(fact, names) for fact in facts if (names := self._about(fact, keys))]
        papers = [(fact, names) for fact in facts if (names := self._papers_in(fact))]
        weighed = [*papers, *named] if named else [(fact, _names(fact)) for fact in facts]
        worst: DecidingFact | None = None
        for fact, names in reversed(weighed):
            sight = self._sight(fact, names, tick)
            if worst is None or _WORST_FIRST.index(sight) < _WORST_FIRST.index(worst.sight):
                worst = DecidingFact(sight=sight, statement=fact.statement)
            if sight == "never_looked_at":
                break
        return worst

    def _sight(self, fact: RequiredEvidence, names: Sequence[str], tick: int) -> Sight:
        frames = self._able_to_show(fact, self._requests[tick])
        if frames and self._shown(names, frames):
            return "in_request"
        if self._is_unasked(fact) or not names or self._shown(names, self._ever_sent(fact, tick)):
            return "dropped"
        return "never_looked_at"

    def _looks(self, steps: Iterable[PlannedCommand]) -> list[PlannedCommand]:
        return [
            step
            for step in steps
            if step.command.family in SHOWING and step not in self.revealed and self._facts_of(step)
        ]

    def _facts_of(self, step: PlannedCommand) -> list[RequiredEvidence]:
        source = self._opening + (step.index or 0)
        return [fact for index, fact in self._facts if index == source and _names(fact)]

    def _before(self, move: PlannedCommand | None) -> list[RequiredEvidence]:
        if move is None or move.index is None:
            return [fact for _, fact in self._facts if self._is_unasked(fact) or _names(fact)]
        return [
            fact
            for index, fact in self._facts
            if index < self._opening + move.index and (self._is_unasked(fact) or _names(fact))
        ]

    def _about(self, fact: RequiredEvidence, keys: Collection[str]) -> list[str]:
        return [name for name in _names(fact) if self._owner(name) in keys]

    def _papers_in(self, fact: RequiredEvidence) -> list[str]:
        """Print on what is only there to be read, such as a list, and so bears on any choice."""
        things = self._pack.world.entities
        owners = ((name, things.get(self._owner(name))) for name in fact.read)
        return [name for name, owner in owners if owner and owner.cat not in self._handled_kinds]

    def _is_named(self, name: str, said: str) -> bool:
        """A wearer finds a thing by its printed heading, so that needs no look."""
        labels = self._pack.world.labels.items()
        own = (label for key, label in labels if name in (key, label.mount.on))
        headings = filter(None, (read_label(label, None).headline for label in own))
        return any(re.search(rf"(?<!\w){re.escape(it)}(?!\w)", said, re.I) for it in headings)

    def _owner(self, name: str) -> str:
        label = self._pack.world.labels.get(name)
        return label.mount.on if label else name

    def _is_unasked(self, fact: RequiredEvidence) -> bool:
        """The wearer shows it without being told to."""
        return self._watching or (fact.source_index or 0) < self._opening

    def _ever_sent(self, fact: RequiredEvidence, tick: int) -> list[FrameRef]:
        sent = dict.fromkeys(frame for frames in self._requests[: tick + 1] for frame in frames)
        return self._able_to_show(fact, list(sent))

    def _able_to_show(self, fact: RequiredEvidence, frames: Sequence[FrameRef]) -> list[FrameRef]:
        """Print stays the same. Where a thing is, or what is done with it, holds for a moment."""
        if fact.read:
            return list(frames)
        clips, source = list(self._clips.values()), fact.source_index or 0
        own = clips[source : source + 1] if self._is_unasked(fact) else clips[self._opening :]
        if (thing := self._seen_close_up(fact)) and not self._is_unasked(fact):
            own = [clip for clip in own if self._close_ups.get(clip) == thing]
        return [frame for frame in frames if frame.clip in own]

    def _seen_close_up(self, fact: RequiredEvidence) -> str | None:
        """A fact that takes a look at one object, such as a chip, does not show from afar."""
        source = (fact.source_index or 0) - self._opening
        for command in self._pack.interaction.oracle_commands[source : source + 1]:
            is_about_it = command.family == "look_at" and command.keys == fact.seen
            if is_about_it and fact.seen[0] in self._pack.world.objects:
                return fact.seen[0]
        return None

    def _shown(self, names: Iterable[str], frames: Sequence[FrameRef]) -> bool:
        likeliest_first = sorted(frames, key=lambda frame: -frame.worth)
        return all(any(self._is_in(name, frame) for frame in likeliest_first) for name in names)

    def _is_in(self, name: str, frame: FrameRef) -> bool:
        key = (frame.clip, frame.index, name)
        if key not in self._shows:
            view, owner = (
                View(frame.clip.arrangement(frame.index), self._frame_size),
                self._owner(name),
            )
            if owner == name:
                self._shows[key] = name in self._things and bool(view.visible([name]))
            else:
                self._shows[key] = owner in self._things and name in view.legible_labels([owner])
        return self._shows[key]


def things_of(command: Command) -> tuple[str, ...]:
    """What had to be chosen for it, but for where a thing goes."""
    held = in_hand_for(command)
    return tuple(dict.fromkeys((*command.keys[:1], *((held,) if held else ()))))


def _names(fact: RequiredEvidence) -> list[str]:
    return [*fact.seen, *fact.read]
