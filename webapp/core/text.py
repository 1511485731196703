"""Text from outside, on its way to a column."""


def storable(text: str) -> str:
    """PostgreSQL refuses NUL, which a log, an endpoint's error or a JSON file may hold."""
    return text.replace("\0", "\N{REPLACEMENT CHARACTER}")
