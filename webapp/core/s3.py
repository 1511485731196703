"""Object storage in an S3 bucket. Credentials come from the usual `AWS_*` variables."""

import os
from functools import cached_property
from typing import Any

from botocore.config import Config
from botocore.exceptions import ClientError
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from storages.backends.s3 import S3Storage

from webapp.core.storage import CACHE_BRIEFLY, URL_SECONDS, media_type, signed_url
from webapp.core.streaming import streamed

_CHUNK_BYTES = 256 << 10
_DEFAULT_REGION = ("us-east-1", "aws-global")


class BucketStorage(S3Storage):  # type: ignore[misc]
    def __init__(self, **options: Any) -> None:
        super().__init__(
            client_config=Config(
                signature_version="s3v4",
                s3={"addressing_style": "path"},
                connect_timeout=5,
                max_pool_connections=64,
                retries={"mode": "standard", "max_attempts": 2},
                # Many S3 servers other than Amazon's refuse the checksums that boto3 volunteers.
                request_checksum_calculation="when_required",
                response_checksum_validation="when_required",
            ),
            # boto3 itself reads only AWS_DEFAULT_REGION, though Amazon's other tools prefer this.
            region_name=os.environ.get("AWS_REGION") or None,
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
        return signed_url("GET", name)

    def upload_url(self, name: str) -> str:
        target = {"Bucket": self.bucket_name, "Key": name}
        client = self.connection.meta.client
        return str(client.generate_presigned_url("put_object", target, URL_SECONDS))

    def serve(self, request: HttpRequest, name: str) -> HttpResponseBase:
        """Relayed: a bucket's own URL can't be revoked, and names the object."""
        wanted = {"Range": request.headers["Range"]} if "Range" in request.headers else {}
        try:
            reply = self.bucket.Object(name).get(**wanted)
        except ClientError as error:
            status = error.response["ResponseMetadata"]["HTTPStatusCode"]
            if status == 404:
                raise Http404("No such file.") from None
            if status == 416:
                return HttpResponse(status=status)
            raise
        headers = {
            "Accept-Ranges": "bytes",
            "Cache-Control": CACHE_BRIEFLY,
            "Content-Length": reply["ContentLength"],
        }
        chunks = reply["Body"].iter_chunks(_CHUNK_BYTES)
        response = StreamingHttpResponse(chunks, media_type(name), headers=headers)
        if "ContentRange" in reply:
            response.status_code, response["Content-Range"] = 206, reply["ContentRange"]
        return streamed(response, request)

    def has_room(self) -> bool:
        return True

    def delete_folder(self, folder: str) -> None:
        self.bucket.objects.filter(Prefix=f"{folder}/").delete()

    def prepare(self) -> None:
        client = self.connection.meta.client
        try:
            client.head_bucket(Bucket=self.bucket_name)
        except ClientError as error:
            if error.response["Error"]["Code"] != "404":
                raise
            # The first region is the one that must not be named.
            region = client.meta.region_name
            place = {"CreateBucketConfiguration": {"LocationConstraint": region}}
            client.create_bucket(
                Bucket=self.bucket_name, **{} if region in _DEFAULT_REGION else place
            )
