import pytest

from tests.support.pretend_worker import submit
from tests.support.rankings import ranked
from webapp.runs.models import Run


@pytest.mark.parametrize(
    ("name", "model", "expected"),
    [
        ("", "model-b", "model-b"),
        ("Model A (8B)", "model-b", "model-b"),
        ("Model A (8B)", "model-a", "Model A (8B)"),
    ],
)
def test_submitting_again_keeps_the_name_only_with_its_model(
    owner, board, as_user, name, model, expected
):
    client, path = as_user(owner), f"/submit/?like={submit(owner, board, name=name).pk}"
    page = client.get(path)
    assert f'action="{path}"' in page.text
    shown = {field.name: field.value() for field in page.context["form"] if field.value()}
    client.post(path, shown | {"model": model, "human_provider": "openai"})
    assert (Run.objects.count(), Run.objects.first().name) == (2, expected)


def test_a_new_name_reaches_the_board_and_leaves_earlier_snapshots(
    owner, board, worker, as_user, committed
):
    client = as_user(owner)
    with committed():
        run = submit(owner, board, is_public=True)
        worker.drain()
    with committed():
        client.post(f"/runs/{run.pk}/rename/", {"name": " Better "})
    names = [ranked(snapshot)[0].name for snapshot in board.snapshots.all()]
    assert names == ["Better", "model-a"]
    assert "needs a name" in client.post(f"/runs/{run.pk}/rename/", {"name": " "}, follow=True).text
    renamed = client.post(f"/api/v1/runs/{run.pk}/rename/", {"name": "Best"}, "application/json")
    assert renamed.json()["name"] == "Best"
