"""The leaderboard at 10 and at 1,000 runs of 120 episodes, and re-ranking 200 models.

    python benchmarks/leaderboard.py

Scores are drawn at random: this measures the server, on a throw-away database.
"""

import random
import statistics
import tempfile
import time
from pathlib import Path

from egoboard.cli.server import open_server

REQUESTS = 60


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        open_server(Path(folder), create=True)
        from django.db import connection
        from django.test import Client
        from django.test.utils import CaptureQueriesContext

        from webapp.catalog.models import Suite
        from webapp.catalog.services.boards import open_board
        from webapp.first_start import load_drawn_suites
        from webapp.leaderboard.ranking import rank_board

        load_drawn_suites()
        boards = {}
        for runs in (10, 200, 1000):
            boards[runs] = board = open_board(None, Suite.objects.get())
            add_runs(board, runs)
            started = time.process_time()
            rank_board(board)
            print(
                f"Ranking {runs:,} runs, both scores: {time.process_time() - started:.1f} s of CPU"
            )

        client = Client(headers={"Host": "localhost"})
        times = {10: [], 1000: []}
        for _ in range(REQUESTS):
            for runs, samples in times.items():
                started = time.process_time()
                with CaptureQueriesContext(connection) as queries:
                    assert client.get(boards[runs].get_absolute_url()).status_code == 200
                samples.append((time.process_time() - started, len(queries)))
        medians = {
            runs: statistics.median(t for t, _ in samples) for runs, samples in times.items()
        }
        for runs, median in medians.items():
            print(f"Page at {runs:,} runs: {median * 1000:.1f} ms, {times[runs][-1][1]} queries")
        print(f"Ratio: {medians[1000] / medians[10]:.2f}")


def add_runs(board, count: int) -> None:
    from django.db import transaction

    from webapp.catalog.selectors import suite_tasks
    from webapp.runs.models import Attempt, Episode, Job, Run, Score
    from webapp.runs.services.progress import refresh_run

    draw, tasks = random.Random(count), list(suite_tasks(board.suite))
    for number in range(count):
        with transaction.atomic():
            skill = draw.uniform(0.1, 0.6)
            run = Run.objects.create(board=board, name=f"model-{number}", seed=0, frame_cap=32)
            jobs = Job.objects.bulk_create(Job(run=run, state="finished") for _ in tasks)
            attempts = Attempt.objects.bulk_create(
                Attempt(job=job, number=1, state="finished") for job in jobs
            )
            episodes = Episode.objects.bulk_create(
                Episode(run=run, task=task, job=attempt.job, attempt=attempt, review_basis="single")
                for task, attempt in zip(tasks, attempts, strict=True)
            )
            Score.objects.bulk_create(
                Score(episode=episode, scorer=scorer, metric=metric, value=value)
                for episode in episodes
                for metric, value in scores(draw, skill).items()
                for scorer in ("native", "rubric")
            )
            refresh_run(run)
            Run.objects.filter(pk=run.pk).update(is_public=True)


def scores(draw: random.Random, skill: float) -> dict[str, object]:
    passed = draw.random() < skill
    completion = 1.0 if passed else draw.choice([0, 0.25, 1 / 3, 0.5, 0.75])
    return {"pass": passed, "completion": completion}


if __name__ == "__main__":
    main()
