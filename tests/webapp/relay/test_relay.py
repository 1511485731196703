"""A real gateway, server and relay, with a model on loopback."""

import threading
from contextlib import closing
from types import SimpleNamespace
from uuid import uuid4

import pytest
from django.core.serializers import serialize
from typer.testing import CliRunner

from egobench.chat import EndpointError
from egobench.tracks import WORLD_MODEL
from egobench.world_model import tasks, wire
from egoboard.cli import app
from egoboard.cli.output import CommandFailed
from egoboard.connection import Connection
from egoboard.errors import ServerUnreachable
from egoboard.relay import RelayServer, Target
from sim_worker.engines import setup_of
from sim_worker.gateway import relayed
from sim_worker.messages.turns import Answer, AnsweredTurn, Leave, Poll
from taskpacks import InputError
from tests.sim_worker.gateway.fake_endpoint import Error, FakeEndpoint, Say, attentive
from tests.support.pretend_worker import KEY, PretendWorker, submit
from tests.support.seats import Gateway, let_time_pass, relaying, request_of
from tests.support.server import wait_for
from tests.support.world_model_endpoint import serving
from webapp.accounts.services import create_api_token
from webapp.catalog.models import Board
from webapp.catalog.services.seeded import load_suite
from webapp.relay.models import Turn, TurnImage
from webapp.relay.turns import forget_settled_turns
from webapp.runs.models import Attempt, Run
from webapp.runs.services.control import cancel_run

pytestmark = pytest.mark.django_db(transaction=True)
IMAGES = tuple(b"\xff\xd8\xff" + bytes([n]) * 100 for n in range(3))


@pytest.fixture(autouse=True)
def _short_waits(monkeypatch):
    for module in ("webapp.relay.turns", "webapp.relay.relays"):
        monkeypatch.setattr(f"{module}.WAIT_S", 0.2)
    monkeypatch.setattr("egoboard.relay.relay.RECHECK_S", 0.05)


@pytest.fixture
def board(db, tmp_path):
    from tests.support.short_suite import write_short_suite
    from webapp.catalog.services.importing import import_suite

    board = import_suite(None, write_short_suite(tmp_path), title="Short").suite.boards.get()
    Board.objects.update(frame_cap=2, frame_max_side=64)
    board.refresh_from_db()
    return board


@pytest.fixture
def run(owner, board):
    return submit(owner, board, model="fake-model", relay=True, base_url="", api_key="")


@pytest.fixture
def gateway(live_server, worker):
    with closing(Gateway(live_server.url, worker)) as gateway:
        yield gateway


@pytest.fixture
def server(live_server, owner, run):
    with closing(Connection(live_server.url, create_api_token(owner, "t"), "", "")) as connection:
        yield RelayServer(connection, run.pk)


def connect(server):
    """A relay that a test works by hand. Gives its id."""
    server.poll(Poll(relay=(relay := uuid4()), takes_over=True))
    return relay


def state_of(run):
    return Run.objects.get(pk=run.pk).state


def test_the_model_gets_the_whole_request_and_each_image_travels_once(
    run, server, gateway, worker, monkeypatch
):
    assert (state_of(run), worker.claim()) == ("paused", None)
    monkeypatch.setattr(relayed, "MAX_IMAGE_BYTES_AT_ONCE", 150)
    fetched, fetch = [], server.images
    monkeypatch.setattr(server, "images", lambda asked: fetched.append(asked) or fetch(asked))
    answers = [Say("<think>Hm.</think>Left.", input_tokens=321), "$done$"]
    with FakeEndpoint(answers, key=KEY) as fake, relaying(server, fake):
        claim, models = gateway.claim()
        first = models.assistant.complete(request_of("One", images=IMAGES[:2]))
        second = models.assistant.complete(request_of("Two", images=IMAGES))

    assert (first.text, first.raw, first.input_tokens) == ("Left.", answers[0].text, 321)
    assert second.text == "$done$"
    assert [(call.text, call.turn, call.images) for call in fake.calls] == [
        ("Help.\nOne", 0, list(IMAGES[:2])),
        ("Help.\nTwo", 1, list(IMAGES)),
    ]
    assert fake.calls[0].headers["egoboard-episode"] == claim.job.conversation
    assert (TurnImage.objects.count(), fetched) == (3, [])
    cancel_run(run.owner, run)
    forget_settled_turns()
    assert not (Turn.objects.exists() or TurnImage.objects.exists())


