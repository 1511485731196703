"""A board with many finished runs of `home`, for the pages' benchmark.

Scores and verdicts are drawn at random. Two of twenty reviewers have read each episode of nine runs
in ten, and the server's own code has tallied them. A few runs are made so, and the rest are copies.
"""

import random

DISTINCT_RUNS, REVIEWERS, GOLD_EPISODES = 20, 20, 100


def fill_board(runs: int):
    from django.db import transaction

    from adjudication.models import Review
    from egobench.assistant.scenarios import HOME
    from webapp.accounts.models import User
    from webapp.first_start import load_generated

    board = load_generated(HOME).boards.get()
    admin = User.objects.create_user("admin", is_admin=True)
    people = [User.objects.create_user(f"reviewer-{number}") for number in range(REVIEWERS)]
    draw, tasks = random.Random(0), board.suite.tasks.in_bulk()
    with transaction.atomic():
        for number in range(DISTINCT_RUNS):
            is_reviewed = number % 10 > 0
            run = add_run(board, f"model-{number}", draw, is_reviewed=is_reviewed)
            if is_reviewed:
                add_reviews(run, tasks, people, draw)
        copy_runs(runs // DISTINCT_RUNS - 1)
    gold = Review.objects.values("pk")[:GOLD_EPISODES]
    Review.objects.filter(pk__in=gold).update(gold_by=admin)
    return board


def add_run(board, name: str, draw: random.Random, *, is_reviewed: bool = True):
    from django.utils import timezone

    from webapp.catalog.selectors import suite_tasks
    from webapp.runs.models import Attempt, Episode, Job, Run, Score
    from webapp.runs.services.progress import recount

    tasks, skill, now = list(suite_tasks(board.suite)), draw.uniform(0.1, 0.6), timezone.now()
    run = Run.objects.create(board=board, name=name, seed=0, frame_cap=32, is_public=True)
    jobs = Job.objects.bulk_create(Job(run=run, engine="builtin", state="finished") for _ in tasks)
    attempts = Attempt.objects.bulk_create(
        Attempt(job=job, number=1, state="finished", ended_at=now) for job in jobs
    )
    fields = {"review_basis": "double"} if is_reviewed else {"awaits_review": True}
    fields |= {"run": run, "finished_at": now, "calls": 10, "input_tokens": 60_000}
    episodes = Episode.objects.bulk_create(
        Episode(task=task, job=attempt.job, attempt=attempt, **fields)
        for task, attempt in zip(tasks, attempts, strict=True)
    )
    Score.objects.bulk_create(
        Score(episode=episode, scorer=scorer, metric=metric, value=value)
        for episode in episodes
        for metric, value in scores(draw, skill).items()
        for scorer in (("native", "rubric") if is_reviewed else ("native",))
    )
    run.state, run.ended_at = Run.State.FINISHED, now
    recount(run)
    run.save()
    return run


def scores(draw: random.Random, skill: float) -> dict[str, object]:
    passed = draw.random() < skill
    completion = 1.0 if passed else draw.choice([0, 0.25, 1 / 3, 0.5, 0.75])
    return {"pass": passed, "completion": completion}


def copy_runs(times: int) -> None:
    """In SQLite's own SQL, as the ORM would take minutes. A copy's number goes into its ids."""
    from django.db import connection

    from adjudication.models import DisputeTally, ReadingTally, Review, ReviewTally
    from webapp.runs.models import Attempt, Episode, Job, Run, Score

    models = (Run, Job, Attempt, Episode, Score, Review, ReviewTally, DisputeTally, ReadingTally)

    def copied(field) -> str:
        column, key = f'"{field.column}"', field.target_field if field.is_relation else field
        if not (key.primary_key and key.model in models):
            return column
        if key.get_internal_type() == "UUIDField":
            return f"substr({column}, 1, 20) || printf('%012x', n)"
        return f"{column} + n * 1000000"

    for model in models:
        table, fields = model._meta.db_table, model._meta.concrete_fields
        columns = ", ".join(f'"{field.column}"' for field in fields)
        connection.connection.execute(
            f"WITH RECURSIVE copy(n) AS (SELECT 1 UNION SELECT n + 1 FROM copy LIMIT {times}) "
            f"INSERT INTO {table} ({columns}) "
            f"SELECT {', '.join(map(copied, fields))} "
            f"FROM copy CROSS JOIN {table}"
        )


def add_reviews(run, tasks, people, draw: random.Random) -> None:
    from adjudication.machine import MachineReading
    from adjudication.models import DisputeTally, ReadingTally, Review, ReviewTally
    from adjudication.services.tallies import compare

    reviews = Review.objects.bulk_create(
        Review(episode=episode, attempt_id=episode.attempt_id, is_tallied=True)
        for episode in run.episodes.all()
    )
    compared, disputes, readings = [], [], []
    for review in reviews:
        review.episode.task = task = tasks[review.episode.task_id]
        criteria, passed = task.rubric.criteria, review.episode.rubric_pass
        truth = {each.key: passed or draw.random() < 0.5 for each in criteria}
        checks = {each.key: truth[each.key] for each in criteria if each.check}
        machine = MachineReading(checks, frozenset(truth.keys() - checks), all(truth.values()))
        tally, disputed = compare(review, [read(criteria, truth, draw) for _ in "ab"], machine)
        compared.append(tally)
        disputes += disputed
        for reviewer in draw.sample(people, 2):
            place = {"review": review, "board": run.board, "reviewer": reviewer}
            readings.append(ReadingTally(seconds=round(draw.lognormvariate(3.7, 0.6)), **place))
            if draw.random() < 0.1:
                readings.append(
                    ReadingTally(gold_right=3, gold_answered=draw.randint(3, 4), **place)
                )
    for model, rows in (
        (ReviewTally, compared),
        (DisputeTally, disputes),
        (ReadingTally, readings),
    ):
        model.objects.bulk_create(rows)


def read(criteria, truth, draw: random.Random):
    """A reviewer who is wrong one time in twenty, and gives a tenth of graded criteria a part."""
    from adjudication.consensus import Reading

    values = {key: held != (draw.random() < 0.05) for key, held in truth.items()}
    parts = [each.key for each in criteria if each.graded and draw.random() < 0.1]
    return Reading(frozenset(truth), values | {key: draw.randint(1, 9) / 10 for key in parts})
