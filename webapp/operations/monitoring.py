"""The readiness check, and metrics for Prometheus."""

import logging
from collections.abc import Callable, Iterator

from django.contrib.auth.decorators import login_not_required
from django.core.cache import cache
from django.db.models import Count
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils import timezone
from django.views.decorators.http import require_safe
from drf_spectacular.utils import extend_schema
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from rest_framework.request import Request
from rest_framework.views import APIView

from webapp.accounts.authentication import IsAdmin
from webapp.catalog.models import Board, Engine
from webapp.core.api import WhateverIsAccepted
from webapp.core.disk import require_room, spare_bytes
from webapp.core.storage import has_room_for_objects, prepare_storage
from webapp.operations.selectors import queues, recent_workers
from webapp.runs.models import Attempt, Episode, Job, PendingVideo, Run

logger = logging.getLogger(__name__)


def _require_room() -> None:
    require_room()
    if not has_room_for_objects():
        raise OSError("The objects' disk is full")


NEEDS: dict[str, Callable[[], object]] = {
    "database": lambda: Board.objects.exists(),
    "cache": lambda: cache.get("ready"),
    "objects": prepare_storage,
    "disk": _require_room,
}


@login_not_required
@require_safe
def readiness(request: HttpRequest) -> HttpResponse:
    """Whether this process can reach all that it needs, and can write. The causes go to the log."""
    ready = {}
    for name, reach in NEEDS.items():
        try:
            reach()
            ready[name] = True
        except Exception as error:
            logger.warning("Not ready: the %s: %r", name, error)
            ready[name] = False
    return JsonResponse(ready, status=200 if all(ready.values()) else 503)


class FromDatabase(Collector):
    """So every web process gives the same figures, and any one of them can be scraped."""

    def collect(self) -> Iterator[Metric]:
        now, by_engine = timezone.now(), {queue["engine"]: queue for queue in queues()}
        jobs = GaugeMetricFamily("egoboard_jobs", "Unsettled jobs.", labels=["engine", "state"])
        waits = GaugeMetricFamily(
            "egoboard_oldest_job_seconds", "Since the oldest queued job was due.", labels=["engine"]
        )
        workers = GaugeMetricFamily(
            "egoboard_workers", "Workers seen in the last day.", labels=["engine"]
        )
        for engine in Engine.values:
            queue = by_engine.get(engine, {})
            for state in Job.UNSETTLED:
                jobs.add_metric([engine, state.value], queue.get(state, 0))
            waits.add_metric([engine], max(0, (now - (queue.get("oldest") or now)).total_seconds()))
            workers.add_metric([engine], recent_workers().filter(engine=engine).count())
        yield from (jobs, waits, workers)

        attempts = CounterMetricFamily(
            "egoboard_attempts", "Attempts that have ended.", labels=["state", "fault"]
        )
        ended = Attempt.objects.exclude(state=Attempt.State.RUNNING).order_by()
        for state, fault, count in ended.values_list("state", "fault").annotate(Count("pk")):
            attempts.add_metric([state, fault], count)
        yield attempts
        yield GaugeMetricFamily(
            "egoboard_pending_videos", "Videos still to be made.", PendingVideo.objects.count()
        )

        runs = GaugeMetricFamily("egoboard_runs", "Runs.", labels=["state"])
        kept = Run.objects.filter(deleted_at=None).order_by()
        for state, count in kept.values_list("state").annotate(Count("pk")):
            runs.add_metric([state], count)
        yield runs

        unreviewed = Episode.objects.filter(awaits_review=True).count()
        yield GaugeMetricFamily("egoboard_episodes_awaiting_review", "The backlog.", unreviewed)
        yield GaugeMetricFamily(
            "egoboard_disk_spare_bytes", "Free in the data folder, less the reserve.", spare_bytes()
        )


@extend_schema(exclude=True)
class MetricsView(APIView):
    permission_classes = [IsAdmin]
    content_negotiation_class = WhateverIsAccepted

    def get(self, request: Request) -> HttpResponse:
        return HttpResponse(generate_latest(FromDatabase()), CONTENT_TYPE_LATEST)
