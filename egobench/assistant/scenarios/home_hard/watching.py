"""The step that several watched jobs repeat."""

from collections.abc import Sequence

from egobench.assistant.scenarios.authoring import Draft, Entity, grab, put, walk


def carry_over(
    draft: Draft, thing: Entity, to: Entity, chatter: Sequence[str], *, mend: Entity | None = None
) -> None:
    """The wearer looks at a thing and takes it to a place. With `mend`, it belongs there instead.

    A look lifts a thing too, so only arriving at the wrong place is plainly a mistake.
    """
    script = draft.script
    script.read(thing)
    script.do(grab(thing))
    if draft.dice.below(4) == 0:
        script.remark(draft.dice.pick(chatter))
    script.do(walk(to))
    if mend is None:
        script.do(put(thing, to))
        return
    script.shows(f"The wearer stands at {to}", to)
    warning = f"Wait, that one doesn't belong there. Put it {script.locate(mend)}."
    script.slip(put(thing, to), warning=warning, recovery=[put(thing, mend)])
