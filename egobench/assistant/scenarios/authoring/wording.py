"""Small pieces of English."""

from collections.abc import Iterable

ORDINALS = (
    "first",
    "second",
    "third",
    "fourth",
    "fifth",
    "sixth",
    "seventh",
    "eighth",
    "ninth",
    "tenth",
)
NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")


def listed(things: Iterable[object], last: str = "and") -> str:
    *others, final = map(str, things)
    return f"{', '.join(others)} {last} {final}" if others else final


def sentence(text: object) -> str:
    """Unlike `str.capitalize`, this leaves names and codes as they are."""
    words = str(text)
    return words[0].upper() + words[1:]


def dollars(cents: int) -> str:
    return f"${cents // 100}.{cents % 100:02}"


def clock(minutes: int) -> str:
    return f"{minutes // 60:02}:{minutes % 60:02}"
