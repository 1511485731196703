"""Diagnoses, as a given viewer may see them. Pages and routes read them nowhere else."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from egobench.assistant.diagnosis import Diagnosis
from egobench.assistant.diagnosis.profile import DiagnosisProfile, Digest, profile_of
from webapp.runs import signals
from webapp.runs.access import Audience, can_see_native
from webapp.runs.models import Episode, StoredDiagnosis

BLIND = "Shown once all of this run's {episodes} are reviewed, so that reviewers judge blind."
REVIEWING = "You are reviewing this episode. Its diagnosis is shown once you have submitted."
PENDING = "It is being worked out, which takes a moment."
FAILED = "This episode could not be diagnosed. The server's log says why."
NONE = "Only an Assistant's episode with a result has one."


@dataclass(frozen=True)
class Shown:
    diagnosis: Diagnosis | None
    why_not: str = ""


def diagnosis_for(audience: Audience, episode: Episode) -> Shown:
    """The caller has checked that the audience may open the episode."""
    if episode.attempt_id is None or not episode.run.track.is_diagnosed:
        return Shown(None, NONE)
    if not can_see_native(audience.user, episode):
        category = "" if episode.run.disclosure.is_pooled else f"{episode.task.category} "
        return Shown(None, BLIND.format(episodes=f"{category}episodes"))
    if episode.attempt_id in _under_review_by(audience):
        return Shown(None, REVIEWING)
    stored = StoredDiagnosis.objects.filter(attempt=episode.attempt_id).first()
    if stored is None:
        return Shown(None, PENDING)
    return Shown(stored.diagnosis, "" if stored.text else FAILED)


def diagnoses_for(audience: Audience, episodes: Sequence[Episode]) -> dict[UUID, Diagnosis]:
    open_to = _open_to(audience, episodes)
    stored = StoredDiagnosis.objects.filter(attempt__in=open_to)
    return {open_to[each.pk]: each.diagnosis for each in stored if each.diagnosis}


def profile_for(audience: Audience, episodes: Sequence[Episode]) -> DiagnosisProfile:
    """Of those whose diagnosis the audience may see, listed by their ids."""
    open_to = _open_to(audience, episodes)
    stored = StoredDiagnosis.objects.filter(attempt__in=open_to).exclude(text="")
    digests = dict(stored.values_list("attempt", "digest"))
    return profile_of(
        {
            str(episode_id): Digest.model_validate(digests[attempt_id])
            for attempt_id, episode_id in open_to.items()
            if attempt_id in digests
        }
    )


def _open_to(audience: Audience, episodes: Sequence[Episode]) -> dict[UUID, UUID]:
    """Episodes' ids, by those of their counted attempts."""
    seen = [
        (episode.attempt_id, episode.pk)
        for episode in episodes
        if episode.attempt_id
        and audience.sees_episodes_of(episode.run)
        and can_see_native(audience.user, episode)
    ]
    sealed = _under_review_by(audience) if seen else ()
    return {attempt: episode for attempt, episode in seen if attempt not in sealed}


def _under_review_by(audience: Audience) -> set[UUID]:
    """An owner or an admin sees native results at once, and may be a reviewer too."""
    if not audience.user.is_authenticated:
        return set()
    answers: list[Any] = signals.reviewing.send(StoredDiagnosis, user=audience.user)
    return {attempt for _, attempts in answers for attempt in attempts}
