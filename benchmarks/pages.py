"""Each page of a server with 1,000 runs of `home`, beside the limit, and what its history costs.

    python -m benchmarks.pages [--runs 1000] [--keep DIR] [WORD...]

Times are CPU time, the median of three, through Django's test client on SQLite. `--keep` builds the
database once in DIR, and words choose pages by name.
"""

import argparse
import random
import statistics
import tempfile
import time
from pathlib import Path

from benchmarks.many_runs import add_run, fill_board
from egoboard.cli.server import open_server

REQUESTS = 3
LIMIT_MS = 500


def measure_ranking(board) -> None:
    from webapp.leaderboard.tasks import refresh_board

    refresh_board(board)
    add_run(board, "one more", random.Random(1))
    before, started = history_bytes(), time.process_time()
    refresh_board(board)
    seconds, added = time.process_time() - started, history_bytes() - before
    print(f"Ranking one more run, by both scores: {seconds:.1f} s, in the background")
    print(f"Its snapshot adds {added / 1000:.1f} kB to {before / 1000:,.0f} kB")


def history_bytes() -> int:
    from webapp.leaderboard.models import Entry, Snapshot

    rows = [*Entry.objects.values_list(), *Snapshot.objects.values_list()]
    return sum(len(cell if isinstance(cell, bytes) else str(cell)) for row in rows for cell in row)


def visitors_pages(board) -> dict[str, str]:
    address, snapshot = board.get_absolute_url(), board.snapshots.first().get_absolute_url()
    first, second = board.runs.filter(blind_categories=[])[:2]
    return {
        "Front page": "/",
        "Board": address,
        "Board, filtered and sorted": f"{address}?q=model&sort=Finding",
        "Snapshots": f"{address}snapshots/",
        "Runs": "/runs/",
        "A run": first.get_absolute_url(),
        "An episode": first.episodes.first().get_absolute_url(),
        "Compare": f"/compare/?run={first.pk}&run={second.pk}",
        "Tasks": "/tasks/",
        "A task": board.suite.tasks.first().get_absolute_url(),
        "Live": "/live/",
        "API: ranking": f"/api/v1/boards/{board.slug}/leaderboard/",
        "API: runs": "/api/v1/runs/",
        "API: episodes": "/api/v1/episodes/",
        "API: reviews": "/api/v1/reviews/",
        **{file: snapshot + file for file in ("ranking.csv", "ranking.tex", "episodes.csv")},
    }


def admins_pages(board) -> dict[str, str]:
    from django.urls import reverse

    return {
        "Submit": f"/submit/?board={board.slug}",
        "Review queue": "/review/",
        "Agreement": "/review/agreement/",
        "Agreement, one board": f"/review/agreement/?board={board.slug}",
        "Curate": reverse("curation:tasks"),
        "Workers": reverse("operations:workers"),
        "Failures": reverse("operations:failures"),
        "Metrics": "/metrics",
    }


def measure_pages(board, words: list[str]) -> None:
    from django.db import connection, reset_queries
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    from webapp.accounts.models import User

    visitor, admin = (Client(headers={"Host": "localhost"}) for _ in range(2))
    admin.force_login(User.objects.get(username="admin"))
    print(f"{'Page':28}{'Whole':>10}{'Queries':>9}   (limit {LIMIT_MS} ms)")
    for client, pages in ((visitor, visitors_pages(board)), (admin, admins_pages(board))):
        for name, path in pages.items():
            if words and not any(word in name for word in words):
                continue
            samples = []
            for _ in range(REQUESTS):
                reset_queries()
                with CaptureQueriesContext(connection) as queries:
                    started = time.process_time()
                    response = client.get(path)
                    assert response.status_code == 200 and response.getvalue(), path
                    samples.append(1000 * (time.process_time() - started))
            took = statistics.median(samples)
            print(
                f"{name:28}{took:7.0f} ms{len(queries):9}", "  OVER" * (took > LIMIT_MS), flush=True
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--keep", type=Path, metavar="DIR")
    parser.add_argument("words", nargs="*")
    flags = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        open_server(flags.keep or Path(folder), create=True)
        from webapp.catalog.models import Board

        board = Board.objects.filter(slug="home").first() or fill_board(flags.runs)
        if not board.snapshots.exists():
            measure_ranking(board)
        measure_pages(board, flags.words)


if __name__ == "__main__":
    main()
