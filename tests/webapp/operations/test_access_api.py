from django.test import Client

from tests.support.pretend_worker import submit
from webapp.catalog.models import Board
from webapp.core.secrets import decrypt
from webapp.runs.services.workers import authenticate_worker

JSON = "application/json"


def test_a_token_is_made_used_and_revoked(owner, as_user):
    secret = as_user(owner).post("/api/v1/tokens/", {"name": "lab"}, JSON).json()["token"]
    client = Client(headers={"Authorization": f"Bearer {secret}"})
    listed = client.get("/api/v1/tokens/")
    (token,) = listed.json()["results"]
    assert (token["name"], secret in listed.text) == ("lab", False)
    assert client.delete(f"/api/v1/tokens/{token['id']}/").status_code == 204
    assert client.get("/api/v1/tokens/").status_code == 401


def test_an_admin_sets_roles_and_the_log_says_so(admin, owner, as_user):
    client = as_user(admin)
    (person,) = client.get("/api/v1/operations/people/?username=Owner").json()["results"]
    assert person["roles"] == ["submitter"]
    client.post(f"/api/v1/operations/people/{person['id']}/roles/", {"roles": ["curator"]}, JSON)
    owner.refresh_from_db()
    assert owner.roles == ["curator"]
    entry = client.get("/api/v1/operations/log/").json()["results"][0]
    assert (entry["actor"], entry["subject_name"], entry["detail"]) == ("admin", "owner", "curator")


def test_an_admin_issues_and_revokes_a_worker_token(admin, as_user, board):
    client, path = as_user(admin), "/api/v1/operations/worker-tokens/"
    secret = client.post(path, {"name": "gpu-box", "boards": ["smoke"]}, JSON).json()["token"]
    assert list(authenticate_worker(secret).boards.all()) == [board]
    (token,) = client.get(path).json()["results"]
    assert (token["boards"], token["all_boards"]) == (["smoke"], False)
    client.delete(f"{path}{token['id']}/")
    assert authenticate_worker(secret) is None


def test_an_admin_sets_a_review_priority_that_only_admins_see(admin, owner, board, as_user):
    client, path = as_user(admin), f"/api/v1/runs/{submit(owner, board).pk}/"
    assert client.post(f"{path}prioritise/", {"priority": -7}, JSON).json()["review_priority"] == -7
    assert client.post(f"{path}prioritise/", {"priority": 101}, JSON).status_code == 400
    assert as_user(owner).get(path).json()["review_priority"] is None


def test_an_admin_stores_a_humans_key_and_never_gets_it_back(admin, board, as_user):
    client, path = as_user(admin), "/api/v1/curation/boards/smoke/human-key/"
    assert client.post(path, {"key": "sk-1"}, JSON).status_code == 409
    Board.objects.update(human_policy="model", human_provider="openai", human_model="wearer")
    assert client.post(path, {"key": "sk 1"}, JSON).status_code == 400
    for body in ({"key": "sk-1", "submitter_pays": True}, {}):
        assert client.post(path, body, JSON).json() == {"submitter_pays": True, "has_key": True}
    assert decrypt(Board.objects.get().human_key_encrypted) == "sk-1"
