"""No call is made here: the worker is a pretend one, and only the job's policy is read."""

from ipaddress import ip_address

import pytest
from django.core.exceptions import ValidationError

from sim_worker.gateway.addresses import Target, permits
from tests.support.pretend_worker import submit
from webapp.catalog.models import Board

LOCAL = "http://127.0.0.1:9000/v1"


@pytest.fixture(autouse=True)
def _looks_local(settings):
    """As behind a tunnel, with `EGOBOARD_URL` forgotten."""
    settings.ALLOW_LOOPBACK_ENDPOINTS = True


def reaches_loopback(job, url):
    return permits(job.addresses, Target.of(url), ip_address("127.0.0.1"))


@pytest.mark.parametrize("fields", [{"base_url": LOCAL}, {"human_base_url": LOCAL}])
def test_a_submitter_cannot_name_loopback(owner, board, fields):
    with pytest.raises(ValidationError, match="EGOBOARD_ALLOWED_ENDPOINTS"):
        submit(owner, board, human_model="wearer", **fields)


def test_nor_reach_it_by_a_name_that_resolves_there(owner, board, worker):
    submit(owner, board)
    assert not reaches_loopback(worker.claim().job, "https://example.org/v1")


def test_an_admin_can_while_the_server_is_local_and_they_are_an_admin(
    admin, board, worker, settings
):
    submit(admin, board, base_url=LOCAL)
    check = worker.claim()
    assert reaches_loopback(check.job, LOCAL)
    worker.finish(check)
    type(admin).objects.update(is_admin=False)
    assert not reaches_loopback(worker.claim().job, LOCAL)

    settings.ALLOW_LOOPBACK_ENDPOINTS = False
    with pytest.raises(ValidationError):
        submit(admin, board, base_url=LOCAL)


def test_anyone_can_name_what_the_operator_lists(owner, board, worker, settings):
    settings.ALLOWED_ENDPOINTS = ("127.0.0.1:9000",)
    submit(owner, board, base_url=LOCAL)
    job = worker.claim().job
    assert reaches_loopback(job, LOCAL)
    assert not reaches_loopback(job, "http://127.0.0.1:9001")


@pytest.mark.parametrize(("port", "reached"), [(443, True), (9000, False)])
def test_a_boards_local_human_is_reached_unless_that_opens_it_to_the_submitter(
    owner, board, worker, port, reached
):
    Board.objects.update(
        human_policy="model", human_provider="http-json", human_model="w", human_base_url=LOCAL
    )
    url = f"https://example.org:{port}/v1"
    submit(owner, Board.objects.get(), base_url=url)
    job = worker.claim().job
    assert reaches_loopback(job, LOCAL) == reached
    assert not reaches_loopback(job, url)
