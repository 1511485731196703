"""InteractiveWorld's 36 action families: each one's precondition, effect and motion."""

from collections.abc import Callable

from egoworld.actions import assembly, devices, handling, looking, moving, tools
from egoworld.actions.performer import Performer
from taskpacks import Command

ACTIONS: dict[str, Callable[[Performer, Command], None]] = {
    "navigate_to": moving.walk,
    "forward": moving.forward,
    "turn": moving.turn,
    "squat": moving.squat,
    "sit": moving.sit,
    "standup": moving.stand_up,
    "look_at": looking.look_at,
    "look_around": looking.look_around,
    "look_scan": looking.look_around,
    "wait": looking.wait,
    "confirm": looking.confirm,
    "pick": handling.grab,
    "place": handling.put,
    "place_inside": handling.put,
    "release": handling.drop,
    "flip": handling.flip,
    "place_on_floor": handling.put_on_floor,
    "fall_to_floor": handling.fall_to_floor,
    "push": moving.shove,
    "pull": moving.shove,
    "open": devices.open_or_close,
    "close": devices.open_or_close,
    "open_door": devices.open_or_close,
    "close_door": devices.open_or_close,
    "turn_on": devices.switch,
    "turn_off": devices.switch,
    "cut": tools.cut,
    "stir": tools.stir,
    "pour": tools.pour,
    "wipe": tools.wipe,
    "cook": devices.cook,
    "use_computer": devices.use_computer,
    "answer_phone": devices.answer_phone,
    "attach": assembly.attach,
    "detach": assembly.detach,
    "raise": assembly.raise_upright,
}

__all__ = ["ACTIONS", "Performer"]
