"""Object storage in an S3 bucket. Credentials come from the usual `AWS_*` variables."""

from typing import Any

from django.http import HttpRequest, HttpResponseBase, HttpResponseRedirect
from storages.backends.s3 import S3Storage

from webapp.core.storage import URL_SECONDS, media_type


class BucketStorage(S3Storage):  # type: ignore[misc]
    def __init__(self, **options: Any) -> None:
        super().__init__(
            signature_version="s3v4",
            addressing_style="path",
            querystring_expire=URL_SECONDS,
            **options,
        )

    def url(self, name: str) -> str:
        # The type comes from the name, never from what the uploader declared.
        return str(super().url(name, {"ResponseContentType": media_type(name)}))

    def upload_url(self, name: str) -> str:
        target = {"Bucket": self.bucket_name, "Key": name}
        client = self.connection.meta.client
        return str(client.generate_presigned_url("put_object", target, URL_SECONDS))

    def serve(self, request: HttpRequest, name: str) -> HttpResponseBase:
        return HttpResponseRedirect(self.url(name))
