"""Every URL, API route and socket, as every kind of caller. A route not listed here fails."""

import re
from urllib.parse import urlencode

import pytest
from django.db import transaction
from django.http import QueryDict
from django.test import Client
from django.urls import get_resolver, reverse

from adjudication.models import Assignment, Flag
from sim_worker.messages import LEASE_HEADER
from tests.adjudication.reviewing import Desk
from tests.support.pretend_worker import submit
from tests.support.reviews import review
from tests.support.sockets import Socket
from webapp.accounts.services import create_api_token
from webapp.catalog.models import Suite
from webapp.core.secrets import fingerprint
from webapp.live.routing import routes as socket_routes
from webapp.play.models import Game
from webapp.relay.models import TurnImage
from webapp.runs.models import PendingVideo, Run, Worker, WorkerToken
from webapp.runs.services.baselines import start_baselines
from webapp.transfers.models import Upload

ADMIN = {"admin"}
OWNER = {"owner", "admin"}
REVIEWERS = {"reviewer", "admin"}
CURATORS = {"curator", "admin"}
SIGNED_IN = {"outsider", "owner", "reviewer", "curator", "admin"}
ANYONE = SIGNED_IN | {"visitor", "worker"}
# The API refuses a token that it doesn't know, and a worker's is one.
ANY_CLIENT = ANYONE - {"worker"}
NOBODY = set()

# Who gets in, given a private run of `owner`'s and an assignment of `reviewer`'s.
ACCESS = [
    (
        ANYONE,
        "GET",
        "health readiness leaderboard:{home,paper,method,board,history,snapshot,download}",
    ),
    (ANYONE, "GET", "leaderboard:compare live:wall runs:runs gallery:{tasks,task,taskpack}"),
    # The token in the URL is the permission, and these are wrong ones.
    (NOBODY, "GET", "object runs:{shared,artifact} accounts:sign-in-link"),
    (SIGNED_IN, "GET", "accounts:account runs:submit transfers:upload"),
    (SIGNED_IN, "POST", "runs:preview api:run-{list,estimate}"),
    ({"owner"}, "POST", "accounts:revoke-token"),
    (
        OWNER,
        "GET",
        "runs:{run,episode,turn,captions} leaderboard:side-by-side transfers:{export,progress}",
    ),
    (OWNER, "GET", "runs:filming"),
    (OWNER, "POST", "runs:{act,delete}"),
    (OWNER, "DELETE", "api:run-detail"),
    (SIGNED_IN, "GET", "api:{upload,token}-list"),
    (SIGNED_IN, "POST", "api:{upload,token}-list"),
    ({"owner"}, "DELETE", "api:token-detail"),
    (OWNER, "GET", "api:upload-detail api:evidence"),
    (ADMIN, "GET", "api:{person,worker-token,log}-list"),
    (ADMIN, "POST", "api:person-{list,roles,deactivate,reactivate} api:worker-token-list"),
    (ADMIN, "POST", "api:person-sign-in-link"),
    (ADMIN, "POST", "api:run-prioritise api:curated-board-{human-key,admissions}"),
    (ADMIN, "DELETE", "api:worker-token-detail"),
    (ANY_CLIENT, "GET", "api-docs api-schema api:{board,run,episode,task}-list review-list"),
    (
        ANY_CLIENT,
        "GET",
        "api:{board,task}-detail api:board-{leaderboard,snapshots,unranked} api:paper",
    ),
    (OWNER, "GET", "api:{run,episode}-detail api:episode-steps review-detail"),
    (OWNER, "GET", "api:run-{outlook,profile} api:comparison"),
    (OWNER, "GET", "api:{run,episode}-diagnosis"),
    (OWNER, "POST", "api:run-{cancel,resume,retry,publish,withdraw,review}"),
    (OWNER, "POST", "api:run-{rename,declare,share,unshare,link,unlink} review-appeals"),
    (CURATORS, "GET", "curation:{tasks,task,upload,edit,boards,board,new-board}"),
    (CURATORS, "POST", "curation:{act,baselines,listing} api:curated-board-{list,baselines}"),
    (CURATORS, "GET", "api:curated-task-{list,detail,diff,problems} api:suite-list"),
    (CURATORS, "POST", "api:curated-task-{list,state,replay} api:suite-list"),
    (CURATORS, "PATCH", "api:curated-board-detail"),
    (ADMIN, "GET", "curation:release operations:{workers,failures,people,log}"),
    (ADMIN, "POST", "curation:{human-key,admissions} operations:{revoke-token,roles}"),
    (ADMIN, "POST", "operations:{people,deactivate,reactivate,sign-in-link}"),
    (ADMIN, "GET", "api:{worker,queue,attempt}-list review:flags metrics"),
    (REVIEWERS, "GET", "review:{queue,next} assignment-{list,progress}"),
    (REVIEWERS | CURATORS, "GET", "review:agreement"),
    (REVIEWERS, "POST", "assignment-list"),
    ({"reviewer"}, "GET", "review:assignment assignment-{detail,video,frame,oracle-video}"),
    ({"reviewer"}, "POST", "assignment-{first-error,flag,hold,skip,submit,verdicts}"),
    (OWNER, "GET", "review:episode"),
    (ADMIN, "POST", "review:{gold,resolve-flag}"),
    ({"worker"}, "POST", "worker:{claim,events,next_task,uploads,outcome}"),
    ({"worker"}, "POST", "worker:film_{progress,uploads,outcome}"),
    ({"worker"}, "PUT", "worker:frame"),
    # These take an attempt's key or the owner's API token: see tests/webapp/relay.
    (NOBODY, "POST", "relay:{ask,poll,images,answer,leave}"),
    (NOBODY, "GET", "relay:brief"),
    (ANYONE, "GET", "front play:choose"),
    (ANYONE, "POST", "play:start"),
    (SIGNED_IN, "GET", "play:wear"),
    ({"owner"}, "GET", "play:{game,image}"),
    ({"owner"}, "POST", "play:{move,give-up}"),
]


