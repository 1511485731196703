import io

from django.core.files.storage import default_storage
from PIL import Image, ImageStat

from taskpacks import sha256_of


def names(client, **query):
    return [task.name for task in client.get("/tasks/", query).context["page"]]


def test_the_gallery_filters_by_category_words_and_suite(board, client):
    finding = board.suite.tasks.get(category="Finding")
    assert (
        names(client, category="Finding") == names(client, q=finding.name.lower()) == [finding.name]
    )
    assert len(names(client, suite=board.suite_id)) == 6
    assert names(client, suite=board.suite_id + 1) == []


def test_a_downloaded_pack_has_its_pinned_hash(board, client):
    task = board.suite.tasks.first()
    assert sha256_of(client.get(f"/tasks/{task.pk}/taskpack.json").content) == task.pack_sha256


def test_the_thumbnails_of_a_page_are_drawn_when_it_is_first_seen(board, client, committed):
    client.get("/tasks/", {"category": "Guidance"})
    task = board.suite.tasks.exclude(thumbnail="").get()
    with default_storage.open(task.thumbnail) as file:
        picture = Image.open(io.BytesIO(file.read()))
    assert (task.category, picture.size) == ("Guidance", (512, 405))
    assert min(ImageStat.Stat(picture).stddev) > 10
