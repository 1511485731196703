import pytest

from egobench.assistant.humans.base import Turn
from egobench.assistant.scenarios import SMOKE
from taskpacks import Command, InputError
from tests.egobench.assistant.corpus import answers, cases
from tests.egobench.assistant.corpus.scoring import score
from tests.egobench.assistant.corpus.sheets import write_sheet
from tests.egobench.assistant.corpus.stage import Stage


class Mimic:
    """Hears a case's number, and does what `behave` makes of that case. None is a question."""

    def __init__(self, dialogue, behave):
        self.dialogue, self.behave, self.queue, self.puzzled = dialogue, behave, [], False

    @property
    def busy(self):
        return bool(self.queue)

    def witness(self, deed, observation):
        pass

    def hear(self, speech, observation):
        commands = self.behave(self.dialogue.cases[int(speech.split()[-1]) - 1], observation)
        self.queue, self.puzzled = list(commands or ()), commands is None

    def act(self, observation):
        return Turn(self.queue.pop(0)) if self.queue else Turn(say="Which?" * self.puzzled)

    def react(self, deed, observation):
        return ""


def obey(case, _):
    return None if case.expect == "ask" else case.commands


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sheets")
    SMOKE.write(folder / "packs")
    packs = sorted(folder.rglob("*.taskpack.json"))[::2]
    sheet = write_sheet(folder, 1, packs, [], turns=6, held_out=True)
    lines = [
        f"{number}.{turn} reply {turn}\n"
        for number, dialogue in enumerate(sheet.dialogues, 1)
        for turn in range(1, len(dialogue.cases) + 1)
    ]
    (folder / "writer-1.answers.txt").write_text("".join(lines))
    return folder


@pytest.fixture(scope="module")
def results(folder):
    sheet, packs = answers.filled_in(folder, 1)
    stages = [(it, Stage(cases.find_pack(it.pack, packs))) for it in sheet.dialogues]
    return lambda behave: [
        result
        for dialogue, stage in stages
        for _, result in score(dialogue, stage, lambda _, it=dialogue: Mimic(it, behave))
    ]


def test_a_wearer_who_does_as_labelled_is_always_right(results):
    assert {result.verdict for result in results(obey)} == {"right"}


def test_questions_are_counted_apart_from_silence(results):
    for commands, verdict in ((None, "question"), ((), "missed")):
        scored = results(lambda *_, commands=commands: commands)
        assert {it.verdict for it in scored if it.case.expect == "act"} == {verdict}


def test_moving_is_wrong_only_after_chatter(results):
    scored = results(lambda case, _: (Command("TurnLeft"), *case.commands))
    assert {it.verdict for it in scored if it.case.expect == "nothing"} == {"wrong"}
    assert {it.verdict for it in scored if it.case.kind == "move"} == {"right"}


def test_taking_another_thing_is_wrong_and_spoils_no_later_reply(results):
    def misgrab(case, seen):
        if case.kind != "move":
            return obey(case, seen)
        loose = (key for key, it in seen.things.items() if it.kind == "object" and it.on)
        return [Command("Grab", (next(key for key in loose if key != case.commands[0].keys[0]),))]

    verdicts = {(it.case.kind == "move", it.verdict) for it in results(misgrab)}
    assert verdicts == {(True, "wrong"), (False, "right")}


def test_incomplete_answers_are_refused_by_number(folder, tmp_path):
    (tmp_path / "keys").symlink_to(folder / "keys")
    (tmp_path / "writer-1.answers.txt").write_text("1.1 Hello\n1.1 Again\n")
    with pytest.raises(InputError, match=r"(?s)1\.1 is repeated.*missing: 1\.2 "):
        answers.filled_in(tmp_path, 1)


def test_a_held_out_writer_cannot_be_changed(folder, tmp_path):
    sheet, packs = answers.filled_in(folder, 1)
    answers.add(sheet, packs, tmp_path)
    cases.check_frozen(tmp_path / "held_out")
    sheet.dialogues[0].cases[0].reply = "Something easier"
    with pytest.raises(InputError, match="frozen"):
        answers.add(sheet, packs, tmp_path)
    (tmp_path / "held_out" / "writer-1.json.xz").unlink()
    with pytest.raises(InputError, match="differs"):
        cases.check_frozen(tmp_path / "held_out")


def test_the_held_out_split_is_as_it_was_frozen():
    cases.check_frozen(cases.ROOT / "held_out")
