"""Makes writers' sheets: `python -m tests.egobench.assistant.corpus.sheets --help`.

A sheet is all that its writer sees. Its labels go to `keys/`, where `answers` finds them.
"""

import argparse
import json
from pathlib import Path
from random import Random

from taskpacks import load_taskpack
from tests.egobench.assistant.corpus.cases import ROOT, Dialogue, Sheet, save
from tests.egobench.assistant.corpus.cues import View
from tests.egobench.assistant.corpus.intents import draft_dialogue
from tests.egobench.assistant.corpus.stage import Stage

VOICES_EACH = 3
FEW = 3


def share(folder: Path, place: int, writers: int) -> list[Path]:
    """A writer's packs. Names sort by scenario, so dealing in turn spreads the scenarios."""
    files = sorted(folder.rglob("*.taskpack.json"), key=lambda path: path.name)
    if len(files) >= writers:
        return files[place::writers]
    return [files[(place * FEW + n) % len(files)] for n in range(min(FEW, len(files)))]


def write_sheet(
    out: Path, writer: int, own: list[Path], borrowed: list[Path], *, turns: int, held_out: bool
) -> Sheet:
    rng = Random(f"writer {writer}")
    voices = (ROOT / "voices.txt").read_text().splitlines()
    paths, stored, dialogues, pages = [*own, *borrowed], {}, [], []
    rng.shuffle(paths)
    for number, path in enumerate(paths, 1):
        stage = Stage(pack := load_taskpack(path))
        if path in own:
            stored[pack.task_id] = json.dumps(pack.document(), separators=(",", ":"))
        voice = voices[((writer - 1) * VOICES_EACH + number % VOICES_EACH) % len(voices)]
        draft = draft_dialogue(stage, rng, turns)
        name = voice.partition(":")[0]
        dialogues.append(
            Dialogue(pack=pack.task_id, voice=name, layout=stage.layout(), cases=list(draft.cases))
        )
        view = View(stage, pack.interaction.actions)
        state = {"NARRATE": " | wearer is BLIND", "WATCH": " | you are WATCHING them work"}
        pages += [
            f"\n## Dialogue {number} | voice: {name}{state.get(pack.family, '')}",
            f'Wearer: "{" ".join(dict.fromkeys(pack.interaction.opening_speech))}"',
            *view.listing(),
            *draft.lines,
        ]
    sheet = Sheet(writer=writer, held_out=held_out, dialogues=dialogues)
    save(sheet, stored, out / "keys")
    used = [voice for voice in voices if voice.partition(":")[0] in {it.voice for it in dialogues}]
    count = sum(len(dialogue.cases) for dialogue in dialogues)
    head = [f"# Writer {writer}: {len(dialogues)} dialogues, {count} replies", "Voices:", *used]
    (out / f"writer-{writer}.txt").write_text("\n".join((*head, *pages, "")))
    return sheet


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--writers", type=int, nargs="+", required=True, help="unused numbers")
    parser.add_argument("--held-out", type=int, nargs="*", default=[], help="some of the writers")
    parser.add_argument(
        "--packs", type=Path, nargs="*", default=[], help="folders of our own packs"
    )
    parser.add_argument("--interactiveworld", type=Path, help="a checkout, of which none is stored")
    parser.add_argument("--turns", type=int, default=11)
    options = parser.parse_args()
    for place, writer in enumerate(options.writers):
        deal = (place, len(options.writers))
        own = [path for folder in options.packs for path in share(folder, *deal)]
        borrowed = share(options.interactiveworld, *deal) if options.interactiveworld else []
        held_out = writer in options.held_out
        sheet = write_sheet(
            options.out, writer, own, borrowed, turns=options.turns, held_out=held_out
        )
        print(f"writer {writer}: {sum(len(it.cases) for it in sheet.dialogues)} replies to write")


if __name__ == "__main__":
    main()
