"""Opening boards, and the few things about them that may change afterwards."""

from collections.abc import Mapping
from itertools import count
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction

from webapp.accounts.access import Actor, require_role
from webapp.accounts.audit import log
from webapp.accounts.models import Role
from webapp.catalog.models import Board, Engine, HumanPolicy, Suite
from webapp.core.errors import Refusal
from webapp.core.secrets import encrypt

CHANGEABLE = (
    "title",
    "description",
    "is_open",
    "is_listed",
    "review_policy",
    "allow_self_review",
    "weekly_quota",
)
"""The rest are the standard settings: changing them would make old runs incomparable."""
LARGEST_NUMBER = 2**31 - 1
"""SQLite would store more, and its backup could then not be restored into PostgreSQL."""


@transaction.atomic
def open_board(actor: Actor, suite: Suite, *, suffix: str = "", **fields: Any) -> Board:
    # A model Human gets the operator's key and is trusted with every task.
    on_model = fields.get("human_policy") == HumanPolicy.MODEL
    require_role(actor, Role.ADMIN if on_model else Role.CURATOR)
    _check_numbers(fields)
    defaults = {
        "slug": _free_slug(suite, suffix),
        "title": f"{suite} {suffix}".strip(),
        "allow_self_review": settings.SELF_REVIEW_BY_DEFAULT,
    }
    fields = _for_track(suite, fields)
    if suite.hidden:
        # An endpoint keeps what it is sent, so a hidden suite allows one run a week.
        defaults["weekly_quota"] = suite.tasks.count()
    if fields.get("slug", "").startswith("_"):
        raise ValidationError({"slug": "Start it with a letter or a digit."})
    try:
        with transaction.atomic():
            board = Board.objects.create(suite=suite, **defaults | fields)
    except IntegrityError:
        raise ValidationError({"slug": "Another board has this slug. Choose another."}) from None
    log(actor, "opened", board)
    return board


@transaction.atomic
def change_board(actor: Actor, board: Board, changes: Mapping[str, Any]) -> None:
    require_role(actor, Role.CURATOR)
    allowed = {name: changes[name] for name in CHANGEABLE if name in changes}
    _check_numbers(allowed)
    Board.objects.filter(pk=board.pk).update(**allowed)
    log(actor, "changed", board, ", ".join(f"{name}: {value}" for name, value in allowed.items()))


@transaction.atomic
def set_human_key(actor: Actor, board: Board, key: str, *, submitter_pays: bool) -> None:
    """An empty key keeps the stored one. Saving also ends a pause."""
    require_role(actor, Role.ADMIN)
    if board.human_policy != HumanPolicy.MODEL:
        raise Refusal("This board's Human is not a model, so it takes no key.")
    board.human_key_encrypted = encrypt(key) or board.human_key_encrypted
    board.submitter_pays_human, board.paused_until, board.pause_reason = submitter_pays, None, ""
    board.save()
    log(
        actor, "set who pays for the Human of", board, "submitter" if submitter_pays else "operator"
    )


def _for_track(suite: Suite, fields: dict[str, Any]) -> dict[str, Any]:
    """With the settings that a seeded suite fixes for its boards."""
    track = suite.track
    if (generator := track.suites.get(suite.generator)) is None:
        return fields
    if fields.get("engine", Engine.BUILTIN) != Engine.BUILTIN:
        raise ValidationError({"engine": "Only the built-in engine plays this suite."})
    if generator.needs_vision_model and fields.get("human_policy") != HumanPolicy.MODEL:
        message = f"This suite's {track.partner.lower()} is a vision model. Choose a model here."
        raise ValidationError({"human_policy": message})
    return fields | {
        "track_name": track.name,
        "description": fields.get("description") or generator.description,
        "frame_cap": 1,
        "frame_max_side": generator.frame_side,
    }


def _check_numbers(fields: Mapping[str, Any]) -> None:
    for name in ("seed", "weekly_quota"):
        if fields.get(name, 0) > LARGEST_NUMBER:
            raise ValidationError({name: f"This number can be at most {LARGEST_NUMBER:,}."})


def _free_slug(suite: Suite, suffix: str) -> str:
    version = f"v{suite.version}" if suite.version > 1 else ""
    stem = "-".join(filter(None, (suite.name, version, suffix)))
    slugs = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    return next(slug for slug in slugs if not Board.objects.filter(slug=slug).exists())
