"""Object storage in an S3 bucket. Credentials come from the usual `AWS_*` variables."""

from functools import cached_property
from typing import Any

from botocore.config import Config
from django.http import HttpRequest, HttpResponseBase, HttpResponseRedirect
from storages.backends.s3 import S3Storage

from webapp.core.storage import URL_SECONDS, media_type


class BucketStorage(S3Storage):  # type: ignore[misc]
    def __init__(self, **options: Any) -> None:
        super().__init__(
            client_config=Config(
                signature_version="s3v4",
                s3={"addressing_style": "path"},
                connect_timeout=5,
                max_pool_connections=64,
                retries={"mode": "standard", "max_attempts": 2},
            ),
            querystring_expire=URL_SECONDS,
            # By default an opened object is held in memory whole, and an upload may have 64 GiB.
            max_memory_size=8 << 20,
            **options,
        )

    @cached_property
    def connection(self) -> Any:
        """Shared, as its client is thread-safe. The default builds one for each thread, and so for
        each request under ASGI, at a third of a second each.
        """
        return super().connection

    def url(self, name: str) -> str:
        # The type comes from the name, never from what the uploader declared.
        return str(super().url(name, {"ResponseContentType": media_type(name)}))

    def upload_url(self, name: str) -> str:
        target = {"Bucket": self.bucket_name, "Key": name}
        client = self.connection.meta.client
        return str(client.generate_presigned_url("put_object", target, URL_SECONDS))

    def serve(self, request: HttpRequest, name: str) -> HttpResponseBase:
        return HttpResponseRedirect(self.url(name))

    def prepare(self) -> None:
        client = self.connection.meta.client
        try:
            client.head_bucket(Bucket=self.bucket_name)
        except client.exceptions.ClientError as error:
            if error.response["Error"]["Code"] != "404":
                raise
            client.create_bucket(Bucket=self.bucket_name)
