"""What all of the API's routes share."""

from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from rest_framework import exceptions, generics, serializers, status, views
from rest_framework.response import Response

from taskpacks.errors import InputError
from webapp.core.errors import Refusal

SerializerClass = type[serializers.BaseSerializer[Any]]


class FilteredList(generics.GenericAPIView[Any]):
    """A list that `filters` narrows: each of its fields is a parameter, its source a lookup."""

    filters: SerializerClass

    def filter_queryset(self, queryset: QuerySet[Any]) -> QuerySet[Any]:
        if getattr(self, "action", None) != "list":
            return queryset
        return queryset.filter(**validated(self.filters, self.request.query_params))


class RowId(serializers.PrimaryKeyRelatedField[Any]):
    def __init__(self, queryset: QuerySet[Any], **options: Any) -> None:
        super().__init__(queryset=queryset, pk_field=serializers.IntegerField(), **options)


def validated(serializer: SerializerClass, data: Any) -> dict[str, Any]:
    instance = serializer(data=data)
    instance.is_valid(raise_exception=True)
    return dict(instance.validated_data)


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    """Services raise the same errors for pages and for the API."""
    if isinstance(error, Refusal):
        return Response({"detail": str(error)}, status.HTTP_409_CONFLICT)
    if isinstance(error, InputError):
        return Response({"detail": str(error)}, status.HTTP_400_BAD_REQUEST)
    if isinstance(error, ValidationError):
        error = exceptions.ValidationError(serializers.as_serializer_error(error))
    return views.exception_handler(error, context)
