"""Games, with a worker that puts turns by hand."""

import re
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from egobench.chat import ChatMessage, ChatRequest
from sim_worker.messages.turns import Question, QuestionState, TurnRequest
from tests.support.pretend_worker import submit
from tests.support.seats import let_time_pass
from webapp.catalog.models import Board, Suite
from webapp.play import games
from webapp.play.models import Game
from webapp.play.people import people_on
from webapp.runs.models import Run
from webapp.runs.services.deletion import delete_run
from webapp.runs.services.sweep import sweep

FRAME = b"\xff\xd8\xff a frame"
OPENING = ChatRequest(
    "Be <b>brief</b>.", (ChatMessage("user", "Wearer: Where's my mug?", (FRAME,)),)
)


@pytest.fixture(autouse=True)
def _no_waits(monkeypatch):
    for name in ("relay.turns.WAIT_S", "play.views.game.WAIT_S", "play.views.game.NEXT_VIEW_S"):
        monkeypatch.setattr(f"webapp.{name}", 0)


@pytest.fixture
def drawn(board):
    Suite.objects.update(generator="smoke")
    return Board.objects.get()


def start(client, board, number=0):
    task = board.suite.tasks.order_by("pk")[number]
    response = client.post("/play/start/", {"board": board.slug, "task": task.pk})
    return Game.objects.filter(pk=response.url.split("/")[2] or None).first()


def ask(claim, request=OPENING, number=0):
    """What the seat has answered so far, if anything."""
    words, images = TurnRequest.of(request)
    question = Question(role="assistant", number=number, request=words, images=images)
    headers = {"Authorization": f"Bearer {claim.job.assistant.api_key.get_secret_value()}"}
    url = f"/{claim.job.assistant.base_url}"
    response = Client().post(url, question.model_dump_json(), "application/json", headers=headers)
    answer = QuestionState.model_validate_json(response.content).answer
    return answer and answer.text


def reply(client, game, **values):
    turn = re.search(r'name="turn" value="(\d+)"', client.get(game.get_absolute_url()).text)[1]
    return client.post(f"{game.get_absolute_url()}move/", {"turn": turn} | values)


@pytest.mark.parametrize(
    ("values", "sent"),
    [
        ({"act": "say", "words": " On the <i>shelf</i>. "}, "$interrupt$On the <i>shelf</i>."),
        ({"act": "say", "words": ""}, "$silent$"),
        ({"act": "silent", "words": "half a thought"}, "$silent$"),
        ({"act": "done"}, "$done$"),
    ],
)
def test_a_player_gets_the_models_request_and_only_their_first_reply_counts(
    as_user, owner, board, worker, values, sent
):
    game = start(client := as_user(owner), board)
    assert ask(claim := worker.claim()) is None
    page = client.get(game.get_absolute_url()).text
    assert "Be &lt;b&gt;brief&lt;/b&gt;." in page
    assert "Where&#x27;s my mug?" in page
    assert client.get(re.search(r'src="(/play/\S+)"', page)[1]).content == FRAME

    reply(client, game, **values)
    reply(client, game, act="say", words="On second thoughts")
    assert ask(claim) == sent
    assert "<i>" not in client.get(game.get_absolute_url()).text


def test_an_idle_game_frees_its_place_and_goes_on_with_the_next_move(as_user, owner, board, worker):
    game = start(client := as_user(owner), board)
    ask(first := worker.claim())
    let_time_pass(minutes=4)
    assert worker.events(first, ()).status_code == 204
    let_time_pass(minutes=2)
    assert (worker.events(first, ()).status_code, worker.claim()) == (409, None)

    reply(client, game, act="say", words="Sorry, I was away.")
    second = worker.claim()
    assert second.job.taskpack == first.job.taskpack
    assert ask(second) == "$interrupt$Sorry, I was away."


