"""A last request, for things that went by in the opening, in frames since dropped."""

from dataclasses import dataclass

from egobench.assistant.scenarios import props
from egobench.assistant.scenarios.authoring import (
    Act,
    Draft,
    Entity,
    Item,
    Kind,
    close,
    listed,
    open_,
    put,
)
from egobench.assistant.scenarios.authoring.script import Cue
from egobench.assistant.scenarios.authoring.wearer import Interjection

# Each has a name of its own, so that a blind wearer can be sent to it.
CUPBOARDS = tuple(Kind(it, it, "cupboard") for it in ("sideboard", "wardrobe", "locker"))
STOOL = Kind("ottoman", "ottoman", "surface")
KEPT = (props.BALL, props.HAT, props.TOY_CAR, props.BOOK)
STORED = ("toilet_paper", "radio", "tape", "camera", "lantern", "tissue_box", "iron")
ROOM = "storage_room"


@dataclass(frozen=True)
class Afterthought:
    draft: Draft
    cupboards: list[Entity]
    wanted: list[Entity]

    @classmethod
    def plant(cls, draft: Draft) -> "Afterthought":
        """Call it first in the opening. Below the third level it does nothing."""
        dice, stage, script = draft.dice, draft.stage, draft.script
        if not (count := draft.by_level(0, 0, 1, 2, 2)):
            return cls(draft, [], [])
        clutter = draft.by_level(0.0, 0.0, 0.3, 0.5, 0.7)
        cupboards = [
            stage.furnish(it, ROOM, clutter=clutter, clutter_of=STORED)
            for it in dice.shuffled(CUPBOARDS)
        ]
        kinds = dice.sample(KEPT, draft.by_level(0, 0, 2, 3, 4))
        colours = {kind: dice.sample(props.BRIGHT, len(cupboards)) for kind in kinds}
        script.prelude = "Now where did that umbrella get to?"
        rows = []
        for n, cupboard in enumerate(cupboards):
            rows.append(stage.row([Item(it, colours[it][n]) for it in kinds], cupboard))
            script.do(open_(cupboard))
            script.shows(f"{listed(it.name for it in rows[-1])}: in {cupboard}", *rows[-1])
            script.do(close(cupboard))
            script.remark(f"Not in {cupboard}.")
        script.remark("Well, I'm not opening those again. On with the job.")
        return cls(draft, cupboards, [row[n] for n, row in enumerate(dice.sample(rows, count))])

    def ask(self) -> list[Act]:
        """Call it after the script and the criteria, and before any twist. Gives its moves."""
        if not self.wanted:
            return []
        draft, script, marks = self.draft, self.draft.script, self.draft.marks
        start = len(script.oracle)
        stool = draft.stage.furnish(STOOL, ROOM)
        say = (
            f"One more thing, when we've done: I need {listed(self.wanted)} from the storage room, "
            "on the ottoman there. Don't have me open any door but the right one."
        )
        draft.wearer.interjections.append(Interjection(say, self._at_the_end(), start))
        for thing in self.wanted:
            assert thing.support
            script.explore(thing.support, thing, why=f"I saw {thing} earlier.")
            script.move(thing, stool)
            marks.ends_up(thing, stool, "memory", f"glimpsed in {thing.support}")
            draft.choice(thing.support, self.cupboards)
        others = [it for it in self.cupboards if it not in (it.support for it in self.wanted)]
        marks.forbid(f"Nobody opens {listed(others, 'or')} again.", "memory", map(open_, others))
        return script.oracle[start:]

    def _at_the_end(self) -> Cue:
        """When the last place to be used has had as many things as must end there."""
        script = self.draft.script
        *_, place = (it.targets[1] for it in script.oracle if it.verb in ("PutOn", "PutInside"))
        goals = [it for it in self.draft.marks.goals if it.target is place]
        things = (it for it in self.draft.stage.entities if it.support and it is not place)
        return Cue(tuple(sorted((put(it, place) for it in things), key=str)), len(goals))
