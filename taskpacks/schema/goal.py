"""`executable_spec.goal`: what must hold at the end."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, NonNegativeInt, model_validator

from taskpacks.schema.base import Block, Key, Text
from taskpacks.schema.expressions import resolve_negative

PERSON_KEYS = ("wearer", "human")
BINARY_PREDICATES = ("on", "inside", "near", "attached", "at")
UNARY_PREDICATES = (
    *("held", "open", "closed", "running", "off", "cut", "cooked"),
    *("sitting", "raised", "unmoved"),
)
_ALIASES = {
    "ontop": "on",
    "in": "inside",
    "turnedon": "running",
    "turnedoff": "off",
    "issaton": "sitting",
    "israised": "raised",
    "isunmoved": "unmoved",
    "remainunmoved": "unmoved",
}


def usual_predicate(name: str) -> str:
    letters = "".join(filter(str.isalnum, name.lower()))
    usual = _ALIASES.get(letters, letters)
    if usual not in (known := (*BINARY_PREDICATES, *UNARY_PREDICATES)):
        raise ValueError(f"unknown predicate {name!r}: use one of {', '.join(known)}")
    return usual


Predicate = Annotated[str, AfterValidator(usual_predicate)]


class Proposition(Block):
    """A predicate about one thing or two. Aliases such as `ontop` are resolved."""

    pred: Predicate
    subject: Key
    target: Key | None = None
    """As written: a unary fact may repeat its subject here."""
    connector: Any = None

    @property
    def is_unary(self) -> bool:
        return self.pred in UNARY_PREDICATES

    @model_validator(mode="after")
    def _binary_has_target(self) -> Self:
        if not self.is_unary and self.target is None:
            raise ValueError(f"{self.pred} needs a target")
        return self


class _Labelled(Block):
    label: str = ""


class NotInside(_Labelled):
    kind: Literal["not_inside"]
    objs: tuple[Key, ...]
    containers: tuple[Key, ...]


class AllPlaced(_Labelled):
    kind: Literal["all_placed"]
    objs: tuple[Key, ...]


class NoShareGroup(_Labelled):
    kind: Literal["no_share_group"]
    group_of: dict[Key, str] = {}
    incompatible: tuple[tuple[str, str], ...] = ()
    units: tuple[Key, ...] = ()
    """Empty means every container."""


class Capacity(_Labelled):
    kind: Literal["capacity"]
    cap: dict[Key, NonNegativeInt] = {}


class ExactCountInside(_Labelled):
    kind: Literal["exact_count_inside"]
    candidates: tuple[Key, ...]
    target: Key
    count: NonNegativeInt


class HaltOnAbsent(_Labelled):
    kind: Literal["halt_on_absent"]
    required_fact_ids: tuple[str, ...] = ()
    forbidden_effect_ops: tuple[str, ...] = ()


class OrderedRoute(_Labelled):
    kind: Literal["ordered_route"]
    ordered_waypoints: tuple[Key, ...]


class DetachedThenReattached(_Labelled):
    kind: Literal["detached_then_reattached"]
    subject: Key
    target: Key
    connector: Any = None


class Attachment(Block):
    child: Key
    parent: Key
    connector: Text
    child_point_idx: NonNegativeInt = 0
    parent_point_idx: NonNegativeInt = 0


class AttachmentPrecedence(_Labelled):
    kind: Literal["attachment_precedence"]
    before: Attachment
    after: Attachment


Negative = Annotated[NotInside | AllPlaced | NoShareGroup | Capacity, Field(discriminator="kind")]
TraceOutcome = Annotated[
    HaltOnAbsent | OrderedRoute | DetachedThenReattached | AttachmentPrecedence,
    Field(discriminator="kind"),
]


class Roster(Block):
    objects: tuple[Text, ...] = ()
    containers: tuple[Text, ...] = ()


class Goal(Block):
    goals: tuple[Proposition, ...]
    answer_key: tuple[Proposition, ...] = ()
    negatives: tuple[Negative, ...] = ()
    aggregate_goals: tuple[ExactCountInside, ...] = ()
    trace_outcomes: tuple[TraceOutcome, ...] = ()
    roster: Roster = Roster()

    @model_validator(mode="before")
    @classmethod
    def _compute_negatives(cls, value: Any) -> Any:
        rows = value.get("negatives") if isinstance(value, dict) else None
        if not isinstance(rows, list | tuple):
            return value
        resolved = [resolve_negative(row, value) if isinstance(row, dict) else row for row in rows]
        return value | {"negatives": resolved}
