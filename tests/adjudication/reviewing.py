"""A reviewer who works through the API, and episodes for them to judge."""

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.test import Client

from sim_worker import messages as m
from tests.support.played import EVENTS, FILES, result
from tests.support.pretend_worker import submit
from webapp.catalog.selectors import playable_tasks
from webapp.runs.models import Attempt
from webapp.runs.services.progress import refresh_run
from webapp.runs.services.records import count_attempt, store_events

ASSIGNMENTS = "/api/v1/reviews/assignments/"


class Desk:
    def __init__(self, user):
        self.user = user
        self.client = Client()
        self.client.force_login(user)

    def post(self, path, **body):
        return self.client.post(ASSIGNMENTS + path, body, "application/json")

    def claim(self, **options):
        response = self.post("", **options)
        assert response.status_code in (200, 204), response.content
        return Work(self, response.json()) if response.content else None

    def review(self, *answers):
        """Take the next episode and submit it. The last answer goes for all the rest."""
        return self.claim().finish(*answers)


class Work:
    def __init__(self, desk, data):
        self.desk, self.data, self.case = desk, data, data["case"]
        self.assignment = data["sheet"]["assignment"]
        self.id, self.stage, self.task = (self.assignment[key] for key in ("id", "stage", "task"))
        self.keys = [criterion["key"] for criterion in self.case["criteria"]]
        self.revisions = {each["criterion"]: each["revision"] for each in data["sheet"]["verdicts"]}

    def post(self, route, **body):
        return self.desk.post(f"{self.id}/{route}/", **body)

    def reread(self):
        return Work(self.desk, self.desk.client.get(f"{ASSIGNMENTS}{self.id}/").json())

    def answer(self, key, answer, **fields):
        if isinstance(answer, float):
            answer, fields["credit"] = "partial", answer
        revision = self.revisions.get(key, 0) + 1
        response = self.post("verdicts", criterion=key, revision=revision, answer=answer, **fields)
        if response.status_code == 200:
            self.revisions[key] = revision
        return response

    def fill(self, *answers):
        for index, key in enumerate(self.keys):
            response = self.answer(key, answers[min(index, len(answers) - 1)])
            assert response.status_code == 200, response.content

    def finish(self, *answers):
        self.fill(*answers)
        response = self.post("submit", revisions=self.revisions)
        assert response.status_code == 200, response.content
        return response.json()["outcome"]


def review_all(user, answer="yes"):
    """Give one answer to all that this user can take, second looks included."""
    desk = Desk(user)
    while work := desk.claim():
        work.finish(answer)


def play(owner, board, *, tasks=1, passed=True, checks=True, run=None, **episode):
    """A finished run of the board's first tasks. Without `checks`, criteria read as prose."""
    events, files = episode.pop("events", EVENTS), episode.pop("files", FILES)
    names = [task.name for task in playable_tasks(board)[:tasks]]
    created = submit(owner, board, tasks=names, review_trial=True, **run or {})
    for each in created.episodes.select_related("task"):
        rows = each.task.rubric.criteria if checks else ()
        points = sorted({point for row in rows if row.check for point in row.check.points})
        goals = [m.GoalResult(kind="point", id=id, text="planted goal", ok=passed) for id in points]
        attempt = Attempt.objects.create(job_id=each.job_id, number=1)
        store_events(attempt, events)
        for name, content in files.items():
            default_storage.save(attempt.object_name(name), ContentFile(content))
        count_attempt(each, attempt, result(passed, goals=goals, **episode))
    refresh_run(created)
    return created
