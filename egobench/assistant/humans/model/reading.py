"""A model Human's reply, read leniently."""

import re
from dataclasses import dataclass, replace

from taskpacks import Command, CommandError, parse_command

_PART = r"<{0}>(.*?)(?:</{0}>|(?=<(?:reasoning|action|speak)>)|$)"
_NOTHING = re.compile(r"\W*(?:none|nothing|empty|no action|n/a|null)?\W*", re.IGNORECASE)
_COMMAND = re.compile(r"\[\w+\][^\[\n]*")
_MOVING = re.compile(r"(?:walk_?)?forward|turn_?(?:left|right)", re.IGNORECASE)
_COUNT = re.compile(r"\(\s*(\d+(?:\.\d+)?)\s*\)")
_PUTTING = ("put", "puton", "putinside", "putin", "putback", "insert")


@dataclass(frozen=True)
class Intent:
    reasoning: str
    commands: tuple[Command, ...]
    speech: str


def read_reply(text: str, held: str | None) -> Intent:
    """`held` is the handle of what is in hand. Raises `CommandError`, with a text for the model."""
    found = [
        re.search(_PART.format(tag), text, re.DOTALL | re.IGNORECASE)
        for tag in ("reasoning", "action", "speak")
    ]
    if not (found[1] or found[2]):
        raise CommandError("it had neither <action> nor <speak>")
    reasoning, action, speech = (
        "" if not part or _NOTHING.fullmatch(part[1]) else part[1].strip() for part in found
    )
    commands = tuple(_repaired(line, held) for line in _COMMAND.findall(action))
    if action and not commands:
        raise CommandError("<action> must hold commands such as [Grab] <handle> (1)")
    return Intent(reasoning, commands, speech)


def _repaired(line: str, held: str | None) -> Command:
    verb, _, rest = line.partition("@place_spot")[0].partition("]")
    handles = re.findall(r"<([^<>]+)>", rest) or re.findall(r"\b[A-Za-z]\w*", rest)
    if verb[1:].lower() == "wait":
        return Command("Wait")
    if re.match(r"\s*\d", rest):
        return parse_command(f"{verb}] {rest.strip(' ,;.`')}")
    if _MOVING.fullmatch(verb[1:]) and (count := _COUNT.search(rest)):
        # Without a unit, (1) is only the habit of ending every command so.
        amount = f"{count[1]} {' '.join(handles)}" if handles or count[1] != "1" else ""
        return parse_command(f"{verb}] {amount}")
    if verb[1:].lower() in _PUTTING and len(handles) == 1 and held:
        handles.insert(0, held)
    command = parse_command(f"{verb}] " + " ".join(f"<{handle}> (1)" for handle in handles))
    return replace(command, indices=())
