import io

import pytest
from botocore.response import StreamingBody
from botocore.stub import Stubber
from django.http import Http404

from adjudication import media
from webapp.core.s3 import BucketStorage

NAME = "attempts/secret/video.mp4"


def test_a_video_is_served_in_ranges_whatever_the_player_accepts(episode, desk):
    headers = {"Range": "bytes=2-4", "Accept": "video/webm,video/*;q=0.9"}
    response = desk.client.get(desk.claim().case["video"]["url"], headers=headers)

    assert (response.status_code, response.getvalue()) == (206, b"234")


@pytest.fixture
def bucket(monkeypatch):
    """The SDK's own stand-in, which checks each request and reply against S3's description."""
    storage = BucketStorage(bucket_name="objects", access_key="test", secret_key="test")
    monkeypatch.setattr("webapp.core.storage.default_storage", storage)
    with Stubber(storage.bucket.meta.client) as stubber:
        yield stubber


def test_a_buckets_object_is_relayed_since_a_redirect_would_name_it(bucket, rf):
    reply = {
        "Body": StreamingBody(io.BytesIO(b"234"), 3),
        "ContentLength": 3,
        "ContentRange": "bytes 2-4/10",
    }
    bucket.add_response(
        "get_object", reply, {"Bucket": "objects", "Key": NAME, "Range": "bytes=2-4"}
    )

    response = media.serve_blind(rf.get("/", headers={"Range": "bytes=2-4"}), NAME)
    assert (response.status_code, response.getvalue()) == (206, b"234")
    assert response["Content-Range"] == "bytes 2-4/10"
    assert "secret" not in str(response.headers)


def test_a_buckets_refusals_are_passed_on(bucket, rf):
    bucket.add_client_error("get_object", "InvalidRange", http_status_code=416)
    bucket.add_client_error("get_object", "NoSuchKey", http_status_code=404)

    assert media.serve_blind(rf.get("/"), NAME).status_code == 416
    with pytest.raises(Http404):
        media.serve_blind(rf.get("/"), NAME)
