"""The frames that carry each deciding fact, among those that the Assistant is really sent."""

from dataclasses import dataclass

from egobench.assistant.thinning import IMAGE_LIMIT, thin_history
from sim_worker.builtin import rehearse
from sim_worker.messages import AssistantTurn


@dataclass(frozen=True)
class Fact:
    statement: str
    seen: list[str]
    read: list[str]
    frames: list
    """Those of its action that are still in the request when the Assistant next has to speak."""
    request: list
    """All of that request's frames. Print stays the same, so it may be read in any of them."""

    @property
    def missing(self):
        visible = {key for frame in self.frames for key in frame.clip.visible([frame.index])}
        legible = {key for frame in self.request for key in frame.clip.legible([frame.index])}
        return (set(self.seen) - visible) | (set(self.read) - legible)


def facts_as_sent(pack):
    # The scripted Human runs exactly the reference program, which the evidence is indexed by.
    rehearsal = rehearse(pack, "oracle-verbal", human="scripted")
    updates = rehearsal.updates
    turns = [event for event in rehearsal.events if isinstance(event, AssistantTurn)]
    speaking = [tick for tick, turn in enumerate(turns) if turn.mode == "speech"]
    clips = {id(frame.clip): update.tick for update in updates for frame in update.frames}
    steps = list(clips.items())[1 if pack.continuous_watch else 0 :]
    assert len(steps) == len(pack.program), "an action was sent no frame at all"
    for row in pack.document()["story"]["evidence"]:
        clip, tick = steps[row["source_index"]]
        moments = [steps[row["needed_at"]][1]] if "needed_at" in row else speaking
        # What a watched wearer does after the last warning decides nothing.
        if needed := [later for later in moments if later >= tick]:
            sent = thin_history([update.frames for update in updates[: needed[0] + 1]], IMAGE_LIMIT)
            request = [frame for turn in sent for frame in turn]
            frames = [frame for frame in request if id(frame.clip) == clip]
            yield Fact(row["statement"], row.get("seen", []), row.get("read", []), frames, request)
