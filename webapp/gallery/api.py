"""The route `tasks/`."""

from typing import Any

from django.db.models import QuerySet
from django.urls import reverse
from rest_framework import permissions, serializers, viewsets

from webapp.catalog.models import Task
from webapp.catalog.selectors import visible_tasks
from webapp.core.api import FilteredList
from webapp.core.lookups import numbers_in
from webapp.runs.access import Audience


class CriterionSerializer(serializers.Serializer[Any]):
    key = serializers.CharField()
    description = serializers.CharField()
    graded = serializers.BooleanField(help_text="Takes a number from 0 to 1, not true or false.")
    weight = serializers.FloatField(allow_null=True)
    capability = serializers.CharField(allow_null=True)


class TaskSerializer(serializers.ModelSerializer[Task]):
    task_id = serializers.CharField(source="name")
    protocol = serializers.CharField(source="rubric.protocol")
    criteria = CriterionSerializer(source="rubric.criteria", many=True)
    unfair_reasons = serializers.ListField(child=serializers.CharField())
    taskpack_url = serializers.SerializerMethodField()

    class Meta:
        model = Task
        fields = (
            *("id", "task_id", "version", "category", "family", "summary", "protocol", "criteria"),
            *("playable", "unfair_reasons", "oracle_steps", "tick_budget", "pack_sha256"),
            "taskpack_url",
        )

    def get_taskpack_url(self, task: Task) -> str | None:
        path = reverse("gallery:taskpack", args=[task.pk])
        return self.context["request"].build_absolute_uri(path) if task.playable else None


class TaskFilter(serializers.Serializer[Any]):
    board = serializers.CharField(source="suites__boards__slug", required=False)
    category = serializers.CharField(required=False)
    task_id = serializers.CharField(source="name", required=False)


class TaskViewSet(FilteredList, viewsets.ReadOnlyModelViewSet[Task]):
    """The tasks of published suites. Curators also get drafts and hidden ones.

    A task that was drawn for a run is in no list, and opens once its episode has a result.
    """

    queryset = Task.objects.none()
    serializer_class = TaskSerializer
    filters = TaskFilter
    permission_classes = [permissions.AllowAny]

    def get_queryset(self) -> QuerySet[Task]:
        drawn = Task.objects.filter(pk__in=numbers_in([self.kwargs.get("pk", "")])).exclude(
            slot=None
        )
        if any(map(Audience.of(self.request).can_open, drawn)):
            return drawn
        return visible_tasks(self.request.user).defer("pack_text").order_by("pk")
