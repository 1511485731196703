import pytest
from asgiref.sync import async_to_sync

from webapp.accounts.services import create_api_token
from webapp.core.body_limit import BodyLimit
from webapp.core.storage import upload_url

pytestmark = pytest.mark.django_db(transaction=True)
GIGABYTE = 1 << 30


def status_of(path, **headers):
    """200 if the application behind the limit gets the request. No body is ever read."""
    sent = []

    async def application(scope, receive, send):
        await send({"status": 200})

    async def send(message):
        sent.append(message)

    pairs = [(name.replace("_", "-").encode(), str(v).encode()) for name, v in headers.items()]
    scope = {"method": "POST", "path": path, "headers": pairs}
    async_to_sync(BodyLimit(application).__call__)(scope, None, send)
    return sent[0]["status"]


def test_an_ordinary_request_is_limited_and_must_state_its_size():
    assert status_of("/api/v1/runs/", content_length=16 << 20) == 200
    assert status_of("/api/v1/runs/", content_length=(16 << 20) + 1) == 413
    assert status_of("/api/v1/runs/", transfer_encoding="chunked") == 411


def test_only_a_signed_upload_url_takes_a_large_object():
    assert status_of(upload_url("a/run.tar"), content_length=GIGABYTE) == 200
    assert status_of("/objects/forged/run.tar", content_length=GIGABYTE) == 413


def test_only_someone_signed_in_uploads_a_large_run_and_not_past_its_limit(owner, as_user):
    cookie = f"sessionid={as_user(owner).cookies['sessionid'].value}"
    assert status_of("/transfers/upload/", content_length=GIGABYTE, cookie=cookie) == 200
    assert status_of("/transfers/upload/", content_length=65 * GIGABYTE, cookie=cookie) == 413
    assert status_of("/transfers/upload/", content_length=GIGABYTE, cookie="sessionid=x") == 413


def test_an_api_token_uploads_a_large_run(owner):
    for token, status in ((create_api_token(owner, "lab"), 200), ("forged", 413)):
        headers = {"content_length": GIGABYTE, "authorization": f"Bearer {token}"}
        assert status_of("/api/v1/uploads/", **headers) == status
