"""The top of each board that matters."""

from dataclasses import dataclass

from webapp.catalog.models import Answers, Board
from webapp.catalog.selectors import listed_boards
from webapp.leaderboard.rows import Row
from webapp.leaderboard.selectors import latest_snapshot, rows_of
from webapp.play.people import People, people_on
from webapp.play.players import is_playable
from webapp.runs.scores import Measure

MOST_BOARDS = 4
TOP_ROWS = 5


@dataclass(frozen=True)
class BoardTop:
    board: Board
    measure: Measure
    rows: list[Row]
    ranked: int
    people: People | None

    @property
    def has_figures(self) -> bool:
        return bool(self.rows or self.people)

    @property
    def is_practice(self) -> bool:
        return _is_practice(self.board)


def board_tops() -> list[BoardTop]:
    """Empty boards come last. Otherwise those that rank a model lead, and practice follows."""
    boards = sorted(listed_boards().filter(is_ranked=True), key=_is_practice)
    tops = [_top_of(board) for board in boards[: 2 * MOST_BOARDS]]
    # An empty board is there as an invitation, and a hidden one admits only those who are named.
    tops = [it for it in tops if it.has_figures or it.board.answers != Answers.HIDDEN]
    tops.sort(
        key=lambda it: (not it.has_figures, it.is_practice, all(row.is_baseline for row in it.rows))
    )
    return tops[:MOST_BOARDS]


def _top_of(board: Board) -> BoardTop:
    snapshot = latest_snapshot(board, board.protocol)
    placings = snapshot.placings if snapshot else {}
    # As on the board's own page, so that each number reads the same there.
    measure = (Measure.RUBRIC if placings.get(Measure.RUBRIC) else Measure.NATIVE).on(board.track)
    ranked = placings.get(measure, [])
    people = people_on(board, board.protocol) if is_playable(board) else None
    return BoardTop(board, measure, rows_of(ranked[:TOP_ROWS]), len(ranked), people)


def _is_practice(board: Board) -> bool:
    return board.answers == Answers.PUBLIC and not board.is_official
