"""Whether a pack can be fairly played on the built-in engine, and if not, why not."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from egoworld.catalogue import lookup
from egoworld.printing.content import label_image
from egoworld.scene.cast import tint_rgb
from egoworld.scene.declarations import Declaration, read_declarations, read_spills
from taskpacks import InputError, TaskPack

_WORLD = "executable_spec.world"
_MAP = re.compile(r"(?<![a-z])(maps?|floor ?plan)(?![a-z])")


@dataclass(frozen=True)
class Problem:
    field: str
    reason: str

    def __str__(self) -> str:
        return f"{self.field}: {self.reason}"


@dataclass(frozen=True)
class Fairness:
    problems: tuple[Problem, ...]
    """Each is something that the Assistant may need, and that this engine cannot show."""
    notes: tuple[Problem, ...]
    """Differences from InteractiveWorld that should not decide the task."""

    @property
    def fair(self) -> bool:
        return not self.problems


def assess(pack: TaskPack, labels_dir: Path | None = None) -> Fairness:
    try:
        things = read_declarations(pack).things
    except InputError as error:
        field, _, reason = str(error).removeprefix(f"{pack.task_id}: ").partition(": ")
        return Fairness((Problem(field, reason),), ())
    problems = [problem for thing in things.values() for problem in _unshown(thing)]
    problems += _unprinted(pack, labels_dir)
    spills, undrawn = read_spills(pack)
    undrawn += [key for key in spills if pack.runtime.surface_effects[key].get("texture")]
    problems += [
        Problem(f"runtime.surface_effects.{key}", "only a plain spill on a named surface is drawn")
        for key in undrawn
    ]
    labelled = {label.mount.on for label in pack.world.labels.values()}
    for key, item in pack.world.objects.items():
        if item.cue and key not in labelled and (item.cue.startswith("native") or not item.decal):
            reason = f"its fact ({item.cue}) is on a BEHAVIOR texture, which this engine lacks"
            problems.append(Problem(f"{_WORLD}.objects.{key}.cue", reason))
    notes = [
        Problem(thing.field, f"{thing.cat} is drawn as the nearest known kind, {kind.shape}")
        for thing in things.values()
        if (kind := lookup(thing.cat)).match == "family"
    ]
    return Fairness(tuple(problems), tuple(notes))


def _unshown(thing: Declaration) -> Iterator[Problem]:
    if lookup(thing.cat).match == "stand_in" and thing.kind != "scenery":
        yield Problem(
            thing.field, f"{thing.cat} is not in the catalogue, so a stand-in shape is shown"
        )
    if thing.tint and tint_rgb(thing.tint) is None:
        yield Problem(f"{thing.field}.tint", f"{thing.tint!r} is not a known colour")


def _unprinted(pack: TaskPack, labels_dir: Path | None) -> Iterator[Problem]:
    for key, label in pack.world.labels.items():
        field = f"{_WORLD}.labels.{key}"
        if label.image and label_image(label, labels_dir) is None:
            yield Problem(
                field, f"the label image {label.image} is missing, so only its text is shown"
            )
        elif label.image and _MAP.search(
            f"{label.image} {label.content.text}".lower().replace("_", " ")
        ):
            yield Problem(
                field,
                "it shows a map of InteractiveWorld's scene, and these rooms are laid out anew",
            )
        elif label.renderer in ("pictogram", "silhouette"):
            yield Problem(field, f"its {label.renderer} is shown as a word")