def expand(names):
    for name in names.split():
        if braces := re.search(r"\{(.*?)\}", name):
            options = (name.replace(braces[0], option, 1) for option in braces[1].split(","))
            yield from expand(" ".join(options))
        else:
            yield name


def our_routes(resolver=None, namespace="", parameters=()):
    """Each route's parameters, by its name. django-allauth's routes are its own to test."""
    routes = {}
    for pattern in (resolver or get_resolver()).url_patterns:
        own = (*parameters, *pattern.pattern.regex.groupindex)
        if not hasattr(pattern, "url_patterns"):
            routes[f"{namespace}{pattern.name}"] = own
        elif str(pattern.pattern) != "accounts/":
            prefix = f"{namespace}{pattern.namespace}:" if pattern.namespace else namespace
            routes |= our_routes(pattern, prefix, own)
    return routes


def test_every_route_is_listed():
    assert set(our_routes()) == {name for _, _, names in ACCESS for name in expand(names)}
    assert [str(route.pattern) for route in socket_routes] == ["ws/episodes/<uuid:episode_id>/", ""]


@pytest.fixture
def callers(request, worker, as_user):
    people = {name: as_user(request.getfixturevalue(name)) for name in SIGNED_IN}
    return people | {"visitor": Client(), "worker": worker.client}


