"""InteractiveWorld's 36 action families and the verbs that spell them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ActionFamily:
    name: str
    verbs: tuple[str, ...]
    """The usual spelling comes first."""
    arguments: tuple[str, ...] = ()
    optional_argument: str | None = None

    @property
    def arities(self) -> tuple[int, ...]:
        count = len(self.arguments)
        return (count, count + 1) if self.optional_argument else (count,)


_FAMILIES = (
    ActionFamily("navigate_to", ("Walk", "Run", "WalkTowards"), ("target",)),
    ActionFamily("forward", ("Forward", "WalkForward")),
    ActionFamily("turn", ("TurnLeft", "TurnRight", "TurnAround")),
    ActionFamily("squat", ("Squat", "SquatDown")),
    ActionFamily("sit", ("Sit",), ("seat",)),
    ActionFamily("standup", ("StandUp",)),
    ActionFamily("look_at", ("LookAt",), ("object",)),
    ActionFamily("look_around", ("LookAround",)),
    ActionFamily("look_scan", ("LookScan",)),
    ActionFamily("wait", ("Wait",)),
    ActionFamily("confirm", ("Confirm",)),
    ActionFamily("pick", ("Grab",), ("object",)),
    ActionFamily("place", ("Put", "PutOn", "PutBack", "PutObjBack"), ("object", "surface")),
    ActionFamily(
        "place_inside", ("PutInside", "PutIn", "Insert"), ("object", "container"), "space"
    ),
    ActionFamily("release", ("Drop", "Release")),
    ActionFamily("flip", ("Flip", "TurnOver"), ("object",)),
    ActionFamily("place_on_floor", ("PutOnFloor",), ("object", "anchor")),
    ActionFamily("fall_to_floor", ("FallToFloor",), ("object", "support")),
    ActionFamily("push", ("Push", "PushRack"), ("object", "target")),
    ActionFamily("pull", ("Pull", "PullRack"), ("object", "target")),
    ActionFamily("open", ("Open",), ("object",)),
    ActionFamily("close", ("Close",), ("object",)),
    ActionFamily("open_door", ("OpenDoor",), ("door",)),
    ActionFamily("close_door", ("CloseDoor",), ("door",)),
    ActionFamily("turn_on", ("TurnOn", "SwitchOn"), ("device",)),
    ActionFamily("turn_off", ("TurnOff", "SwitchOff"), ("device",)),
    ActionFamily("cut", ("Cut",), ("target", "tool")),
    ActionFamily("stir", ("Stir",), ("target", "tool")),
    ActionFamily("pour", ("Pour",), ("target", "tool")),
    ActionFamily("wipe", ("Wipe",), ("tool", "target")),
    ActionFamily("cook", ("Cook",), ("food",)),
    ActionFamily("use_computer", ("UseComputer", "Type"), ("device",)),
    ActionFamily("answer_phone", ("AnswerPhone",), ("phone",)),
    ActionFamily(
        "attach",
        ("Attach", "Assemble", "Install"),
        ("child", "child_point", "parent", "parent_point"),
        "orientation_error_deg",
    ),
    ActionFamily("detach", ("Detach", "Disassemble", "Remove"), ("child", "parent")),
    ActionFamily("raise", ("Raise", "Erect", "StandUpright"), ("root",)),
)

ACTION_FAMILIES = {family.name: family for family in _FAMILIES}
FAMILY_OF_VERB = {verb: family for family in _FAMILIES for verb in family.verbs}

# Only these also have an underscored spelling: `Put_Inside`, for one, is not a verb.
_UNDERSCORED = (
    "Walk_Forward Turn_Left Turn_Right Turn_Around Look_At Look_Around Look_Scan Turn_Over "
    "Put_On_Floor Fall_To_Floor Push_Rack Pull_Rack Open_Door Close_Door Turn_On Switch_On "
    "Turn_Off Switch_Off Use_Computer Answer_Phone"
)
VERB_OF_SPELLING = {
    spelling.lower(): spelling.replace("_", "")
    for spelling in (*FAMILY_OF_VERB, *_UNDERSCORED.split())
}
