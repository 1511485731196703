"""Lets a board's page show the People row, though the leaderboard knows nothing of games."""

from django import template

from webapp.play.people import people_on
from webapp.play.players import is_playable
from webapp.runs.summary import Tally, Totals

register = template.Library()
register.simple_tag(people_on)
register.filter(is_playable)


@register.filter
def in_category(totals: Totals, name: str) -> Tally | None:
    return totals.categories.get(name)