@pytest.fixture
def scene(owner, reviewer, board, worker, committed):
    """Something real for every parameter of a route to name."""
    with committed():
        run = submit(owner, board)
        worker.drain()
        start_baselines(None, board)
        worker.drain()
    review(episode := run.episodes.first())
    Run.objects.filter(owner=None).update(review_priority=-1)
    assignment = Assignment.objects.get(pk=Desk(reviewer).claim().id)
    submit(owner, board)
    claim = worker.claim()
    worker.client.defaults[f"HTTP_{LEASE_HEADER.upper().replace('-', '_')}"] = claim.lease
    filmed = PendingVideo.objects.create(
        attempt=run.episodes.last().attempt,
        worker=Worker.objects.get(),
        lease_fingerprint=fingerprint(claim.lease),
    )
    create_api_token(owner, "laptop")
    trial = submit(owner, board, tasks=[episode.task.name])
    game = Game.objects.create(run=trial, seat="assistant", slot=episode.task)
    TurnImage.objects.create(job=game.episode.job, digest="seen", number=0, data=b"")
    values = {
        "game_id": game.pk,
        "digest": "seen",
        "slug": board.slug,
        "snapshot_id": board.snapshots.first().pk,
        "file": "ranking.csv",
        "task_id": episode.task_id,
        "run_id": run.pk,
        "action": "publish",
        "episode_id": episode.pk,
        "step": 1,
        "number": 0,
        "film_id": filmed.pk,
        "attempt_id": claim.attempt,
        "assignment_id": assignment.pk,
        "flag_id": Flag.objects.create(review=assignment.review, author=reviewer, reason="x").pk,
        "upload_id": Upload.objects.create(owner=owner, file_name="run.zip").pk,
        "user_id": owner.pk,
        "token": "wrong",
        "filename": "video.mp4",
    }
    by_route = {
        "run": run.pk,
        "episode": episode.pk,
        "review": episode.pk,
        "task": episode.task_id,
        "assignment": assignment.pk,
        "accounts": owner.api_tokens.get().pk,
        "operations": WorkerToken.objects.get().pk,
        "worker": WorkerToken.objects.get().pk,
        "token": owner.api_tokens.get().pk,
        "upload": values["upload_id"],
        "person": owner.pk,
    }

    def url_of(name, parameters):
        own = next((by_route[word] for word in re.split("[:-]", name) if word in by_route), None)
        arguments = {parameter: values.get(parameter, own) for parameter in parameters}
        return reverse(
            name,
            kwargs=arguments,
            query=QueryDict(
                urlencode(
                    {"episode": episode.pk, "against": episode.task_id, "run": [run.pk] * 2},
                    doseq=True,
                )
            ),
        )

    return url_of


def gets_in(client, method, url):
    with transaction.atomic():
        response = client.generic(method, url, "{}", "application/json")
        transaction.set_rollback(True)
    assert response.status_code < 500
    assert response.status_code != 405, url
    sent_to_sign_in = response.get("Location", "").startswith(reverse("account_login"))
    return not sent_to_sign_in and response.status_code not in (401, 403, 404, 410)


def test_each_route_admits_only_those_that_it_is_for(scene, callers):
    routes, wrong = our_routes(), {}
    for allowed, method, names in ACCESS:
        for name in expand(names):
            url = scene(name, routes[name])
            admitted = {who for who, client in callers.items() if gets_in(client, method, url)}
            if admitted != allowed:
                wrong[f"{method} {name}"] = admitted ^ allowed
    assert wrong == {}


def test_an_id_too_large_for_the_database_is_not_found(scene, callers):
    routes, huge = our_routes(), "9" * 30
    for allowed, method, names in ACCESS:
        client = callers[min(allowed, default="admin")]
        for name in expand(names):
            path, _, own = scene(name, routes[name]).partition("?")
            if (unknown := re.sub(r"/\d+(?=/|$)", f"/{huge}", path)) != path:
                assert not gets_in(client, method, f"{unknown}?{own}"), name


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(
    ("public", "hidden", "allowed"),
    [(False, False, OWNER), (True, False, ANYONE), (True, True, CURATORS)],
)
def test_a_socket_admits_those_who_may_see_its_episode(
    owner, board, callers, public, hidden, allowed
):
    Suite.objects.update(hidden=hidden)
    path = f"/ws/episodes/{submit(owner, board, is_public=public).episodes.first().pk}/"
    assert {who for who in callers if Socket.accepts(path, client=callers[who])} == allowed
    assert not Socket.accepts("/ws/other/", client=callers["admin"])
