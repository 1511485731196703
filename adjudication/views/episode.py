"""A closed review's verdicts, with the forms to appeal one and to make the episode gold."""

from dataclasses import dataclass
from uuid import UUID

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_POST

from adjudication.api.serializers import MAX_TEXT
from adjudication.machine import MachineReading
from adjudication.models import Appeal, Assignment, Review, RoundKind, Verdict
from adjudication.queue import has_new_reviewer
from adjudication.services.appeals import appeal_verdict, can_be_appealed
from adjudication.services.gold import set_gold
from rubric import Criterion, Value
from webapp.accounts.access import UserRequest
from webapp.core.forms import errors_on, reported
from webapp.runs.access import Audience, can_manage
from webapp.runs.models import Episode


class AppealForm(forms.Form):
    criterion = forms.ChoiceField()
    reason = forms.CharField(
        max_length=MAX_TEXT,
        widget=forms.Textarea({"rows": 3}),
        help_text="Say what the video shows, and at which step. Whoever decides reads this, "
        "and must not learn whose model it is.",
    )


@dataclass(frozen=True)
class CriterionRecord:
    criterion: Criterion
    value: Value
    check: bool | None
    verdicts: list[Verdict]
    """Every revision, in order of time."""
    appeal: Appeal | None


@require_http_methods(["GET", "HEAD", "POST"])
def episode(request: UserRequest, episode_id: UUID) -> HttpResponse:
    episode = _episode(request, episode_id)
    review = Review.objects.filter(attempt=episode.attempt_id).first()
    manages = can_manage(request.user, episode.run)
    # Whoever may yet decide an appeal must come to it blind.
    sealed = episode.rubric_pass is None or (
        review is not None and review.stage == RoundKind.APPEAL and not manages
    )
    records = [] if sealed else _records(episode, review)

    form = AppealForm(request.POST if request.method == "POST" else None)
    form.fields["criterion"] = forms.ChoiceField(
        choices=[
            (record.criterion.key, record.criterion.description)
            for record in records
            if record.value is not None and record.appeal is None
        ]
    )
    if form.is_valid():
        with errors_on(form):
            appeal_verdict(request.user, episode, **form.cleaned_data)
            messages.success(request, "Your appeal is in the queue. The result stands until then.")
            return redirect("review:episode", episode.pk)

    appealable = any(record.value is not None and not record.appeal for record in records)
    can_appeal = manages and appealable and can_be_appealed(episode)
    context = {
        "episode": episode,
        "review": review,
        "records": records,
        "form": form,
        "can_appeal": can_appeal,
        "has_new_reviewer": manages and has_new_reviewer(episode, request.user),
    }
    return render(request, "adjudication/episode.html", context)


@require_POST
def gold(request: UserRequest, episode_id: UUID) -> HttpResponse:
    episode, is_gold = _episode(request, episode_id), request.POST.get("gold") == "yes"
    with reported(request, "It is now a gold episode." if is_gold else "It is no longer gold."):
        set_gold(request.user, episode, is_gold)
    return redirect("review:episode", episode.pk)


def _episode(request: UserRequest, episode_id: UUID) -> Episode:
    visible = Audience.of(request).episodes().select_related("task", "run", "attempt")
    episode, user = get_object_or_404(visible, pk=episode_id), request.user
    if not (user.can_review or user.can_curate or can_manage(user, episode.run)):
        raise PermissionDenied("Verdicts are for the run's owner, reviewers, curators and admins.")
    return episode


def _records(episode: Episode, review: Review | None) -> list[CriterionRecord]:
    rubric, result = episode.task.rubric, episode.attempt.result if episode.attempt else None
    checks = MachineReading.of(rubric, result).checks if result else {}
    appeals = {appeal.criterion: appeal for appeal in review.appeals.all()} if review else {}
    verdicts = list(
        Verdict.objects.filter(
            assignment__review__attempt=episode.attempt_id,
            assignment__state__in=Assignment.COMMITTED,
        )
        .exclude(assignment__stage=RoundKind.GOLD)
        .select_related("assignment__reviewer")
        .order_by("assignment__submitted_at", "revision")
    )
    return [
        CriterionRecord(
            criterion=criterion,
            value=episode.criteria_values.get(criterion.key),
            check=checks.get(criterion.key),
            verdicts=[verdict for verdict in verdicts if verdict.criterion == criterion.key],
            appeal=appeals.get(criterion.key),
        )
        for criterion in rubric.criteria
    ]
