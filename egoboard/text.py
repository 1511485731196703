"""Other people's text, and shares, for a terminal."""


def printable(value: object) -> str:
    """Names are other people's text, and must not steer the terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in str(value))


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"
