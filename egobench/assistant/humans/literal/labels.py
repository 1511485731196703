"""What the network can say of a reply. `training/notation.md` gives the meaning of each label."""

_PLAIN = "take hold same look search flip open close on off cook sit type phone use"
_UNSAID = "best name ban find choose"
ACTS: dict[str, tuple[str, ...]] = {
    "start": (),
    **{it: (f"{it} a",) for it in f"{_PLAIN} put go {_UNSAID}".split()},
    **{f"put {it}": (f"put a {it} b",) for it in ("on", "in", "to", "near", "for")},
    **{f"put {it}": (f"put a {it}",) for it in ("back", "down")},
    "put floor": ("put a floor", "put a floor b"),
    "go back": ("go back",),
    **{it: (f"{it} a", f"{it} a with b") for it in ("cut", "stir", "wipe", "fill")},
    **{it: (f"{it} a", f"{it} a to b") for it in ("push", "pull")},
    **{it: (it, f"{it} a") for it in ("left", "right", "forward")},
    **{it: (it,) for it in ("about", "survey", "scan", "stand", "squat", "unable", "unclear")},
}
"""Each act's forms, in which a is its thing and b its target."""
LINKS = (
    "at", "near", "nearest", "far", "leftof", "rightof", "behind", "before", "under", "above",
    "with", "not",
)  # fmt: skip
TRAITS = ("all", "vague")
CUES = ("no", "stop", "resume", "yes", "question", "question hand")
PARTS = ("", "word", "print", *LINKS)
"""What one token is to the thing that another speaks of."""
ROLES = ("thing", "target", "landmark")
"""What a token stands for in the plan as a whole."""
