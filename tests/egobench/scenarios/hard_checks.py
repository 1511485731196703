"""What every task of `home-hard` is held to. Run it to try a scenario while writing it:

python -m tests.egobench.scenarios.hard_checks allergy-aisle --levels 1 5 --transcript --sheet DIR
"""

import argparse
import io
import math
from pathlib import Path

from PIL import Image

from egobench.assistant.factory import make_episode
from egobench.assistant.frame_store import encode
from egobench.assistant.oracle import Oracle
from egobench.assistant.scenarios import HOME_HARD
from egobench.assistant.scenarios.compiler import compile_pack, rubric_entry
from egobench.assistant.scenarios.validation import check_task
from egobench.assistant.thinning import Worth
from sim_worker.builtin import rehearse
from tests.egobench.scenarios.players import dictate
from tests.egobench.scenarios.sent import facts_not_sent_in_time

SHORTEST, LONGEST = 10, 85


def faults(draft, pack, played):
    """`played` is the oracle's rehearsal with the literal Human."""
    rubric_entry(draft, pack)
    yield from check_task(pack).errors
    if not played.result.native.strict_success:
        yield f"the oracle fails: {[goal.text for goal in played.result.goals if not goal.ok]}"
    if not SHORTEST <= len(draft.script.oracle) <= LONGEST:
        yield f"the oracle has {len(draft.script.oracle)} commands"
    for statement, missing in facts_not_sent_in_time(pack):
        yield f"not shown in time: {missing} of {statement!r}"
    yield from (f"{key} starts on a heap, above its holder" for key in heaped(pack))
    slips = [event for event in played.events if event.kind == "note"]
    if len(slips) != len(draft.wearer.slips):
        yield f"{len(slips)} of its {len(draft.wearer.slips)} slips happen"
    heard = {event.text for event in played.events if event.kind == "human"}
    yield from (f"never said: {it.say}" for it in draft.wearer.interjections if it.say not in heard)
    if draft.script.slips:
        return
    for name, acts in draft.twists.items():
        if dictate(pack, acts, slips=False):
            yield f"the twist {name!r} changes nothing"
    blunders = [slip for slip in draft.wearer.slips if slip.meant.verb != "LookAt"]
    if blunders and dictate(pack, draft.script.oracle):
        yield "its slips need no mending"
    late = math.prod(len(choice.among) for choice in draft.choices if choice.late)
    if not blunders and late < 16:
        yield f"it has no slip, and only {late} answers are left after the opening"


def heaped(pack):
    episode = make_episode(pack, render=False)
    episode.reset()
    places = episode.world.state.placements.items()
    return [key for key, it in places if it.region and it.position[2] > it.region.box.z1 + 0.03]


def sheet(pack, most=24):
    """The frames that tell most, as a model is sent them."""
    episode, oracle = make_episode(pack), Oracle()
    episode.reset()
    while not episode.over:
        episode.step(oracle(episode))
    updates = episode.conversation.updates
    frames = [it for update in updates for it in update.frames if it.worth > Worth.MOVEMENT]
    frames = frames[:: math.ceil(len(frames) / most)]
    images = [Image.open(io.BytesIO(encode(frame, 512))) for frame in frames]
    width, height = images[0].size
    page = Image.new("RGB", (4 * width, math.ceil(len(images) / 4) * height))
    for n, image in enumerate(images):
        page.paste(image, (n % 4 * width, n // 4 * height))
    episode.close()
    return page


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("scenarios", nargs="+")
    parser.add_argument("--levels", nargs="+", type=int, default=[1, 3, 5])
    parser.add_argument("--seeds", nargs="+", type=int, default=[1])
    parser.add_argument("--transcript", action="store_true")
    parser.add_argument("--sheet", type=Path, help="a folder for a picture of each task")
    parser.add_argument("--frames", type=int, default=16, help="how many frames a picture has")
    flags = parser.parse_args()
    for scenario in map(HOME_HARD.scenario, flags.scenarios):
        for seed, level in ((seed, level) for seed in flags.seeds for level in flags.levels):
            draft = scenario.draft(seed, level - 1)
            pack = compile_pack(draft)
            played = rehearse(pack, "oracle-verbal")
            found = list(faults(draft, pack, played))
            if flags.transcript:
                print(played.transcript)
            print(f"{scenario.name}, seed {seed}, level {level}:", played.result.ticks, "ticks")
            print("".join(f"  FAULT {fault}\n" for fault in found), end="")
            if flags.sheet:
                flags.sheet.mkdir(parents=True, exist_ok=True)
                sheet(pack, flags.frames).save(flags.sheet / f"{scenario.name}-{seed}-{level}.png")


if __name__ == "__main__":
    main()
