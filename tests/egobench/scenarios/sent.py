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
    shots: list
    """Those of its action that are still in the request when the Assistant next has to speak."""
    request: list
    """All of that request's shots. Print stays the same, so it may be read in any of them."""

    @property
    def missing(self):
        visible = {key for shot in self.shots for key in shot.clip.visible([shot.index])}
        legible = {key for shot in self.request for key in shot.clip.legible([shot.index])}
        return (set(self.seen) - visible) | (set(self.read) - legible)


def facts_as_sent(pack):
    # The scripted Human runs exactly the reference program, which the evidence is indexed by.
    rehearsal = rehearse(pack, "oracle-verbal", human="scripted")
    updates = rehearsal.updates
    turns = [event for event in rehearsal.events if isinstance(event, AssistantTurn)]
    speaking = [tick for tick, turn in enumerate(turns) if turn.mode == "speech"]
    clips = {id(shot.clip): update.tick for update in updates for shot in update.shots}
    steps = list(clips.items())[1 if pack.continuous_watch else 0 :]
    assert len(steps) == len(pack.program), "an action was sent no frame at all"
    for row in pack.document()["story"]["evidence"]:
        clip, tick = steps[row["source_index"]]
        moments = [steps[row["needed_at"]][1]] if "needed_at" in row else speaking
        # What a watched wearer does after the last warning decides nothing.
        if needed := [later for later in moments if later >= tick]:
            sent = thin_history([update.shots for update in updates[: needed[0] + 1]], IMAGE_LIMIT)
            request = [shot for turn in sent for shot in turn]
            shots = [shot for shot in request if id(shot.clip) == clip]
            yield Fact(row["statement"], row.get("seen", []), row.get("read", []), shots, request)