@pytest.mark.parametrize("says_goodbye", [True, False])
def test_an_absence_pauses_the_run_costs_nothing_and_buys_no_second_answer(
    run, server, gateway, worker, says_goodbye
):
    relay = connect(server)
    _, models = gateway.claim()
    call = gateway.start(models.assistant, request_of("One"))
    (turn,) = server.poll(Poll(relay=relay)).turns
    for text in ("First thought.", "Second thought."):
        server.answer(AnsweredTurn(id=turn.id, answer=Answer(text=text)))
    assert call.result().text == "First thought."
    call = gateway.start(models.assistant, request_of("One", "Two", images=IMAGES))

    server.leave(Leave(relay=relay)) if says_goodbye else let_time_pass(seconds=31)
    assert (state_of(run), worker.claim()) == ("paused", None)
    with pytest.raises(EndpointError):
        call.result()
    assert models.failure is None
    assert list(Attempt.objects.values_list("state", "fault")) == [("cancelled", "")]

    with FakeEndpoint(["From the new relay."]) as fake, relaying(server, fake):
        # The worker never reported the first call, so only the turn itself has its answer.
        claim, models = gateway.claim()
        assert (claim.job.conversation, claim.job.replay) == (turn.conversation, ())
        assert models.assistant.complete(request_of("One")).text == "First thought."
        second = models.assistant.complete(request_of("One", "Two", images=IMAGES))
    assert (second.text, len(fake.calls)) == ("From the new relay.", 1)


def test_a_broken_connection_neither_loses_an_answer_nor_asks_the_model_twice(
    server, gateway, monkeypatch
):
    def flaky(send):
        failures = [ServerUnreachable("Cut.")] * 2

        def sometimes(message):
            result = send(message)
            if failures:
                raise failures.pop()
            return result

        return sometimes

    monkeypatch.setattr(server, "answer", flaky(server.answer))
    connect(server)
    _, models = gateway.claim()
    call = gateway.start(models.assistant, request_of("One", images=IMAGES))
    monkeypatch.setattr(server, "poll", flaky(server.poll))
    with FakeEndpoint(["Once.", "Twice."]) as fake, relaying(server, fake) as told:
        assert call.result().text == "Once."
    assert len(fake.calls) == 1
    assert told[:2] == ["Reconnecting. Cut.", "Connected again."]


def test_a_model_that_goes_down_pauses_the_run_and_voids_nothing(run, server, gateway):
    with FakeEndpoint(lambda call: Error(401)) as fake, relaying(server, fake) as told:
        _, models = gateway.claim()
        with pytest.raises(EndpointError):
            models.assistant.complete(request_of("One"))
        assert (state_of(run), models.failure) == ("paused", None)
        assert "The model is down" in told[0]

        fake.answers = lambda call: attentive(call) if call.role == "check" else "Back."
        assert gateway.claim()[1].assistant.complete(request_of("One")).text == "Back."


def test_a_failed_call_is_the_endpoints_fault_and_the_server_is_not_told_why(
    run, server, gateway, worker
):
    def answer(call):
        secret = Error(400, f"{fake.url()} refuses {KEY}")
        return attentive(call) if call.role == "check" else secret

    with FakeEndpoint(answer, key=KEY) as fake, relaying(server, fake) as told:
        claim, models = gateway.claim()
        with pytest.raises(EndpointError):
            models.assistant.complete(request_of("One"))
        worker.report(claim, models.failure)
        stored = serialize(
            "json", [*Run.objects.all(), *Attempt.objects.all(), *Turn.objects.all()]
        )

    assert Attempt.objects.get().fault == "endpoint"
    assert fake.url() in told[0]
    assert str(fake.port) + "/" not in stored
    assert KEY not in stored


def test_leaving_an_isaac_episode_counts_as_the_endpoint_going_down(owner, board, live_server):
    Board.objects.update(engine="isaac", frame_cap=32)
    board.refresh_from_db()
    run = submit(owner, board, relay=True, base_url="", api_key="")
    server = RelayServer(Connection(live_server.url, create_api_token(owner, "t"), "", ""), run.pk)
    relay = connect(server)
    assert server.brief().engine == "isaac"
    assert PretendWorker(engine="isaac").claim().job.assistant.is_relayed

    server.leave(Leave(relay=relay))
    assert (Attempt.objects.get().fault, state_of(run)) == ("endpoint", "paused")


