"""Workers' tokens."""

from collections.abc import Collection

from django.db import transaction
from django.utils import timezone

from webapp.accounts.access import Actor, require_role
from webapp.accounts.audit import log
from webapp.accounts.models import Role
from webapp.catalog.models import Board
from webapp.core.errors import Refusal
from webapp.core.secrets import fingerprint, new_token
from webapp.runs.models import Attempt, PendingVideo, WorkerToken
from webapp.runs.services.outcomes import expire_attempt
from webapp.runs.services.videos import release_films

PREFIX = "egow_"


@transaction.atomic
def issue_worker_token(actor: Actor, name: str, boards: Collection[Board] | None) -> str:
    """`boards` None means all of them, later ones too."""
    require_role(actor, Role.ADMIN)
    secret = new_token(PREFIX)
    token = WorkerToken.objects.create(
        name=name, fingerprint=fingerprint(secret), all_boards=boards is None
    )
    token.boards.set(boards or ())
    log(actor, "issued worker token", token)
    return secret


def revoke_worker_token(actor: Actor, token: WorkerToken) -> None:
    require_role(actor, Role.ADMIN)
    WorkerToken.objects.filter(pk=token.pk, revoked_at=None).update(revoked_at=timezone.now())
    _release_attempts(token, "The worker's token was revoked.")
    log(actor, "revoked worker token", token)


def renew_own_token(secret: str = "") -> str:
    """Set the secret of the install's own workers, by default to a new one."""
    secret = secret or new_token(PREFIX)
    if known := WorkerToken.objects.filter(fingerprint=fingerprint(secret)).first():
        if known.revoked_at:
            raise Refusal("This worker token was revoked. Choose a new one.")
        return secret
    token, _ = WorkerToken.objects.update_or_create(
        is_own=True,
        defaults={
            "name": "This install's own",
            "fingerprint": fingerprint(secret),
            "all_boards": True,
            "revoked_at": None,
        },
    )
    _release_attempts(token, "The server was restarted.")
    return secret


def authenticate_worker(secret: str) -> WorkerToken | None:
    return WorkerToken.objects.filter(fingerprint=fingerprint(secret), revoked_at=None).first()


def _release_attempts(token: WorkerToken, reason: str) -> None:
    for attempt in Attempt.objects.filter(worker__token=token, state=Attempt.State.RUNNING):
        expire_attempt(attempt, reason)
    release_films(PendingVideo.objects.filter(worker__token=token))
