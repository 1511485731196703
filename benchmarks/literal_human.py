"""How well the literal Human follows the corpus of replies: `python -m benchmarks.literal_human`.

Failures are never listed for the held-out split. Times are CPU time inside the Human.
"""

import argparse
import gc
import hashlib
import pickle
import sys
from collections import Counter, defaultdict
from pathlib import Path

from egobench.assistant.humans.literal import LiteralHuman
from taskpacks import InputError
from tests.egobench.assistant.corpus import cases
from tests.egobench.assistant.corpus.scoring import score
from tests.egobench.assistant.corpus.stage import Stage

REPOSITORY = Path(__file__).parents[1]
CACHE = REPOSITORY / ".pytest_cache" / "corpus"
SIMULATION = (
    "egoworld/**/*",
    "taskpacks/**/*",
    "egobench/assistant/body.py",
    "egobench/assistant/humans/base.py",
    "tests/egobench/assistant/corpus/stage.py",
)


def simulation_hash():
    paths = sorted(path for pattern in SIMULATION for path in REPOSITORY.glob(pattern))
    sources = (path.read_bytes() for path in paths if path.is_file() and path.suffix != ".pyc")
    return hashlib.sha256(b"".join(sources)).hexdigest()


def play(path, version, notes):
    """Every scored reply of one writer's. Simulated states are kept until the simulator changes."""
    sheet, stored = cases.load(path)
    cache = CACHE / f"writer-{sheet.writer}.pickle"
    saved, kept = pickle.loads(cache.read_bytes()) if cache.exists() else (None, b"")
    kept = pickle.loads(kept) if saved == version else {}
    # Or the Human would be charged for the collector's walks through all those states.
    gc.freeze()
    for number, dialogue in enumerate(sheet.dialogues, 1):
        if (pack := cases.find_pack(dialogue.pack, stored)) is None:
            notes["replies skipped without EGOBOARD_RELEASE_DIR"] += len(dialogue.cases)
            continue
        layout, moments = kept.get(pack.digest, (None, {}))
        stage = Stage(pack, moments)
        kept[pack.digest] = (layout := layout or stage.layout(), moments)
        notes["dialogues whose rooms have changed since they were written"] += (
            layout != dialogue.layout
        )
        try:
            for turn, result in score(dialogue, stage, LiteralHuman):
                yield f"{sheet.writer}:{number}.{turn}", dialogue, turn, result
        except InputError:
            notes["dialogues cut short because a labelled command now fails"] += 1
    CACHE.mkdir(parents=True, exist_ok=True)
    cache.write_bytes(pickle.dumps((version, pickle.dumps(kept))))


def show(name, results):
    count, verdicts = len(results), Counter(result.verdict for result in results)
    shares = "  ".join(
        f"{label} {verdicts[verdict] / count:6.1%} ({verdicts[verdict]})"
        for verdict, label in (
            ("right", "first time"),
            ("wrong", "wrong actions"),
            ("question", "questions"),
            ("missed", "left undone"),
        )
    )
    ms = 1000 * sum(result.cpu_s for result in results) / count
    print(f"{name:20} {count:5} replies  {shares}  {ms:.1f} ms a reply")


def show_failure(name, dialogue, turn, result):
    case = result.case
    print(f"\n{name} {result.verdict.upper()} {case.kind} ({dialogue.pack}, {dialogue.voice})")
    if turn > 1:
        print(f"  before: {dialogue.cases[turn - 2].reply!r}")
    print(f"  reply:  {case.reply!r}")
    print(f"  label:  {', '.join(map(str, case.commands)) or case.expect}")
    print(f"  did:    {', '.join(map(str, result.done))} {result.said}")


def report(split, options):
    folder, notes, version = options.corpus / split, Counter(), simulation_hash()
    is_open = split != "held_out"
    if not is_open:
        cases.check_frozen(folder)
    paths = cases.sheets_in(folder)
    if is_open and options.writers:
        paths = [it for it in paths if int(it.stem.removeprefix("writer-")) in options.writers]
    rows = [row for path in paths for row in play(path, version, notes)]
    groups = defaultdict(list)
    # A breakdown of the held-out split by anything but writer would say what to tune.
    is_broken_down = options.by == "writer" or (is_open and options.by)
    for case_name, dialogue, _, result in rows if is_broken_down else ():
        names = {"kind": [result.case.kind], "cue": result.case.cues, "voice": [dialogue.voice]}
        names["writer"] = [f"writer {case_name.partition(':')[0]:>2}"]
        for name in names[options.by]:
            groups[name].append(result)
    failures = [row for row in rows if is_open and row[-1].verdict in options.failures]
    for row in failures:
        if not options.kinds or row[-1].case.kind in options.kinds:
            show_failure(*row)
    for name, results in sorted(groups.items()):
        show(f"  {name}", results)
    if results := [row[-1] for row in rows]:
        show(split, results)
    notes["right to do nothing, but asked what was meant"] = sum(
        result.asked and result.verdict == "right" and result.case.expect == "nothing"
        for result in results
    )
    for note, count in (+notes).items():
        print(f"  {note}: {count}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=(*cases.SPLITS, "all"), default="tuning")
    parser.add_argument(
        "--failures", nargs="+", choices=("wrong", "question", "missed"), default=()
    )
    parser.add_argument("--kinds", nargs="+", help="list only the failures of these kinds")
    parser.add_argument("--by", choices=("kind", "cue", "voice", "writer"))
    parser.add_argument("--writers", type=int, nargs="+", help="only these, unless held out")
    parser.add_argument("--corpus", type=Path, default=cases.ROOT)
    options = parser.parse_args()
    try:
        for split in cases.SPLITS if options.split == "all" else (options.split,):
            report(split, options)
    except InputError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