@pytest.mark.parametrize(("server_was_off", "state"), [(False, "cancelled"), (True, "paused")])
def test_a_game_is_given_up_after_a_day_of_the_servers_running(
    as_user, owner, board, worker, server_was_off, state
):
    start(as_user(owner), board)
    ask(worker.claim())
    let_time_pass(minutes=6)
    then = timezone.now() - timedelta(hours=25)
    Run.objects.update(paused_at=then, swept_at=then if server_was_off else timezone.now())
    sweep()
    games.tidy_games()
    assert Run.objects.get().state == state


def test_games_and_runs_take_none_of_each_others_places(as_user, owner, outsider, board, worker):
    submit(outsider, board)
    worker.pass_check()
    start(as_user(owner), board)
    assert not worker.claim(kinds=("episode",), games=False).job.is_game
    assert worker.claim(kinds=(), games=True).job.is_game
    assert worker.claim(kinds=(), games=True) is None


def test_a_person_has_one_game_at_a_time_and_so_many_a_day(as_user, owner, board, monkeypatch):
    monkeypatch.setattr(games, "GAMES_A_DAY", 2)
    first = start(client := as_user(owner), board)
    assert start(client, board, 1) == first
    games.give_up(first)
    games.give_up(start(client, board))
    assert start(client, board) is None
    assert "You can start 2 games a day" in client.get("/play/").text


def test_what_is_typed_is_private_until_it_is_published(
    as_user, owner, outsider, reviewer, curator, board, worker
):
    for player in (owner, None):
        game = start(client := as_user(player), board)
        worker.finish(worker.claim())
        pages = (game.get_absolute_url(), game.episode.get_absolute_url())
        assert [client.get(page).status_code for page in pages] == [200, 200]
        for other in map(as_user, (outsider, reviewer, curator, None)):
            assert [other.get(page).status_code for page in pages] == [404, 404]
        assert not game.episode.awaits_review

    run = owner.runs.get()
    as_user(owner).post(f"/runs/{run.pk}/publish/")
    assert Client().get(run.episodes.get().get_absolute_url()).status_code == 200


def test_a_guests_game_is_erased_after_a_week_and_a_closed_install_takes_no_guests(
    board, worker, settings
):
    game = start(guest := Client(), board)
    worker.finish(worker.claim())
    Run.objects.update(ended_at=timezone.now() - timedelta(days=8))
    games.tidy_games()
    assert guest.get(game.get_absolute_url()).status_code == 404
    assert game.episode.attempt is None

    settings.ALLOW_SIGN_UP = False
    assert guest.post("/play/start/").url.startswith("/accounts/login/")


def test_the_people_row_pools_first_tries_on_fresh_draws_and_cannot_be_dodged(
    as_user, owner, outsider, drawn, worker, client
):
    def play(user, number, passed):
        game = start(as_user(user), drawn, number)
        claim = worker.claim()
        games.give_up(game) if passed is None else worker.finish(claim, passed)
        games.tidy_games()
        return game, claim.job.taskpack

    play(None, 0, True)
    assert "data-people" not in client.get(drawn.get_absolute_url()).text

    games.give_up(start(as_user(owner), drawn))  # before it began, so it is no try
    failed, first_draw = play(owner, 0, False)
    delete_run(owner, failed.run)
    _, second_draw = play(owner, 0, True)
    play(owner, 1, True)
    play(outsider, 0, None)

    assert len({first_draw, second_draw, failed.slot.pack_text}) == 3
    people = people_on(drawn, drawn.protocol)
    assert (people.people, people.episodes, people.totals.overall.passed) == (2, 3, 1)
    assert "2 people · 3 episodes, on 2 of the 6 tasks" in client.get(drawn.get_absolute_url()).text
    assert people_on(drawn, drawn.protocol - 1) is None


@pytest.mark.parametrize(
    "change", [{"engine": "isaac"}, {"human_policy": "model"}, {"is_open": False}, {"hidden": True}]
)
def test_no_game_spends_a_key_or_a_card_or_shows_a_hidden_task(as_user, admin, board, change):
    (Suite if "hidden" in change else Board).objects.update(**change)
    assert as_user(admin).post("/play/start/", {"board": board.slug}).status_code == 404
