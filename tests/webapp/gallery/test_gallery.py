import io
import time
from concurrent.futures import ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from unittest.mock import Mock

from django.core.files.storage import default_storage
from PIL import Image, ImageStat

from taskpacks import sha256_of
from webapp.gallery import tasks


def names(client, **query):
    return [task.name for task in client.get("/tasks/", query).context["page"]]


def test_the_gallery_filters_by_category_words_and_suite(board, client):
    finding = board.suite.tasks.get(category="Finding")
    assert (
        names(client, category="Finding") == names(client, q=finding.name.lower()) == [finding.name]
    )
    assert len(names(client, suite=board.suite_id)) == 6
    assert names(client, suite=board.suite_id + 1) == []


def test_the_cards_of_one_scenario_are_told_apart_by_level(board, client):
    assert client.get("/tasks/", {"category": "Finding"}).text.count(">level 1<") == 1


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


def test_a_thumbnail_that_never_comes_is_given_up_for_an_hour(board, client, monkeypatch):
    batches, start = [], time.time()
    monkeypatch.setattr(tasks.draw_thumbnails, "delay", batches.append)

    def look(after_s):
        monkeypatch.setattr(time, "time", lambda: start + after_s)
        page = client.get("/tasks/").text
        return page.count("Being drawn"), page.count("No picture"), "hx-get" in page, len(batches)

    assert look(0) == look(60) == (6, 0, True, 1)
    assert look(200) == look(3000) == (0, 6, False, 1)
    assert look(4000) == (6, 0, True, 2)


def test_a_crash_or_an_error_costs_only_that_thumbnail(board, monkeypatch):
    class Child(ThreadPoolExecutor):
        def __init__(self, *_):
            super().__init__(1)
            children.append(self)

    children, rows = [], board.suite.tasks.order_by("pk")
    drawings = [BrokenProcessPool(), ValueError("no such mesh"), *[b"jpeg"] * 4]
    monkeypatch.setattr(tasks, "ProcessPoolExecutor", Child)
    monkeypatch.setattr("webapp.gallery.drawing.draw_thumbnail", Mock(side_effect=drawings))
    tasks.draw_thumbnails([task.pk for task in rows])
    assert [bool(task.thumbnail) for task in rows.all()] == [False] * 2 + [True] * 4
    assert len(children) == 2