def test_a_world_model_is_checked_and_called_through_a_relay(
    owner, live_server, gateway, monkeypatch
):
    monkeypatch.setattr(tasks, "ROOMS", tasks.ROOMS[:1])
    board = load_suite(WORLD_MODEL, tasks.SUITES["world-model"]).boards.get()
    run = submit(owner, board, relay=True, base_url="", api_key="", seed=1)
    server = RelayServer(Connection(live_server.url, create_api_token(owner, "t"), "", ""), run.pk)
    with serving() as url, relaying(server, SimpleNamespace(url=lambda: url, key="")):
        assert Target(url).model_for(server.brief()).check() == ()
        claim, models = gateway.claim()
        with closing(setup_of(claim.job).open()) as episode:
            request = episode.reset().request
        reply = models.assistant.complete(request).text

    query = wire.Query.from_chat(request, "")
    imagined = wire.from_text(reply, board.frame_max_side, len(query.plans))
    assert imagined.shape[1] == len(query.plans[0].actions)
    assert abs(imagined[0, 0].astype(int) - query.pixels).mean() < 4


def test_only_the_owners_newest_relay_is_served(run, server, live_server, admin):
    older, _ = connect(server), connect(server)
    with pytest.raises(InputError, match="Another relay"):
        server.poll(Poll(relay=older))
    server.leave(Leave(relay=older))
    assert state_of(run) == "running"
    for token, refusal in ((create_api_token(admin, "t"), "no such run"), ("wrong", "API token")):
        with pytest.raises(InputError, match=refusal):
            connect(RelayServer(Connection(live_server.url, token, "", ""), run.pk))


@pytest.mark.parametrize("is_from_the_form", [False, True])
def test_the_command_relays_a_run_that_is_ranked_like_any_other(
    is_from_the_form, owner, board, live_server, gateway, worker, tmp_path, monkeypatch
):
    def play():
        for _ in range(4):
            claim, models = gateway.claim()
            worker.finish(claim, models.assistant.complete(request_of("Hi")).text == "Hi back")

    (agent := tmp_path / "echoing.py").write_text(
        "def reply(messages):\n    return f\"{messages[-1]['content']} back\"\n"
    )
    monkeypatch.setenv("EGOBOARD_TOKEN", create_api_token(owner, "t"))
    flags = ["submit", "--relay", "--server", live_server.url, "--board", board.slug, "--public"]
    if is_from_the_form:
        made = submit(owner, board, model="echoing.py:reply", relay=True, base_url="", api_key="")
        flags = [*flags[:4], "--run", str(made.pk)]
    with FakeEndpoint(key=KEY, model="echoing.py:reply") as fake:
        refused = CliRunner().invoke(app, [*flags, "--model", fake.model, "--base-url", fake.url()])
    assert isinstance(refused.exception, CommandFailed)
    assert "needs a key" in str(refused.exception)
    assert Run.objects.get().state == ("paused" if is_from_the_form else "rejected")

    (playing := threading.Thread(target=play)).start()
    done = CliRunner().invoke(app, [*flags, "--agent", f"{agent}:reply"])
    playing.join()
    assert done.exit_code == 0, done.output
    run = wait_for(Run.objects.filter(state="finished").first, "the run")
    assert (run.model, run.source, run.is_trial) == ("echoing.py:reply", "hosted", False)
    assert run.summary.native.overall.pass_rate == 1


def test_the_form_points_to_the_relay_and_then_keeps_no_url_or_key(as_user, owner, board):
    form = {"board": board.slug, "provider": "openai-compatible", "model": "m", "api_key": KEY}
    form |= {"base_url": "http://10.0.0.5:8000/v1", "timeout_s": 60, "concurrency": 1}
    form |= {"memory": "none", "human_provider": "openai"}
    assert "egoboard submit --relay." in as_user(owner).post("/submit/", form).text

    page = as_user(owner).post("/submit/", form | {"relay": "on"}, follow=True).text
    run = Run.objects.get()
    assert (run.base_url, run.key_encrypted) == ("", "")
    assert f"--run {run.pk} --base-url URL" in page
