"""Checks a writer's answers, or adds them to the corpus. It never runs a Human.

`python -m tests.egobench.assistant.corpus.answers check|import FOLDER WRITER...`
"""

import argparse
import re
import sys
from pathlib import Path

from taskpacks import InputError
from tests.egobench.assistant.corpus.cases import ROOT, Sheet, freeze, load, save

PASS = "PASS"
_LINE = re.compile(r"(\d+)\.(\d+)[.:]?\s+(\S.*)")
_SHORTHAND = re.compile(
    r"[{}]|\b(IT|THE-OTHER)\(|\b(NO-ACTION|ANSWER-ONLY|PUT-BACK|SWITCH-O|SHOW-[BL]|LOOK-INSIDE)"
)


def filled_in(folder: Path, writer: int) -> tuple[Sheet, dict[str, str]]:
    sheet, packs = load(folder / "keys" / f"writer-{writer}.json")
    cases = {
        f"{number}.{turn}": case
        for number, dialogue in enumerate(sheet.dialogues, 1)
        for turn, case in enumerate(dialogue.cases, 1)
    }
    path, problems = folder / f"writer-{writer}.answers.txt", []
    for number, line in enumerate(path.read_text(encoding="utf-8-sig").splitlines(), 1):
        if not line.strip() or line.startswith("#"):
            continue
        if not (match := _LINE.fullmatch(line.strip())):
            problems.append(f"line {number}: write DIALOGUE.TURN, a space and the reply")
        elif (case := cases.pop(f"{match[1]}.{match[2]}", None)) is None:
            problems.append(
                f"line {number}: {match[1]}.{match[2]} is repeated, or not on the sheet"
            )
        elif _SHORTHAND.search(match[3]):
            problems.append(f"line {number}: has the sheet's shorthand in it")
        elif match[3] != PASS:
            case.reply = match[3].replace("\\n", "\n")
    if cases:
        problems.append(f"{len(cases)} missing: {' '.join(cases)}")
    if problems:
        raise InputError("\n".join(f"{path.name}: {problem}" for problem in problems))
    return sheet, packs


def add(sheet: Sheet, packs: dict[str, str], root: Path = ROOT) -> None:
    if sheet.held_out:
        freeze(save(sheet, packs, root / "held_out", sealed=True))
    else:
        save(sheet, packs, root / "tuning")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=("check", "import"))
    parser.add_argument("folder", type=Path)
    parser.add_argument("writers", type=int, nargs="+")
    options = parser.parse_args()
    try:
        for writer in options.writers:
            sheet, packs = filled_in(options.folder, writer)
            if options.action == "import":
                add(sheet, packs)
            replies = [case.reply for dialogue in sheet.dialogues for case in dialogue.cases]
            passed = replies.count("")
            print(f"writer {writer}: complete, {len(replies) - passed} replies, {passed} passed")
    except (InputError, OSError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
