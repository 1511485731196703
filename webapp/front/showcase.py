"""The episodes that the front page plays. All were played by this install."""

from django.contrib.auth.models import AnonymousUser

from webapp.catalog.selectors import in_category_order
from webapp.runs.access import Audience
from webapp.runs.models import Episode, Run, has_score
from webapp.runs.models.run import GAMES
from webapp.runs.scores import Measure
from webapp.runs.services.videos import want_videos

CANDIDATES = 120


def showcase() -> dict[str, Episode]:
    """An episode with a video for each category that has one, in the categories' order.

    A model's words go on the front page only once someone else has reviewed them, and passed the
    episode. Until then the oracle's are shown.
    """
    public = Audience(AnonymousUser()).episodes().filter(run__board__is_listed=True)
    played = public.exclude(run__in=Run.objects.filter(GAMES)).exclude(attempt=None)
    passed = has_score(Measure.RUBRIC, metric="pass", value=1)
    by_models = played.filter(passed, run__control=Run.Control.MODEL, self_reviewed=False)
    by_oracle = played.filter(run__control=Run.Control.ORACLE_VERBAL)
    chosen: dict[str, object] = {}
    for episodes in (by_models, by_oracle):
        filmed = episodes.filter(attempt__pending_video=None).order_by("-finished_at")
        for category, pk in filmed.values_list("task__category", "pk")[:CANDIDATES]:
            chosen.setdefault(category, pk)
    if not chosen:
        want_videos(by_oracle.values_list("attempt", flat=True)[:1], awaited=True)
    found = Episode.objects.filter(pk__in=chosen.values()).select_related("task", "run", "attempt")
    by_category = {episode.task.category: episode for episode in found}
    return {name: by_category[name] for name in in_category_order(by_category)}
