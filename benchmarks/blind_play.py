"""Calibrates a suite by blind play: the player gets only what the Assistant is sent.

    python -m benchmarks.blind_play serve DIR --seed S --levels 2 --players 8
    python -m benchmarks.blind_play report DIR/replies.json [--transcript TASK] [--pictures]

`serve` writes a `play` script into each player's folder. `play` prints the update and saves its new
frames, four to a picture, and `play REPLY` answers it. To save turns, `play --on REPLY` then stays
silent while the wearer is busy, quiet and empty-handed, and a task ends once it is lost for good.

A player's own context keeps every frame and thought, and a model on a board keeps neither. So every
16 ticks a task passes to another player, who gets the request as a board would send it then.
Every reply is kept, and `report` replays them. `--pictures` checks whether each failure's frames
held all of the figures that the player asked to see.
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
from tests.egoworld.figures import squared_up, unclear

STINT = 16
PLAY = """#!/bin/sh
[ "$1" = --on ] && mode=on && shift
printf %s "$*" | curl -sS --noproxy '*' --data-binary @- http://127.0.0.1:{port}/{player}/$mode
"""


def pack_of(task):
    scenario = SUITES[task["suite"]].scenario(task["scenario"])
    return compile_pack(scenario.draft(task["seed"], task["level"] - 1))


class Table:
    """The tasks, and who holds which."""

    def __init__(self, folder, tasks):
        self.folder, self.tasks = folder, tasks
        self.episodes, self.held = {}, {}

    def answer(self, player, reply, mode):
        if player not in self.held:
            return self.take(player)
        number, since = self.held[player]
        task, episode = self.tasks[number], self.episodes[number]
        first = episode.tick + bool(reply)
        while reply:
            task["replies"].append(reply)
            episode.step(reply)
            goes_on = mode == "on" and not episode.over and episode.human.busy
            reply = SILENT if goes_on and not (episode.world.held or episode.update.heard) else ""
        if episode.over or broken_for_good(episode):
            task["passed"] = bool(episode.ending and episode.ending.native.strict_success)
            self.episodes.pop(number).close()
            del self.held[player]
            return f"Task {number} has ended. Run `play` with no reply for the next."
        # After several turns at once, the player first sees them, and can make notes.
        if episode.tick - since >= STINT and episode.tick == first:
            del self.held[player]
            return f"Task {number} passes to someone else. Run `play` with no reply for the next."
        updates = episode.conversation.updates[first:]
        lines = [f"Wearer: {line}" for update in updates for line in update.heard]
        lines += self.save(player, [frame for update in updates for frame in update.frames])
        return "\n".join(lines) or NOTHING_NEW

    def take(self, player):
        """A begun task that is new to this player, else a new one, else any that they can."""
        taken = [number for number, _ in self.held.values()]
        free = [
            (player in it["players"], not it["players"], number)
            for number, it in enumerate(self.tasks)
            if "passed" not in it and number not in taken and it["players"][-1:] != [player]
        ]
        if not free:
            waits = any("passed" not in task for task in self.tasks)
            return "Sleep 20 s, and run `play` again." if waits else "There are no more tasks."
        *_, number = min(free)
        task = self.tasks[number]
        task["players"].append(player)
        if number not in self.episodes:
            self.episodes[number] = make_episode(pack_of(task))
            self.episodes[number].reset()
            for reply in task["replies"]:
                self.episodes[number].step(reply)
        conversation = self.episodes[number].conversation
        self.held[player] = (number, len(task["replies"]))
        lines, frames = [f"TASK {number}", conversation.system, ""], []
        for turn, kept in enumerate(conversation.kept):
            where = f" (frames {len(frames) + 1} to {len(frames) + len(kept)})" if kept else ""
            lines.append(f"USER{where}: {conversation.text(turn)}")
            lines += [f"ASSISTANT: {reply}" for reply in conversation.replies[turn : turn + 1]]
            frames += kept
        return "\n".join([*lines, *self.save(player, frames)])

    def save(self, player, frames):
        folder = self.folder / f"player-{player}"
        for old in folder.glob("*.png"):
            old.unlink()
        images = [Image.open(io.BytesIO(encode(frame, 512))) for frame in frames]
        names = [f"{start // 4 + 1}.png" for start in range(0, len(images), 4)]
        for n, name in enumerate(names):
            two_by_two(images[4 * n : 4 * n + 4]).save(folder / name, compress_level=1)
        return [f"(frames in {', '.join(names)})"] if names else []


def two_by_two(frames):
    width, height = frames[0].size
    page = Image.new("RGB", (width * min(2, len(frames)), height * ((len(frames) + 1) // 2)))
    for n, frame in enumerate(frames):
        page.paste(frame, (n % 2 * width, n // 2 * height))
    return page


def deal(flags):
    """Each scenario at `levels` different levels, in a random order."""
    suite, dice = SUITES[flags.suite], Rng("deal", flags.seed)
    scenarios = [suite.scenario(name) for name in flags.scenarios] or suite.scenarios
    slots = [it for scenario in dice.shuffled(scenarios) for it in [scenario] * flags.levels]
    return dice.shuffled(
        {
            "suite": suite.name,
            "scenario": scenario.name,
            "level": flags.only_level or 2 * n % 5 + 1,
            "seed": flags.seed,
            "players": [],
            "replies": [],
        }
        for n, scenario in enumerate(slots)
    )


def serve(flags):
    file = flags.path / "replies.json"
    tasks = json.loads(file.read_text()) if file.exists() else deal(flags)
    table = Table(flags.path, tasks)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            _, player, mode = self.path.split("/")
            reply = self.rfile.read(int(self.headers["Content-Length"])).decode()
            text = table.answer(int(player), reply, mode)
            file.write_text(json.dumps(tasks, indent=1))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(f"{text}\n".encode())

    server = HTTPServer(("127.0.0.1", flags.port), Handler)
    for number in range(1, flags.players + 1):
        (folder := flags.path / f"player-{number}").mkdir(parents=True, exist_ok=True)
        (folder / "play").write_text(PLAY.format(port=server.server_port, player=number))
        (folder / "play").chmod(0o755)
    server.serve_forever()


def figures_sent(task):
    """For each deciding figure that the player was shown, whether it can be made out."""
    pack = pack_of(task)
    episode = make_episode(pack)
    episode.reset()
    for reply in task["replies"]:
        episode.step(reply)
    sent = dict.fromkeys(frame for kept in episode.conversation.kept for frame in kept)
    frames = sorted(sent, key=lambda frame: -frame.worth)
    for label in dict.fromkeys(label for fact in pack.story.evidence for label in fact.read):
        frame = next((it for it in frames if label in it.clip.legible_labels([it.index])), None)
        if frame and pack.world.labels[label].content.figure:
            yield not any(unclear(*squared_up(frame.clip, frame.index, label)))
    episode.close()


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
        if flags.pictures and not passed:
            groups["figures that can be made out, in failures"] += figures_sent(task)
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
    parser.add_argument("--pictures", action="store_true")
    flags = parser.parse_args()
    {"serve": serve, "report": report}[flags.command](flags)


if __name__ == "__main__":
    main()
