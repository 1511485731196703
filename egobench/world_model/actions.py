"""The actions, and the three forms in which a world model is told a plan."""

import math
from itertools import combinations

Plan = tuple[int, ...]
Viewpoint = tuple[float, float, float]

# World-in-World's ids and step sizes. Its 0 pads a plan and its 4 stops; neither is planned here.
FORWARD, LEFT, RIGHT = 1, 2, 3
STRIDE_M = 0.2
TURN_DEGREES = 22.5
TURNS = {LEFT: 1, RIGHT: -1}

SPOTS = ("back left", "back middle", "back right", "front left", "front middle", "front right")
SWAPS = dict(enumerate(combinations(range(len(SPOTS)), 2), start=5))
"""By action id, the two spots of the table whose contents change places. Either may be empty."""

_WORDS = {
    FORWARD: f"move forward {STRIDE_M} m",
    LEFT: f"turn left {TURN_DEGREES} degrees",
    RIGHT: f"turn right {TURN_DEGREES} degrees",
} | {
    action: f"swap what is at the {SPOTS[first]} and the {SPOTS[second]} of the table"
    for action, (first, second) in SWAPS.items()
}


def as_text(plan: Plan) -> str:
    return f"{', then '.join(_WORDS[action] for action in plan).capitalize()}."


def in_brief(plan: Plan) -> str:
    """For a caption, with repeats added up."""
    if plan[0] in SWAPS:
        return ", ".join(f"swap {' and '.join(SPOTS[spot] for spot in SWAPS[it])}" for it in plan)
    runs: list[list[int]] = []
    for action in plan:
        if runs and runs[-1][0] == action:
            runs[-1].append(action)
        else:
            runs.append([action])
    return ", ".join(
        f"forward {len(run) * STRIDE_M:.1f} m"
        if run[0] == FORWARD
        else f"{'left' if run[0] == LEFT else 'right'} {len(run) * TURN_DEGREES:g}°"
        for run in runs
    )


def as_viewpoints(plan: Plan) -> tuple[Viewpoint, ...]:
    """After each action: metres ahead, metres to the left, and degrees turned to the left.

    They start from the present view and ignore obstacles, so they tell nothing of the room.
    """
    ahead = left = azimuth = 0.0
    viewpoints = []
    for action in plan:
        azimuth += TURNS.get(action, 0) * TURN_DEGREES
        if action == FORWARD:
            ahead += STRIDE_M * math.cos(math.radians(azimuth))
            left += STRIDE_M * math.sin(math.radians(azimuth))
        viewpoints.append((round(ahead, 4) + 0.0, round(left, 4) + 0.0, azimuth))
    return tuple(viewpoints)
