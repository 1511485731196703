"""Whether diagnosis finds planted flaws, and what it costs.

    python -m benchmarks.diagnosis flaws [--seed S] [--levels 1 3] [--suites home] [--misses]
    python -m benchmarks.diagnosis cost
    python -m benchmarks.diagnosis blind DIR/replies.json

A flaw is found if its level is the lowest to fail, and the first error is at its tick.
"""

import argparse
import json
import time
from collections import Counter
from pathlib import Path

from benchmarks.blind_play import pack_of
from egobench.assistant.diagnosis import Diagnoser
from egobench.assistant.factory import make_episode
from egobench.assistant.oracle import Oracle
from egobench.assistant.replies import DONE, SILENT
from egobench.assistant.scenarios import HOME, HOME_HARD
from egobench.assistant.scenarios.authoring import Rng
from egobench.assistant.scenarios.compiler import compile_pack
from tests.egobench.assistant.diagnosis.flaws import FLAWS, Game, Trial, is_found, lowest_to_fail

SUITES = {suite.name: suite for suite in (HOME, HOME_HARD)}
TARGET = 0.95


def drafts(name, flags):
    """Without `--levels`, each scenario at one seeded level."""
    for scenario in SUITES[name].scenarios:
        if scenario.name in (flags.scenarios or [scenario.name]):
            levels = flags.levels or [Rng("level", flags.seed, scenario.name).between(1, 5)]
            yield from (scenario.draft(flags.seed, level - 1) for level in levels)


def show(title, game):
    print(f"--- {title}")
    errors = {turn.step: turn.error for turn in game.diagnoser.diagnosis(forks=False).turns}
    for event in game.episode.trace.events:
        if event.tick is not None and event.kind != "note":
            words = getattr(event, "command", "") or event.text or event.mode
            print(f"  {event.tick} {event.kind}: {words}", errors.get(event.step) or "")


def flaws(flags):
    for suite in flags.suites:
        found, planted = Counter(), Counter()
        for draft in drafts(suite, flags):
            trial = Trial(draft)
            error = trial.oracle.diagnoser.diagnosis(forks=False).first_error
            planted["the oracle has none"] += 1
            found["the oracle has none"] += error is None
            if error:
                print(f"{draft.task_id}, the oracle: {error.kind} at {error.tick}")
                if flags.misses:
                    show(draft.task_id, trial.oracle)
            for name in flags.flaws:
                if not (result := trial.plant(name)):
                    continue
                game, tick = result
                diagnosis = game.diagnoser.diagnosis(forks=False)
                planted[name] += 1
                found[name] += (hit := is_found(diagnosis, name, tick))
                if not hit:
                    error = diagnosis.first_error
                    said = error and f"{error.kind} at {error.tick}, {lowest_to_fail(diagnosis)}"
                    print(f"{draft.task_id}, {name} at {tick}: {said}", flush=True)
                    if flags.misses:
                        show(draft.task_id, game)
        for name in planted:
            print(f"{suite}: {name}: {found[name]} of {planted[name]}")
        hits, total = (sum(counts[name] for name in FLAWS) for counts in (found, planted))
        print(f"{suite}: {hits} of {total} found, {hits / max(1, total):.1%}; target {TARGET:.0%}")


def cost(flags):
    """CPU time beside that of playing the same episode with no frames, which is the floor."""
    for suite in flags.suites:
        for name, policy in (("oracle", Oracle), ("silent", lambda: lambda episode: SILENT)):
            spent, count = Counter(), 0

            def timed(part, function, *arguments, spent=spent):
                start = time.process_time()
                result = function(*arguments)
                spent[part] += time.process_time() - start
                return result

            for draft in drafts(suite, flags):
                episode = timed(
                    "playing", lambda it: make_episode(it, render=False), compile_pack(draft)
                )
                timed("playing", episode.reset)
                diagnoser, player = timed("grading", Diagnoser, episode), policy()
                while not episode.over:
                    timed("playing", episode.step, player(episode))
                    timed("grading", diagnoser.follow, episode)
                timed("forks", diagnoser.diagnosis)
                count += 1
            parts = ", ".join(f"{part} {1000 * it / count:.0f} ms" for part, it in spent.items())
            print(f"{suite}, {name}, for each of {count} episodes: {parts}")


def blind(flags):
    for task in (it for it in json.loads(flags.path.read_text()) if "passed" in it):
        game = Game.of(pack_of(task)).say(*task["replies"]).finish(lambda episode: DONE)
        diagnosis = game.diagnoser.diagnosis()
        drift = "" if game.passed == task["passed"] else " (it went otherwise when it was played)"
        verdict = f"{'passed' if game.passed else 'failed'}{drift}"
        print(f"{task['scenario']}/{task['level']}: {verdict}")
        if error := diagnosis.first_error:
            sight = error.deciding_fact and error.deciding_fact.sight
            print(f"  tick {error.tick}: {error.kind}, {error.cause}, {sight}. {error.why}")
            print(f"  better: {error.better_reply}\n  lost at {diagnosis.lost_at_tick}")
        if flags.misses and error:
            show(task["scenario"], game)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", choices=["flaws", "cost", "blind"])
    parser.add_argument("path", type=Path, nargs="?")
    parser.add_argument("--suites", nargs="+", default=list(SUITES), choices=list(SUITES))
    parser.add_argument("--scenarios", nargs="+")
    parser.add_argument("--levels", nargs="+", type=int)
    parser.add_argument("--flaws", nargs="*", default=list(FLAWS), choices=list(FLAWS))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--misses", action="store_true", help="print their transcripts")
    flags = parser.parse_args()
    {"flaws": flaws, "cost": cost, "blind": blind}[flags.command](flags)


if __name__ == "__main__":
    main()
