"""The routes `uploads/` and `runs/<id>/evidence/`."""

from typing import Any, cast
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import parsers, serializers, status, views, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from webapp.accounts.models import User
from webapp.catalog.models import Board
from webapp.core.api import WhateverIsAccepted, validated
from webapp.runs.access import Audience
from webapp.transfers.models import Upload
from webapp.transfers.selectors import boards_for, uploads_for
from webapp.transfers.services.uploads import queue_upload
from webapp.transfers.views import evidence_download


class NewUploadSerializer(serializers.Serializer[Any]):
    file = serializers.FileField(max_length=255, help_text="A zip or tar, or one evidence file.")
    name = serializers.CharField(max_length=200, required=False)
    board = serializers.SlugRelatedField("slug", queryset=Board.objects.all(), required=False)
    is_public = serializers.BooleanField(default=False)
    use_evidence = serializers.BooleanField(default=True)


class UploadSerializer(serializers.ModelSerializer[Upload]):
    run = serializers.UUIDField(source="run_id", allow_null=True)

    class Meta:
        model = Upload
        fields = ("id", "file_name", "created_at", "state", "stage", "percent", "message", "run")


class UploadViewSet(viewsets.ReadOnlyModelViewSet[Upload]):
    """Your run directories, on their way to becoming runs."""

    queryset = Upload.objects.none()
    serializer_class = UploadSerializer
    parser_classes = [parsers.MultiPartParser]

    def get_queryset(self) -> QuerySet[Upload]:
        return uploads_for(cast(User, self.request.user))

    @extend_schema(request=NewUploadSerializer, responses={202: UploadSerializer})
    def create(self, request: Request) -> Response:
        """Send a run of InteractiveWorld. It is imported in the background."""
        owner, fields = cast(User, request.user), validated(NewUploadSerializer, request.data)
        if "board" in fields and fields["board"] not in boards_for(owner):
            raise ValidationError({"board": "This board takes no uploaded runs."})
        file = fields.pop("file")
        queue_upload(upload := Upload(owner=owner, file_name=file.name, **fields), file)
        return Response(UploadSerializer(upload).data, status.HTTP_202_ACCEPTED)


class EvidenceView(views.APIView):
    content_negotiation_class = WhateverIsAccepted

    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY})
    def get(self, request: Request, run_id: UUID) -> HttpResponseBase:
        """The run's evidence files, as InteractiveWorld's runner accepts them."""
        run = get_object_or_404(Audience.of(request).runs(), pk=run_id)
        return evidence_download(request._request, cast(User, request.user), run)
