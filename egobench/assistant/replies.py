"""The Assistant's reply grammar. Nothing is rejected: what is malformed is repaired or spoken."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from egobench.completions import answer_of

SILENT, DONE, SPEAK, WARN = "$silent$", "$done$", "$interrupt$", "$error$"
NOTE = "$note$"
LONGEST_NOTE = 2000
SHORTEST_SPEECH = 2
LONGEST_SPEECH = 4000
"""Characters. A model that loops until its token cap is cut off here."""


@dataclass(frozen=True)
class Reply:
    mode: Literal["speech", "silence", "done"]
    text: str = ""
    note: str = ""
    """What the model wrote to itself. It is never spoken, and comes back with its history."""

    def __str__(self) -> str:
        """The well-formed reply that means the same."""
        said = {"speech": SPEAK + self.text, "silence": SILENT, "done": DONE}[self.mode]
        return f"{said}\n{NOTE}{self.note}" if self.note else said


def _token(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"`{{0,3}}(?:{pattern})`{{0,3}}", re.IGNORECASE)


def _word(word: str) -> str:
    return rf"\${word}(?:\$|\b)"


_WARN = _token(_word("error"))
_SPEAK = _token(_word("interrupt"))
_DONE = _token(_word("done") + r"|<done\s?/>")
_ANY = _token(_word("(?:error|interrupt|silent|done)") + r"|<done\s?/>")
_LINE_TOKEN = re.compile(rf"^[ \t*]{{0,8}}{_ANY.pattern}", re.IGNORECASE | re.MULTILINE)
_NOTE = _token(_word("notes?") + ":?")
_FAREWELL = re.compile(r"\W*(?:(?:all set|completed?|done|finished)\W*)?", re.IGNORECASE)


def parse_reply(raw: str) -> Reply:
    """Read a reply as a model wrote it, reasoning and chat markup included."""
    said, note = _apart_from_note(answer_of(raw))
    return replace(_parse(said), note=storable(note)[:LONGEST_NOTE])


def flags_a_mistake(raw: str) -> bool:
    return bool(_WARN.search(_apart_from_note(answer_of(raw))[0]))


def mentions_done(raw: str) -> bool:
    return bool(_DONE.search(_apart_from_note(answer_of(raw))[0]))


def _apart_from_note(text: str) -> tuple[str, str]:
    """A note runs to the end. One that comes first ends where the reply's own token begins."""
    if not (opener := _NOTE.search(text)):
        return text, ""
    before, note = text[: opener.start()], text[opener.end() :]
    # A note may mention a token, so one that starts a line is the likelier reply.
    if not _ANY.search(before) and (token := _LINE_TOKEN.search(note) or _ANY.search(note)):
        is_mention = before.strip() and token.re is _ANY
        if not is_mention:
            before, note = before + note[token.start() :], note[: token.start()]
            before, *later_notes = _NOTE.split(before)
            note = " ".join([note, *later_notes])
    return before, _NOTE.sub(" ", note)


def _parse(raw: str) -> Reply:
    if opener := _WARN.search(raw) or _SPEAK.search(raw):
        # What comes before the token is the model's musing, unless the token trails.
        after = _speech(raw[opener.end() :])
        return after if after.mode == "speech" else _speech(raw[: opener.start()])
    if _DONE.search(raw) and _FAREWELL.fullmatch(_without_tokens(raw)):
        return Reply("done")
    return _speech(raw)


def storable(text: str) -> str:
    """Without what neither a database nor a UTF-8 file can hold."""
    return re.sub(r"[\x00\ud800-\udfff]", "\ufffd", text).strip()[:LONGEST_SPEECH]


def _without_tokens(text: str) -> str:
    return _ANY.sub(" ", text)


def _speech(raw: str) -> Reply:
    text = _without_tokens(raw)
    # Markup that was wrapped around a token is no speech.
    if text != raw and not any(character.isalnum() for character in text):
        return Reply("silence")
    text = storable(text)
    return Reply("speech", text) if len(text) >= SHORTEST_SPEECH else Reply("silence")
