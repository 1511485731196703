from egobench.assistant.scenarios import props
from egobench.assistant.scenarios.authoring import (
    Draft,
    Entity,
    at,
    look,
    scenario,
    walk,
    window,
)
from egobench.assistant.scenarios.home_hard.figures import heap, usual_count
from egobench.assistant.scenarios.home_hard.traps import big_boxes, misread


@scenario("Accessibility", tests="objects", hard=("looking", "clutter", "memory", "fallible"))
def tablet_check(draft: Draft) -> None:
    """Count the loose tablets in boxes that feel the same, and sort again when the dose changes."""
    dice, stage, script, marks = draft.dice, draft.stage, draft.script, draft.marks
    room = "bedroom"
    tops = [stage.furnish(it, room) for it in (props.DESK, props.CONSOLE)]
    bench, bed = stage.furnish(props.BENCH, room), stage.furnish(props.BED, room)
    tray = stage.place(props.TRAY, stage.furnish(props.COFFEE_TABLE, room), 0.0)
    course = usual_count(draft, "tablets")
    extras = [1, 0, *(dice.between(-1, 2) for _ in range(draft.by_level(3, 3, 4, 4, 4)))]
    items = [props.packet(window(heap(draft, "tablets", course + it))) for it in extras]
    blinds = big_boxes(draft, 0, 0, 1, 1, 1)
    in_sight = stage.spread([*blinds, *items[len(blinds) :]], tops)
    buried = [stage.hide(items[0], front) for front in in_sight[: len(blinds)]]
    boxes = [*buried, *in_sight[len(blinds) :]]
    count = {box: course + extra for box, extra in zip(boxes, extras, strict=True)}

    def home(box: Entity, wanted: int) -> Entity:
        assert box.support
        return bench if count[box] < wanted else tray if count[box] == wanted else box.support

    script.do(walk(tops[0]), look(tops[0]))
    mix_ups = draft.by_level(0, 0, 1, 1, 1)
    looks = len(boxes) + 2 * mix_ups + 1
    draft.wearer.allows(looks, map(look, boxes), "My arm's tired. I won't hold any more up.")
    script.ask(
        f"A course is {course} tablets. Of my boxes of tablets on the desk and the console table, "
        "those with exactly a course go on the tray on the coffee table, and those with fewer on "
        "the bench. Those with more stay where they are. Anything in the way can go on the bed. "
        f"I'll hold up only {looks} boxes in all."
    )
    script.examine_all(boxes[len(buried) :])
    for box in buried:
        assert box.behind
        script.move(box.behind, bed, "Something may be behind this.")
        script.examine(box)
    found = script.as_found(boxes)
    # The tray is filled last, so that the news comes when all else has been sorted.
    for box in sorted(boxes, key=lambda it: count[it]):
        if home(box, course) is not box.support:
            script.move(box, home(box, course))
    as_first_asked = list(script.oracle)
    draft.wearer.interjects(f"Hold on, the doctor's rung. A course is {course + 1} tablets now.")
    for box in boxes:
        if home(box, course + 1) is not script.place_of(box):
            script.move(box, home(box, course + 1))
    moved = [it for it in boxes if count[it] <= course + 1]
    for box in moved:
        marks.ends_up(box, home(box, course + 1), "objects", f"{count[box]} tablets, {found[box]}")
        draft.choice(box, boxes, late=True)
    if fuller := [it for it in boxes if it not in moved]:
        stay = (at(it, home(it, course + 1)) for it in fuller)
        marks.keep("The fuller boxes stay where they were.", "objects", *stay)
    draft.wearer.puts_instead(boxes[0], tray, bed)
    draft.twist("the doctor's call", as_first_asked)
    misread(draft, boxes, mix_ups)
