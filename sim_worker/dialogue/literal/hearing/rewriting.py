"""Tables of rewrites over text whose words are lower case and one space apart."""

import re


def any_of(words: str) -> str:
    """A pattern for any of these words. An underscore joins the words of a phrase."""
    phrases = sorted(words.split(), key=len, reverse=True)
    return "(?:" + "|".join(phrase.replace("_", " ") for phrase in phrases) + ")"


def whole_words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\S)(?:{pattern})(?!\S)")


class Rewrites:
    """Each rule replaces whole words, and sees what the rules before it left."""

    def __init__(self, *rules: tuple[str, str]) -> None:
        self._rules = [(whole_words(pattern), result) for pattern, result in rules]

    def __call__(self, text: str) -> str:
        for pattern, result in self._rules:
            text, changes = pattern.subn(result, text)
            if changes:
                text = " ".join(text.split())
        return text


DETERMINER = any_of("the a an that this these those your my its their another both all each every")
PRONOUN = any_of("it them that this these those")
PLACE_WORD = any_of(
    "in on at inside into onto within atop upon next beside by near behind under beneath above "
    "between to from over there here"
)
