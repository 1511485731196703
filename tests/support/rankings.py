"""Reading a ranking without going through a page."""

from webapp.leaderboard.selectors import rows_of


def ranked(snapshot, measure="native"):
    return rows_of(snapshot.placings[measure])
