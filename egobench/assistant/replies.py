"""The Assistant's reply grammar. Nothing is rejected: what is malformed is repaired or spoken."""

import re
from dataclasses import dataclass
from typing import Literal

SILENT, DONE, SPEAK, WARN = "$silent$", "$done$", "$interrupt$", "$error$"
SHORTEST_SPEECH = 2
LONGEST_SPEECH = 4000
"""Characters. A model that loops until its token cap is cut off here."""


@dataclass(frozen=True)
class Reply:
    mode: Literal["speech", "silence", "done"]
    text: str = ""

    def __str__(self) -> str:
        """The well-formed reply that means the same."""
        return {"speech": SPEAK + self.text, "silence": SILENT, "done": DONE}[self.mode]


def _token(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"`{{0,3}}(?:{pattern})`{{0,3}}", re.IGNORECASE)


def _word(word: str) -> str:
    return rf"\${word}(?:\$|\b)"


_WARN = _token(_word("error"))
_SPEAK = _token(_word("interrupt"))
_DONE = _token(_word("done") + r"|<done\s?/>")
_ANY = _token(_word("(?:error|interrupt|silent|done)") + r"|<done\s?/>")
_FAREWELL = re.compile(r"\W*(?:(?:all set|completed?|done|finished)\W*)?", re.IGNORECASE)


def parse_reply(raw: str) -> Reply:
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
