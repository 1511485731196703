from concurrent.futures import ThreadPoolExecutor

import pytest
from botocore.stub import Stubber
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from webapp.core import storage
from webapp.core.s3 import BucketStorage


@pytest.fixture
def video():
    return default_storage.save("clips/video.mp4", ContentFile(b"0123456789"))


@pytest.mark.parametrize(
    ("header", "content"), [("bytes=2-4", b"234"), ("bytes=7-", b"789"), ("bytes=-2", b"89")]
)
def test_a_video_is_served_by_byte_range(client, video, header, content):
    response = client.get(default_storage.url(video), headers={"Range": header})
    assert (response.status_code, response["Content-Type"]) == (206, "video/mp4")
    assert response.getvalue() == content


def test_a_range_past_the_end_is_refused(client, video):
    assert client.get(default_storage.url(video), headers={"Range": "bytes=99-"}).status_code == 416


def test_a_url_allows_only_its_own_method_until_it_expires(client, video, monkeypatch):
    read, write = default_storage.url(video), storage.upload_url(video)
    assert client.put(read, b"overwritten").status_code == 404
    assert client.get(write).status_code == 404
    assert client.get(read.replace("/objects/", "/objects/x")).status_code == 404
    monkeypatch.setattr(storage, "URL_SECONDS", -1)
    assert client.get(read).status_code == 404


@pytest.mark.parametrize("name", ["page.html", "drawing.svg", "script.js"])
def test_an_uploaded_page_or_script_is_never_served_as_one(client, name):
    client.put(storage.upload_url(name), b"<script>alert(1)</script>")
    assert client.get(default_storage.url(name))["Content-Type"] == "application/octet-stream"


def test_a_failed_write_leaves_the_old_object_and_no_litter(video):
    class Breaks:
        def read(self, size):
            raise OSError("the connection dropped")

    with pytest.raises(OSError, match="dropped"):
        default_storage.receive(video, Breaks())
    assert default_storage.listdir("clips")[1] == ["video.mp4"]
    assert default_storage.size(video) == 10


def test_requests_share_the_buckets_client_though_each_has_its_own_thread():
    storage = BucketStorage(bucket_name="objects", access_key="test", secret_key="test")
    client = storage.connection.meta.client

    with ThreadPoolExecutor() as pool:
        assert pool.submit(lambda: storage.connection.meta.client).result() is client


def bucket_in(region, monkeypatch):
    monkeypatch.delenv("AWS_DEFAULT_REGION", raising=False)
    monkeypatch.setenv("AWS_REGION", region)
    return BucketStorage(bucket_name="objects", access_key="test", secret_key="test")


@pytest.mark.parametrize(
    ("region", "place"),
    [
        ("eu-west-2", {"CreateBucketConfiguration": {"LocationConstraint": "eu-west-2"}}),
        ("us-east-1", {}),
    ],
)
def test_a_new_bucket_is_made_in_the_region_that_requests_are_signed_for(
    monkeypatch, region, place
):
    bucket = bucket_in(region, monkeypatch)
    with Stubber(bucket.connection.meta.client) as amazon:
        amazon.add_client_error("head_bucket", "404", http_status_code=404)
        amazon.add_response("create_bucket", {}, {"Bucket": "objects", **place})
        bucket.prepare()
        amazon.assert_no_pending_responses()
    assert f"%2F{region}%2Fs3%2F" in bucket.upload_url("video.mp4")


def test_an_object_is_sent_without_a_checksum(monkeypatch):
    class Caught(Exception):
        pass

    def catch(request, **_):
        raise Caught(str(dict(request.headers)).lower())

    client = bucket_in("eu-west-2", monkeypatch).connection.meta.client
    client.meta.events.register("before-send", catch)
    with pytest.raises(Caught) as sent:
        client.put_object(Bucket="objects", Key="video.mp4", Body=b"0123")
    assert "checksum" not in str(sent.value)
