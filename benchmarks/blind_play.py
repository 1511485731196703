"""Calibrates a suite by blind play: the player gets only what the Assistant is sent.

    python -m benchmarks.blind_play serve DIR --seed S --levels 2 --players 8
    python -m benchmarks.blind_play report DIR/replies.json [--transcript TASK]

`serve` deals the tasks out and writes a `play` script into each player's folder. `play` prints the
update and saves its new frames, four to a picture, and `play REPLY` answers it. To save turns,
`play --on REPLY` then stays silent while the wearer is busy, quiet and empty-handed, and a task
ends once it is lost for good. Every reply is kept, and `report` replays them.
"""

import argparse
import io
import json
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

from PIL import Image

from egobench.assistant.conversation import NOTHING_NEW
from egobench.assistant.factory import make_episode
from egobench.assistant.frame_store import encode
from egobench.assistant.oracle import broken_for_good
from egobench.assistant.replies import SILENT
from egobench.assistant.scenarios import SUITES
from egobench.assistant.scenarios.authoring import Rng
from egobench.assistant.scenarios.compiler import compile_pack
from sim_worker.builtin import rehearse

PLAY = """#!/bin/sh
[ "$1" = --on ] && mode=on && shift
printf %s "$*" | curl -sS --noproxy '*' --data-binary @- http://127.0.0.1:{port}/{player}/$mode
"""


def pack_of(task):
    scenario = SUITES[task["suite"]].scenario(task["scenario"])
    return compile_pack(scenario.draft(task["seed"], task["level"] - 1))


class Player:
    def __init__(self, folder, tasks):
        self.folder, self.tasks = folder, tasks
        self.episode, self.task = None, None

    def answer(self, reply, mode):
        if (episode := self.episode) is None:
            return self.begin()
        first = episode.tick + bool(reply)
        while reply:
            self.task["replies"].append(reply)
            episode.step(reply)
            goes_on = mode == "on" and not episode.over and episode.human.busy
            reply = SILENT if goes_on and not (episode.world.held or episode.update.heard) else ""
        if not (episode.over or broken_for_good(episode)):
            return self.show(first)
        self.task["passed"] = bool(
            self.episode.ending and self.episode.ending.native.strict_success
        )
        self.episode.close()
        self.episode = None
        return "This task has ended. Run `play` with no reply for the next."

    def begin(self):
        self.task = next((task for task in self.tasks if "passed" not in task), None)
        if self.task is None:
            return "There are no more tasks."
        self.episode = make_episode(pack_of(self.task))
        self.episode.reset()
        for reply in self.task.setdefault("replies", []):
            self.episode.step(reply)
        return f"NEW TASK\n\n{self.episode.conversation.system}\n\n{self.show(self.episode.tick)}"

    def show(self, first):
        """Every frame that was new in one of these turns' requests."""
        conversation, lines, count = self.episode.conversation, [], 0
        for old in self.folder.glob("*.png"):
            old.unlink()
        for update in conversation.updates[first:]:
            lines += [f"Wearer: {line}" for line in update.heard if update.tick]
            lines += [] if update.tick else [conversation.text(0)]
            frames = [Image.open(io.BytesIO(encode(it, 512))) for it in update.frames]
            for start in range(0, len(frames), 4):
                count += 1
                page = two_by_two(frames[start : start + 4])
                page.save(self.folder / f"{count}.png", compress_level=1)
                lines.append(f"(frames in {count}.png)")
        return "\n".join(lines) or NOTHING_NEW


def two_by_two(frames):
    width, height = frames[0].size
    page = Image.new("RGB", (width * min(2, len(frames)), height * ((len(frames) + 1) // 2)))
    for n, frame in enumerate(frames):
        page.paste(frame, (n % 2 * width, n // 2 * height))
    return page


def deal(flags):
    """Each scenario at `levels` different levels, and no scenario twice to a player."""
    suite, dice = SUITES[flags.suite], Rng("deal", flags.seed)
    scenarios = [suite.scenario(name) for name in flags.scenarios] or suite.scenarios
    slots = [it for scenario in dice.shuffled(scenarios) for it in [scenario] * flags.levels]
    return [
        {
            "suite": suite.name,
            "scenario": scenario.name,
            "level": flags.only_level or 2 * n % 5 + 1,
            "seed": flags.seed,
            "player": n % flags.players + 1,
        }
        for n, scenario in enumerate(slots)
    ]


def serve(flags):
    file = flags.path / "replies.json"
    tasks = json.loads(file.read_text()) if file.exists() else deal(flags)
    players = {}

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            _, player, mode = self.path.split("/")
            reply = self.rfile.read(int(self.headers["Content-Length"])).decode()
            text = players[player].answer(reply, mode)
            file.write_text(json.dumps(tasks, indent=1))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(f"{text}\n".encode())

    server = HTTPServer(("127.0.0.1", flags.port), Handler)
    for number in {task["player"] for task in tasks}:
        (folder := flags.path / f"player-{number}").mkdir(parents=True, exist_ok=True)
        (folder / "play").write_text(PLAY.format(port=server.server_port, player=number))
        (folder / "play").chmod(0o755)
        players[str(number)] = Player(folder, [it for it in tasks if it["player"] == number])
    server.serve_forever()


def report(flags):
    groups = defaultdict(list)
    for task in (it for it in json.loads(flags.path.read_text()) if "passed" in it):
        name = f"{task['scenario']}/{task['level']}"
        if flags.transcript not in (None, name):
            continue
        replies = dict(enumerate(task["replies"]))
        played = rehearse(pack_of(task), lambda it, said=replies: said.get(it.tick, "$done$"))
        passed = played.result.native.strict_success
        drift = "" if passed == task["passed"] else " (it went otherwise when it was played)"
        print(name, "passed" if passed else "failed", f"in {played.result.ticks} ticks{drift}")
        if flags.transcript:
            print(played.transcript, [goal.text for goal in played.result.goals if not goal.ok])
        for group in ("all", f"level {task['level']}"):
            groups[group].append(passed)
    for group, results in sorted(groups.items()):
        print(f"{group}: {sum(results)} of {len(results)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", choices=["serve", "report"])
    parser.add_argument("path", type=Path)
    parser.add_argument("--suite", default="home-hard")
    parser.add_argument("--scenarios", nargs="*", default=[])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--levels", type=int, default=2, help="how many of each scenario")
    parser.add_argument("--only-level", type=int)
    parser.add_argument("--players", type=int, default=8)
    parser.add_argument("--port", type=int, default=0)
    parser.add_argument("--transcript", metavar="SCENARIO/LEVEL")
    flags = parser.parse_args()
    {"serve": serve, "report": report}[flags.command](flags)


if __name__ == "__main__":
    main()
