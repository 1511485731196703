"""Records episodes under the current protocol: `python -m tests.promises.protocol`.

Each keeps its pack's hash, the replies, and a line for each tick with all that decides a score.
Pixels are left out, since graphics drivers differ: a frame is named by its action and its place.
"""

import hashlib
import json
from pathlib import Path

from egobench.assistant import PROTOCOL
from egobench.assistant.factory import make_episode
from egobench.assistant.oracle import Oracle
from egobench.assistant.scenarios import SUITES
from egobench.assistant.scenarios.compiler import compile_pack
from egobench.rng import Rng

RECORDING = Path(__file__).with_name("protocols") / f"{PROTOCOL}.json"
SLOTS = (
    ("home", "soup-recipe", 2),
    ("home", "unpack-shopping", 1),
    ("home", "laundry-sort", 1),
    ("home", "put-away", 3),
    ("home-hard", "spare-keys", 3),
    ("home-hard", "power-cut", 2),
    ("home-hard", "shop-shelf", 2),
    ("home-hard", "best-china", 1),
)
# What models add around an instruction, and what they say in place of one.
DRESSINGS = ("{}", "<think>Which is next?</think>{}", "{}\n$note$So far so good.", "**{}**")
ASIDES = ("Take your time.", "$interrupt$Pick that up.", "", "$silent$")


def digest(text):
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def pack_of(suite, scenario, level):
    return compile_pack(SUITES[suite].scenario(scenario).draft("protocol", level - 1))


def play(pack, reply_to):
    episode = make_episode(pack, render=False)
    lines = [_line(episode, episode.reset())]
    while not episode.over:
        reply = reply_to(episode)
        lines.append({"reply": reply, **_line(episode, episode.step(reply))})
    return {
        "pack": pack.sha256,
        "system": digest(episode.conversation.system),
        "ticks": lines,
        "passed": episode.ending.native.strict_success,
        "completion": episode.ending.native.completion,
    }


def _line(episode, transition):
    steps = {id(clip): step for step, clip in episode.trace.clips.items()}
    frames = (frame for turn in episode.conversation.kept for frame in turn)
    return {
        "events": [
            event.command if event.kind == "action" else f"{event.kind}: {event.text}"
            for event in transition.events
        ],
        "frames": digest(" ".join(f"{steps.get(id(it.clip))}.{it.index}" for it in frames)),
    }


def _loose_oracle(dice):
    oracle = Oracle()

    def reply(episode):
        if not dice.below(8):
            return dice.pick(ASIDES)
        return dice.pick(DRESSINGS).format(oracle(episode))

    return reply


if __name__ == "__main__":
    episodes = [{"slot": slot, **play(pack_of(*slot), _loose_oracle(Rng(*slot)))} for slot in SLOTS]
    RECORDING.parent.mkdir(exist_ok=True)
    RECORDING.write_text(json.dumps(episodes, indent=1) + "\n")
