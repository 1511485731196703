"""The OpenAPI schema is valid, and the API answers as it says."""

import pytest
import schemathesis
from django.core.management import call_command
from django.core.wsgi import get_wsgi_application
from hypothesis import HealthCheck, Phase, given, settings, strategies
from schemathesis.specs.openapi.checks import negative_data_rejection, positive_data_acceptance

from tests.support.pretend_worker import submit
from tests.support.reviews import review
from webapp.accounts.services import create_api_token


def test_the_schema_is_valid_and_describes_every_route(tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yaml")
    assert "/api/v1/boards/{slug}/leaderboard/" in (tmp_path / "schema.yaml").read_text()


@pytest.fixture
def known_ids(admin, board, worker, committed):
    with committed():
        run = submit(admin, board, is_public=True)
        worker.drain()
        for episode in run.episodes.all():
            review(episode)
    return {
        "/runs/": {"id": str(run.pk)},
        "/episodes/": {"id": str(episode.pk)},
        "/tasks/": {"id": episode.task_id},
        "/boards/": {"slug": board.slug},
    }


@pytest.fixture
def schema(transactional_db):
    return schemathesis.openapi.from_wsgi("/api/v1/schema/", get_wsgi_application())


def has_a_valid_path(case):
    parts = case.meta.components.items()
    return all(part.mode.is_positive for location, part in parts if location.value == "path")


def checks_that_do_not_apply(case):
    # A request can fit the schema and still name no board, or hold no TaskPack.
    yield positive_data_acceptance
    # A form sends a list as a field for each item, so a wrong list can arrive as a valid request.
    is_form = case.media_type == "multipart/form-data" and isinstance(case.body, dict)
    if is_form and any(isinstance(value, list) for value in case.body.values()):
        yield negative_data_rejection


@pytest.mark.parametrize("examples", [2, pytest.param(60, marks=pytest.mark.exhaustive)])
def test_generated_requests_get_the_answers_that_the_schema_gives(
    schema, known_ids, admin, examples
):
    headers = {"Authorization": f"Bearer {create_api_token(admin, 'schemathesis')}"}
    for operation in (result.ok() for result in schema.get_all_operations()):
        cases = strategies.one_of(
            operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode
        )

        @given(cases, strategies.booleans())
        @settings(max_examples=examples, suppress_health_check=HealthCheck, phases=[Phase.generate])
        def answers_as_described(case, is_unknown):
            if case.path_parameters and not is_unknown and has_a_valid_path(case):
                case.path_parameters |= next(
                    (ids for part, ids in known_ids.items() if part in case.path), {}
                )
            excluded = list(checks_that_do_not_apply(case))
            case.call_and_validate(headers=headers, excluded_checks=excluded)

        answers_as_described()


@pytest.mark.parametrize("name", ["page", "page_size"])
@pytest.mark.parametrize("value", ["", "0", "last"])
def test_a_page_that_is_no_positive_number_is_refused_by_name(db, client, name, value):
    refused = client.get("/api/v1/boards/", {name: value})
    assert (refused.status_code, list(refused.json())) == (400, [name])


def test_an_empty_filter_is_refused_and_does_not_list_everything(db, client):
    refused = client.get("/api/v1/episodes/?run=")
    assert (refused.status_code, refused.json()) == (400, {"run": ["Must not be empty."]})


@pytest.mark.parametrize("path", ["/api/v1/runs/", "/api/v1/uploads/"])
def test_a_body_of_the_wrong_type_gets_an_answer_that_the_schema_gives(client, admin, path):
    client.force_login(admin)
    described = client.get("/api/v1/schema/?format=json").json()["paths"][path]["post"]["responses"]
    assert client.post(path, "words", content_type="text/plain").status_code == 415
    assert "415" in described


def test_a_name_in_any_script_fits_the_schema(schema, admin):
    case = schema["/api/v1/operations/people/"]["POST"].Case(body={"username": "Zoë", "roles": []})
    headers = {"Authorization": f"Bearer {create_api_token(admin, 'schemathesis')}"}
    assert case.call_and_validate(headers=headers).json()["person"]["username"] == "Zoë"
