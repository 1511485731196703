"""The routes under `operations/`."""

from typing import Any

from django.db.models import QuerySet
from rest_framework import mixins, serializers, viewsets

from webapp.accounts.authentication import IsAdmin
from webapp.operations.selectors import failed_attempts, queues, recent_workers
from webapp.runs.models import Attempt, Worker


class WorkerSerializer(serializers.ModelSerializer[Worker]):
    token = serializers.CharField(source="token.name")
    running = serializers.IntegerField()

    class Meta:
        model = Worker
        fields = ("name", "engine", "gpu", "token", "running", "last_seen_at")


class WorkerViewSet(mixins.ListModelMixin, viewsets.GenericViewSet[Worker]):
    """The workers seen in the last day."""

    queryset = Worker.objects.none()
    serializer_class = WorkerSerializer
    permission_classes = [IsAdmin]

    def get_queryset(self) -> QuerySet[Worker]:
        return recent_workers()


class QueueSerializer(serializers.Serializer[Any]):
    engine = serializers.CharField()
    waiting = serializers.IntegerField(help_text="For their run's endpoint check.")
    queued = serializers.IntegerField()
    running = serializers.IntegerField()
    oldest = serializers.DateTimeField(allow_null=True)


class QueueViewSet(mixins.ListModelMixin, viewsets.GenericViewSet[Any]):
    """The jobs of each engine that has any."""

    serializer_class = QueueSerializer
    permission_classes = [IsAdmin]

    def get_queryset(self) -> Any:
        return queues()


class FailureSerializer(serializers.ModelSerializer[Attempt]):
    run = serializers.UUIDField(source="job.run_id")
    kind = serializers.CharField(source="job.kind")
    worker = serializers.CharField(source="worker.name", allow_null=True)

    class Meta:
        model = Attempt
        fields = ("run", "kind", "number", "worker", "fault", "message", "log", "ended_at")


class FailureViewSet(mixins.ListModelMixin, viewsets.GenericViewSet[Attempt]):
    """Void attempts, the latest first, each with the end of its log."""

    queryset = failed_attempts()
    serializer_class = FailureSerializer
    permission_classes = [IsAdmin]
