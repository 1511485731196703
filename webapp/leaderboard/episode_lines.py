"""`episodes.csv`. A large board has 100,000 episodes, so each run's lines are written once."""

import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from importlib.metadata import version
from uuid import UUID

from django.conf import settings
from django.contrib.auth.models import AnonymousUser
from django.db.models import QuerySet

from egobench.tracks import Track
from taskpacks import digest_of
from webapp.accounts.access import Viewer
from webapp.catalog.models import Board
from webapp.leaderboard.exports import as_text, to_csv
from webapp.leaderboard.models import EpisodeLines
from webapp.runs.access import Audience, blind_categories_for
from webapp.runs.models import Episode, Run, Score
from webapp.runs.scores import Measure

RUNS_A_BLOCK = 50


def episodes_csv(runs: QuerySet[Run], audience: Audience, track: Track) -> Iterator[bytes]:
    """`runs` are of one board, and the audience may see them."""
    scores = [f"{scorer}_{metric.name}" for scorer in track.scorers for metric in track.metrics]
    header = ["run", "name", "task", "category", "state", *scores, "actions", "url", "slot"]
    yield to_csv([header]).encode()
    if (
        audience.episodes().filter(run=runs.only("pk").first()).exists()
    ):  # or else the suite is hidden
        yield from _blocks(runs, audience.user, track)


def prepare_lines(board: Board) -> None:
    """In the background, so that no download has to."""
    for _ in _blocks(
        board.runs.filter(is_public=True, state="finished"), AnonymousUser(), board.track
    ):
        pass


def forget_lines(run: Run, **_: object) -> None:
    EpisodeLines.objects.filter(run=run).delete()


def _blocks(runs: QuerySet[Run], viewer: Viewer, track: Track) -> Iterator[bytes]:
    runs = runs.only("name", "owner", "board", "blind_categories", "recounted_at")
    found, code = list(runs.order_by("created_at")), [version("egoboard"), settings.PUBLIC_URL]
    for start in range(0, len(found), RUNS_A_BLOCK):
        block = found[start : start + RUNS_A_BLOCK]
        blind = {run: blind_categories_for(viewer, run) for run in block}
        digests = {
            run.pk: digest_of([*code, run.name, str(run.recounted_at), list(blind[run])])
            for run in block
        }
        lines = {
            each.run_id: zlib.decompress(each.data)
            for each in EpisodeLines.objects.filter(run__in=digests)
            if each.digest == digests[each.run_id]
        }
        if stale := {run: blind[run] for run in block if run.pk not in lines}:
            lines |= _written(stale, track)
            EpisodeLines.objects.bulk_create(
                (
                    EpisodeLines(run=run, digest=digests[run.pk], data=zlib.compress(lines[run.pk]))
                    for run in stale
                    if list(blind[run]) == run.blind_categories  # as everybody may see them
                ),
                update_conflicts=True,
                update_fields=["digest", "data"],
                unique_fields=["run"],
            )
        yield b"".join(lines[run.pk] for run in block)


def _written(blind: Mapping[Run, Sequence[str]], track: Track) -> dict[UUID, bytes]:
    """Each run's lines, without the native scores of its blind categories."""
    runs, sample = {run.pk: run for run in blind}, UUID(int=0)
    address = settings.PUBLIC_URL + Episode(pk=sample).get_absolute_url()
    before, _, after = address.partition(str(sample))
    episodes = Episode.objects.filter(run__in=runs).values_list(
        "pk", "run", "task__name", "task__slot__name", "task__category", "job__state", "actions"
    )
    scores = Score.objects.filter(episode__run__in=runs).by_episode()
    lines: dict[UUID, list[Sequence[object]]] = defaultdict(list)
    for pk, run_id, task, slot, category, state, actions in episodes:
        run = runs[run_id]
        cells: list[float | None] = []
        for scorer in track.scorers:
            withheld = scorer == Measure.NATIVE and category in blind[run]
            own = {} if withheld else scores.get((pk, scorer), {})
            own = own and own | {track.passes: int(own[track.passes])}
            cells += [own.get(metric.name) for metric in track.metrics]
        lines[run_id].append(
            (
                *(run_id, as_text(run.name), as_text(task), as_text(category), state),
                *cells,
                *(actions, f"{before}{pk}{after}", as_text(slot or task)),
            )
        )
    return {pk: to_csv(lines[pk]).encode() for pk in runs}
