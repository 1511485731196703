"""A task's objects, in the words that a reviewer reads."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping

from taskpacks import Command, TaskPack


class Names:
    def __init__(
        self, plain: Mapping[str, str], pack: TaskPack | None = None, rubric_text: str = ""
    ) -> None:
        self._plain = plain
        self._uses = Counter(plain.values())
        self._entities = pack.world.entities if pack else {}
        self._rubric_words = _words(rubric_text)

    def of(self, key: str) -> str:
        """With its key or category added, where a look-alike or the rubric's wording needs that."""
        name = self._plain.get(key) or _spaced(key)
        if self._uses[name] > 1:
            *stem, tag = key.split("_")
            repeats_name = stem and set(stem) <= set(name.split())
            return f"{name} #{tag}" if repeats_name else f"{name} ({_spaced(key)})"
        category = self._entities[key].cat if key in self._entities else ""
        for other in (category, key):
            if (_words(other) - _words(name)) & self._rubric_words:
                return f"{name} ({_spaced(other)})"
        return name

    def sharpen(self, sentence: str, command: Command) -> str:
        """A narrated command, saying which of several look-alikes it means."""
        keys = list(command.keys[::-1] if command.family == "pour" else command.keys)

        def exact(match: re.Match[str]) -> str:
            key = next((key for key in keys if self._plain.get(key) == match[0]), None)
            return self.of(keys.pop(keys.index(key))) if key else match[0]

        names = [self._plain[key] for key in keys if key in self._plain]
        return re.sub(any_of(names), exact, sentence) if names else sentence

    def gloss(self, text: str) -> str:
        """A criterion, with the plain name after each key that it cites."""

        def explained(match: re.Match[str]) -> str:
            name = self._plain.get(key := match[0])
            return f"{key} ({name})" if name and name != _spaced(key) else key

        return re.sub(r"\w+_\w+", explained, text)


def any_of(names: Iterable[str]) -> str:
    """A pattern for any of these, as whole words."""
    longest_first = sorted(names, key=len, reverse=True)
    return rf"(?<!\w)(?:{'|'.join(map(re.escape, longest_first))})(?!\w)"


def _words(text: str) -> set[str]:
    return set(re.findall(r"[a-z]{4,}", text.lower()))


def _spaced(key: str) -> str:
    return key.replace("_", " ")
