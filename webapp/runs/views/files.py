"""An episode's video, captions and frames, for whoever may see the episode at this moment."""

from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponseBase
from django.views.decorators.http import require_safe

from webapp.accounts.models import User
from webapp.core.storage import serve_object
from webapp.runs.access import Audience
from webapp.runs.models import Attempt
from webapp.runs.recording import ArtifactLink


@login_not_required
@require_safe
def artifact(request: HttpRequest, token: str, filename: str) -> HttpResponseBase:
    """The file name is only for whoever saves the file."""
    link = ArtifactLink.read(token)
    holders = User.objects.filter(pk=link.holder_id or 0, is_active=True)
    for audience in (Audience.of(request), *map(Audience, holders)):
        if audience.episodes().filter(job__attempts__pk=link.attempt_id).exists():
            return serve_object(request, Attempt(pk=link.attempt_id).object_name(link.artifact))
    raise Http404
