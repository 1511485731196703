"""A pack's visual state events: things, labels and spills that appear or vanish, and new tints."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from egoworld.outcomes import Blocked
from egoworld.placing import find_place, settled
from egoworld.scene.build import Scene
from egoworld.state import Placement, State
from taskpacks import Command, TaskPack, VisualStateEvent, normal_key


def hidden_at_first(pack: TaskPack, kind: str) -> frozenset[str]:
    events = pack.runtime.visual_state_events
    return frozenset(
        key
        for event in events
        if event.type == kind and event.initially_visible is False
        for key in event.targets
    )


def after_command(pack: TaskPack, scene: Scene, state: State, history: Sequence[Command]) -> State:
    """The state once the events that the last command sets off have happened."""
    # What vanishes goes first, so that what takes its place finds that place free.
    for event in sorted(pack.runtime.visual_state_events, key=lambda event: bool(event.visible)):
        if is_cued((event.after_command, *event.or_after), event.occurrence, history):
            state = _happen(event, scene, state)
    return state


def is_cued(cues: Sequence[Command], occurrence: int, history: Sequence[Command]) -> bool:
    """Whether the last command was the `occurrence`-th that is one of `cues`."""
    gists = {cue.gist for cue in cues}
    return history[-1].gist in gists and sum(done.gist in gists for done in history) == occurrence


def _happen(event: VisualStateEvent, scene: Scene, state: State) -> State:
    def toggled(hidden: frozenset[str], keys: Sequence[str]) -> frozenset[str]:
        return hidden - set(keys) if event.visible else hidden | set(keys)

    if event.type == "surface_effect_visibility":
        return replace(state, hidden_effects=toggled(state.hidden_effects, event.targets))
    keys = [scene.names[key] for key in event.targets if key in scene.names]
    if event.type == "label_visibility":
        return replace(state, blank=toggled(state.blank, keys))
    if event.tint is not None and event.type == "entity_tint":
        return replace(state, tints={**state.tints, **dict.fromkeys(keys, event.tint)})
    sources = [event.pose_from] if isinstance(event.pose_from, str) else event.pose_from or ()
    models = dict(zip(keys, (scene.resolve(normal_key(str(key))) for key in sources), strict=False))
    state = replace(state, absent=toggled(state.absent, keys))
    for key in keys:
        if event.visible:
            state = _appear(scene, state, key, models.get(key))
        elif state.held == key:
            state = replace(state, held=None)
        else:
            state = settled(scene.entities, state, state.placements[key].parent)
    return state


def _appear(scene: Scene, state: State, key: str, model: str | None) -> State:
    place = state.placements[key]
    if model and not state.rests_on(model, key):
        place = state.placements[model]
    if place.relation == "held":
        if state.held is None:
            own, feet = state.placements[key], Placement("floor", None, (*state.pose.point, 0.0))
            source = state.taken_from or (feet if own.relation == "held" else own)
            return replace(state.with_placement(key, place), held=key, taken_from=source)
        place = (
            state.taken_from
            if state.placements[key].relation == "held" and state.taken_from
            else state.placements[key]
        )
    if place.parent and place.region:
        # Something may have been put in its place meanwhile, or it may be larger than its model.
        area = place.region.box
        slack = [max(area.size[axis] - scene.entities[key].size[axis], 1e-6) / 2 for axis in (0, 1)]
        across, back = ((place.position[axis] - area.centre[axis]) / slack[axis] for axis in (0, 1))
        spaces = scene.entities[place.parent].fittings.spaces
        space = spaces.index(place.region) + 1 if place.region in spaces else None
        with suppress(Blocked):
            place = find_place(
                scene.entities,
                state,
                key,
                place.parent,
                place.relation,
                space=space,
                spot=(across, (back + 1) / 2),
            )
    return state.with_placement(key, place)
