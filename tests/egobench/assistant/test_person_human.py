"""A person as the wearer, played here by one who knows the oracle's commands."""

import io

import pytest
from PIL import Image

from egobench.assistant.factory import make_episode
from egobench.assistant.humans.person import Choice, View
from egobench.assistant.replies import DONE, SILENT
from egobench.assistant.scenarios import SUITES
from egobench.assistant.scenarios.compiler import compile_pack
from egobench.assistant.settings import EpisodeSettings
from egobench.chat import ChatReply
from taskpacks import Command
from tests.support.short_suite import short_pack

SETTINGS = EpisodeSettings(wearer_is_person=True, max_ticks=200)


class Person:
    def __init__(self):
        self.requests, self.views, self.choose = [], [], lambda view: Choice()

    def complete(self, request):
        self.requests.append(request)
        self.views.append(view := View.model_validate_json(request.messages[0].text))
        return ChatReply((self.choose(view) if view.is_turn else Choice()).model_dump_json())


def start(pack, render=False):
    episode = make_episode(pack, SETTINGS, human=(person := Person()), render=render)
    episode.reset()
    return episode, person


def try_to(command, episode, person):
    """Whether the command was on offer. If not, nothing happens."""
    _, offered = episode.human._view(episode._observation(), is_turn=True)
    same = (n for n, it in offered.items() if (it.gist, it.space) == (command.gist, command.space))
    near = (n for n, it in offered.items() if it.gist == command.gist)
    if (move := next(same, next(near, None))) is not None:
        person.choose = lambda view: Choice(move=move)
        episode.step(SILENT)
    return move is not None


def reaches_every_command(pack):
    episode, person = start(pack)
    episode.quirks.slips_to_come.clear()
    for command in pack.runtime.oracle_commands:
        is_open = command.family == "open" and episode.world.thing(command.keys[0]).is_open
        if is_open or command.family in ("wait", "confirm") or try_to(command, episode, person):
            continue
        # What is out of view comes into it when one goes to, or looks at, where it is.
        thing = episode.world.thing(command.keys[-1 if episode.world.held else 0])
        holders = []
        while thing.on or thing.inside:
            holders.insert(0, thing := episode.world.thing(thing.on or thing.inside))
        ways = [Command(verb, (it.key,)) for it in holders for verb in ("Walk", "Open", "LookAt")]
        assert any(
            try_to(way, episode, person) and try_to(command, episode, person)
            for way in [*ways, Command("LookAround")]
        ), f"{pack.task_id}: {command}"
    episode.step(DONE)
    return episode.ending.native.contract_world_success


@pytest.mark.parametrize(
    "suite",
    ["smoke", *(pytest.param(it, marks=pytest.mark.exhaustive) for it in ("home", "home-hard"))],
)
def test_all_that_a_task_needs_is_on_offer(suite):
    packs = (compile_pack(it.draft(1, 0)) for it in SUITES[suite].scenarios)
    assert [p.task_id for p in packs if p.family != "WATCH" and not reaches_every_command(p)] == []


def test_the_result_of_a_move_is_shown_before_the_assistant_replies_and_outlines_fit_it():
    episode, person = start(short_pack("red"), render=True)

    def pick_up_the_mug(view):
        mug = next(thing for thing in view.things if thing.name == "red mug")
        picture = Image.open(io.BytesIO(person.requests[-1].messages[0].images[-1]))
        left, top, width, height = mug.outline
        middle = (left + width / 2) * picture.width / 100, (top + height / 2) * picture.height / 100
        red, green, blue = picture.getpixel(middle)
        assert red > 1.5 * max(green, blue)
        return Choice(move=mug.moves[0].number, say="This one?")

    person.choose = pick_up_the_mug
    update = episode.step("$interrupt$Take the mug.").update

    assert update.heard == ("This one?",)
    before, after = person.views
    assert (before.is_turn, before.held, after.is_turn, after.held) == (True, "", False, "red mug")
    said = [line.text for line in after.lines]
    assert said == ["What now?", "Take the mug.", "This one?", "Pick up the red mug"]
    assert person.requests[0].messages[0].images != person.requests[1].messages[0].images
    episode.close()


def family_pack(family):
    return compile_pack(next(it for it in SUITES["smoke"].drafts() if it.scenario.family == family))


def test_a_blind_wearer_gets_no_picture_colour_or_print_and_nobody_gets_a_key():
    episode, person = start(pack := family_pack("NARRATE"), render=True)
    episode.step(SILENT)
    (request,), (view,) = person.requests, person.views
    assert request.messages[0].images == ()
    assert not any(thing.outline or "marked" in thing.name for thing in view.things)
    assert not [
        key for key in pack.world.entities if "_" in key and key in request.messages[0].text
    ]
    episode.close()


def test_in_a_watch_task_an_empty_choice_takes_the_wearers_own_next_step():
    episode, person = start(family_pack("WATCH"))
    while not any(line.kind == "action" for view in person.views for line in view.lines):
        episode.step(SILENT)
    offered, shown = person.views[-2:]
    assert offered.own_step == shown.lines[-1].text != ""


def test_a_move_is_told_with_the_things_name_as_it_is_listed():
    episode, person = start(family_pack("GUIDE"))
    episode.step(SILENT)
    card = next(thing for thing in person.views[-1].things if "BREAKFAST" in thing.name)
    person.choose = lambda view: Choice(move=card.moves[0].number)
    episode.step(SILENT)
    assert person.views[-1].lines[-1].text == f"Pick up the {card.name}"
