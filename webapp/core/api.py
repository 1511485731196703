"""What all of the API's routes share."""

from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import QueryDict
from rest_framework import exceptions, generics, negotiation, serializers, status, views
from rest_framework.request import Request
from rest_framework.response import Response

from taskpacks.errors import InputError
from webapp.core.errors import Refusal

SerializerClass = type[serializers.BaseSerializer[Any]]


class WhateverIsAccepted(negotiation.DefaultContentNegotiation):
    """For routes that answer with something other than JSON, and fail in JSON."""

    def get_accept_list(self, request: Request) -> list[str]:
        return ["*/*"]


class FilteredList(generics.GenericAPIView[Any]):
    """A list that `filters` narrows: each of its fields is a parameter, its source a lookup."""

    filters: SerializerClass

    def filter_queryset(self, queryset: QuerySet[Any]) -> QuerySet[Any]:
        if getattr(self, "action", None) != "list":
            return queryset
        return queryset.filter(**validated_query(self.filters, self.request))


_JSON_TYPES: list[tuple[Any, tuple[type, ...], str]] = [
    (serializers.BooleanField, (bool,), "true or false"),
    (serializers.IntegerField | serializers.PrimaryKeyRelatedField, (int,), "a whole number"),
    (serializers.FloatField, (int, float), "a number"),
    (serializers.CharField | serializers.SlugRelatedField | serializers.UUIDField, (str,), "text"),
]


def validated(serializer: SerializerClass, data: Any, **options: Any) -> dict[str, Any]:
    instance = serializer(data=data, **options)
    if not isinstance(data, QueryDict) and (problems := _strict_problems(instance, data)):
        raise exceptions.ValidationError(problems)
    instance.is_valid(raise_exception=True)
    return dict(instance.validated_data)


def validated_query(serializer: SerializerClass, request: Request) -> dict[str, Any]:
    """DRF reads `?run=` as no filter at all, so a script's unset variable would list everything."""
    query = request.query_params
    if empty := {name: ["Must not be empty."] for name in query if "" in query.getlist(name)}:
        raise exceptions.ValidationError(empty)
    return validated(serializer, query)


def _strict_problems(field: Any, value: Any) -> Any:
    """DRF drops a misspelt field and reads `"no"` or `0` as false. A JSON body gets told."""
    if isinstance(field, serializers.Serializer) and isinstance(value, dict):
        problems = {
            name: _strict_problems(field.fields[name], item)
            if name in field.fields
            else ["There is no such field."]
            for name, item in value.items()
        }
        return {name: problem for name, problem in problems.items() if problem}
    if isinstance(value, list) and hasattr(field, "child"):
        return next(filter(None, (_strict_problems(field.child, item) for item in value)), None)
    for kinds, types, words in _JSON_TYPES:
        if isinstance(field, kinds):
            return None if value is None or type(value) in types else [f"Must be {words}."]
    return None


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    """Services raise the same errors for pages and for the API."""
    if isinstance(error, Refusal):
        return Response({"detail": str(error)}, status.HTTP_409_CONFLICT)
    if isinstance(error, InputError):
        return Response({"detail": str(error)}, status.HTTP_400_BAD_REQUEST)
    if isinstance(error, ValidationError):
        error = exceptions.ValidationError(serializers.as_serializer_error(error))
    return views.exception_handler(error, context)
