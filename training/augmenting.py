"""Makes endless variants of the corpus, each with a reading that is still right."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from random import Random

from egobench.assistant.humans.literal.lexicon import NUMBERS, ORDINALS
from egobench.assistant.humans.literal.tokens import FIRST, sentences, tokenize, words_of
from egoworld.catalogue import COLOURS, categories
from training.examples import Example, Token
from training.grafting import PRONOUNS, Grafter

_ORDINALS = [*(it for it, rank in ORDINALS.items() if rank > 1), "2nd", "3rd", "4th", "5th", "13th"]
_NUMBERS = [*NUMBERS][2:20]
_TWO_FACED = {"can", "watch", "left", "date", "light", "switch", "top", "door", "lid", "cover"}
"""Names of things that are more often something else."""
_POINTING = PRONOUNS | {*words_of("door lid label back hold hand nothing yet only so")}
_POINTING |= {*words_of("wait stop instead sorry wrong no then first now go")}
"""Words by which a sentence may bear on its neighbours."""
_SELF_CONTAINED = {"put on", "put in", "put to", "look", "close", "on", "off", "go"}
_LAST = {*words_of("later only yet nothing now last pending first before after")}
"""Words that would clash with a further job."""
_VERBS = {
    *words_of("take pick grab get put place move set go walk head step turn switch look show")
}
_VERBS |= {*words_of("open close shut cut wipe pour stir sit stand scan check inspect read bring")}
_AND = (", then", ", then", "and", ", and", ", and then", "and then", ",", "; then", "then")
_THEN = ("Then", "Then,", "Next,", "After that,", "\n", "", "And then", "Once that's done,")


def _classes() -> dict[str, list[tuple[str, ...]]]:
    """Each word, with the names that could stand in its place."""
    kinds: dict[object, set[str]] = defaultdict(set)
    for it in categories().values():
        can = it.affordances & {"openable", "toggleable", "cuttable", "wiper", "blade", "container"}
        kinds[it.furniture, can, "surface" in it.affordances and it.furniture] |= {*it.names}
    groups = [sorted(names) for names in kinds.values()]
    groups += [_ORDINALS, _NUMBERS, [*map(str, range(3, 21))], sorted(COLOURS)]
    groups += [["left", "right"], ["leftmost", "rightmost"]]
    classes: dict[str, list[tuple[str, ...]]] = defaultdict(list)
    for group in groups:
        for word in {*group} - _TWO_FACED - {"right"}:
            classes[word] += [tuple(tokenize(it)) for it in group if " of " not in it]
    return dict(classes)


def _renamed(example: Example, tag: str) -> Example:
    def new(thing: str) -> str:
        return thing if thing in ("", "it", "there") else thing + tag

    return replace(
        example,
        said=tuple(it._replace(things=(*map(new, it.things),)) for it in example.said),
        steps=tuple((act, new(thing), new(target)) for act, thing, target in example.steps),
        facts=tuple((new(thing), link, new(other)) for thing, link, other in example.facts),
        traits=frozenset((new(thing), trait) for thing, trait in example.traits),
    )


def _plain(text: str) -> tuple[Token, ...]:
    return (*map(Token, tokenize(text)),)


def _looks_back(example: Example) -> bool:
    return any(it in ("it", "there") for each in (*example.steps, *example.facts) for it in each)


def _sentences(example: Example) -> list[tuple[Token, ...]]:
    numbered = zip(sentences([it.text for it in example.said])[FIRST:], example.said, strict=True)
    return [(*(it for _, it in group),) for _, group in groupby(numbered, lambda it: it[0])]


def _is_aside(sentence: Sequence[Token], example: Example) -> bool:
    tied = _POINTING | {it.text.lower() for it in example.said if it.things}
    is_loose = not any(it.text.lower() in tied for it in sentence)
    return is_loose and len(sentence) > 4 and sentence[-1].text in ".!"


def _starts_afresh(rest: Sequence[Sequence[Token]], at: int, example: Example) -> bool:
    """Whether these sentences would mean the same with a remark before them."""
    if not at:
        return not _looks_back(example)
    opener = rest[0][0].text
    return opener.istitle() and not any(it.text.lower() in PRONOUNS for each in rest for it in each)


def _is_a_clause(example: Example) -> bool:
    """Whether it is one plain imperative, which could be joined to another."""
    words = [it.text.lower() for it in example.said]
    is_plain = words[0] in _VERBS and words[-1] == "." and {*words[:-1]}.isdisjoint(".,!?;:—\n")
    is_whole = {*words}.isdisjoint(_LAST) and not (example.cues or _looks_back(example))
    return bool(example.steps) and is_plain and is_whole


def _joined(said: Sequence[Token], parts: Sequence[Example]) -> Example:
    return Example(
        (*said,),
        steps=tuple(it for part in parts for it in part.steps),
        facts=tuple(it for part in parts for it in part.facts),
        traits=frozenset(it for part in parts for it in part.traits),
    )


def _listed(jobs: Sequence[Example], rng: Random) -> Example:
    jobs = [_renamed(it, str(n)) for n, it in enumerate(jobs)]
    bullet, said = rng.choice(("", "", "", "", "\n{}.", "\n{}.", "\n- ")), list[Token]()
    for n, job in enumerate(jobs):
        is_ended = not n or said[-1].text in ".!?" or bullet
        said += _plain("." * (not is_ended))
        said += _plain(bullet.format(n + 1) or rng.choice(_THEN) * bool(n)) + job.said
    return _joined(said[said[0].text == "\n" :], jobs)


def _reworded(example: Example, new: Mapping[str, tuple[str, ...]]) -> Example:
    said: list[Token] = []
    for token in example.said:
        case = str.upper if token.text.isupper() else str.title if token.text.istitle() else str
        words = new.get(token.text.lower())
        said += [token._replace(text=case(it)) for it in words] if words else [token]
    held = (it for word in example.held.split() for it in new.get(word, (word,)))
    return replace(example, said=(*said,), held=" ".join(held))


class Augmenter:
    def __init__(self, examples: Sequence[Example]) -> None:
        self._classes = _classes()
        self._grafted = Grafter(examples)
        replies = [it for it in examples if it.context == "reply" and not it.cues]
        # Most errors are in replies of several steps, so those are drawn more often.
        self._draws = [n for n, it in enumerate(examples) for _ in range(1 + bool(it.steps[1:]))]
        self._jobs = [n for n, it in enumerate(examples) if self._is_a_job(it) and not it.held]
        self._short_jobs = [examples[n] for n in self._jobs if self._is_an_item(examples[n])]
        tops = (it for it in categories().values() if it.furniture and "surface" in it.affordances)
        self._furniture = sorted(
            {it for each in tops for it in each.names if it.isalpha()} - _TWO_FACED
        )
        self._clauses = [n for n, it in enumerate(examples) if _is_a_clause(it)]
        self._names = sorted(
            {it for each in categories().values() for it in each.names if not each.furniture}
        )
        self._helds = sorted({it.held for it in examples if it.held})
        steady = (it for it in replies if not it.steps or self._is_a_job(it))
        self._asides = [it for each in steady for it in _sentences(each) if _is_aside(it, each)]

    @staticmethod
    def _is_a_job(example: Example) -> bool:
        """Whether it leaves the hand free, and nothing in it would clash with a further job."""
        acts, words = {it[0] for it in example.steps}, {it.text.lower() for it in example.said}
        is_plain = acts and acts <= _SELF_CONTAINED
        is_last = words & _LAST
        is_reply = example.context == "reply" and not example.cues
        return bool(is_plain and is_reply and not is_last and not _looks_back(example))

    def _is_an_item(self, job: Example) -> bool:
        """Whether it is one short step, with a thing whose name can be changed."""
        words = [it.text.lower() for it in job.said]
        own = (it.text.lower() for it in job.said if job.steps[0][1] in it.things)
        is_short = len(words) < 18 and not job.steps[1:] and {*words[:-1]}.isdisjoint(".!?;,")
        return is_short and any(it in self._classes for it in own)

    def __call__(self, rng: Random) -> Example:
        if (chance := rng.random()) < 0.03:
            example = _listed(self._some_jobs(rng), rng)
        elif chance < 0.05:
            example = _listed(self._like_jobs(rng), rng)
        elif chance < 0.11:
            example = self._chained(rng)
        else:
            example = self._grafted(rng.choice(self._draws), rng)
        example = self._in_another_context(example, rng)
        if example.context != "opening" and rng.random() < 0.3:
            example = self._with_asides(example, rng)
        example = _reworded(example, self._other_words(example, rng.choice((0, 0.2, 0.5)), rng))
        example = self._with_other_print(example, rng)
        return self._untidy(example, rng)

    def _some_jobs(self, rng: Random) -> list[Example]:
        count, jobs = rng.choice((2, 2, 2, 2, 3, 3, 4, 5, 7, 10)), list[Example]()
        while len(jobs) < count:
            job = self._grafted(rng.choice(self._jobs), rng)
            jobs += [job] * (len(job.said) < 20 + 70 // count)
        return jobs

    def _like_jobs(self, rng: Random) -> list[Example]:
        """Short jobs in the same words, among the same few pieces of furniture."""
        job, pieces = rng.choice(self._short_jobs), rng.sample(self._furniture, rng.randint(3, 6))
        places = sorted({it.text.lower() for it in job.said if it.things} & {*self._furniture})
        jobs = []
        for _ in range(rng.choice((2, 3, 3, 4, 4, 5, 6, 8, 12))):
            same = zip(places, rng.sample(pieces, len(pieces)), strict=False)
            jobs.append(_reworded(job, self._other_words(job, 1, rng) | {a: (b,) for a, b in same}))
        return jobs

    def _chained(self, rng: Random) -> Example:
        """Short orders of any kind, in one sentence."""
        numbers = rng.choices(self._clauses, k=rng.choice((2, 2, 2, 3, 4)))
        clauses = [_renamed(self._grafted(it, rng), str(n)) for n, it in enumerate(numbers)]
        said = list(clauses[0].said)
        for first, *rest in (it.said for it in clauses[1:]):
            said[-1:] = (*_plain(rng.choice(_AND)), first._replace(text=first.text.lower()), *rest)
        return _joined(said, clauses)

    def _in_another_context(self, example: Example, rng: Random) -> Example:
        """An order is an order, though the wearer has just asked something or holds something."""
        if example.context != "opening" and rng.random() < 0.12:
            example = replace(example, context="reply" if example.context == "asked" else "asked")
        if example.context != "opening" and not _looks_back(example) and rng.random() < 0.15:
            example = replace(example, held="" if example.held else rng.choice(self._helds))
        return example

    def _with_asides(self, example: Example, rng: Random) -> Example:
        """With remarks taken out, or put in where they cannot steal a pronoun."""
        parts = _sentences(example)
        if self._is_a_job(example) and rng.random() < 0.3:
            parts = [it for it in parts if not _is_aside(it, example)]
        else:
            for _ in range(rng.choice((1, 1, 1, 1, 1, 2, 2, 3, rng.randrange(25)))):
                if parts[-1][-1].text not in ".!?\n":
                    parts[-1] += _plain(".")
                free = (n for n in range(len(parts)) if _starts_afresh(parts[n:], n, example))
                parts.insert(rng.choice([*free, len(parts)]), rng.choice(self._asides))
        return replace(example, said=tuple(it for part in parts for it in part))

    def _other_words(
        self, example: Example, rate: float, rng: Random
    ) -> dict[str, tuple[str, ...]]:
        words = [it.text.lower() for it in example.said]
        pairs = zip(("", *words), words, example.said, strict=False)
        named = {word for before, word, it in pairs if it.things or before == "the"}
        named -= {"left"} if {"left", "right"} & {it[0] for it in example.steps} else set()
        return {
            it: rng.choice(self._classes[it])
            for it in sorted(named & self._classes.keys())
            if rng.random() < rate and f"{it}s" not in words
        }

    def _with_other_print(self, example: Example, rng: Random) -> Example:
        """With another heading, which now and then stands for the thing, as in 'take "Oats"'."""
        said = list(example.said)
        places = [n for n, it in enumerate(said) if it.is_print and len(it.things) == 1]
        if not places or rng.random() < 0.5:
            return example
        first = said[start := rng.choice(places)]
        run = [n for n in places if said[n].things == first.things]
        start, end = run[0], run[-1] + 1
        if len(run) != end - start:
            return example
        figure = str(rng.randrange(1, rng.choice((10, 1000))))
        name = rng.choice((str.title, str.upper, str.capitalize))(rng.choice(self._names))
        texts = (name, name, name, f"{name} {figure} g", figure, rng.choice("ABKMRT") + figure[0])
        said[start:end] = new = [first._replace(text=it) for it in tokenize(rng.choice(texts))]
        others = [
            n for n, it in enumerate(said) if first.things[0] in it.things and not it.is_print
        ]
        beside = (start - 1 - (said[start - 1].text == '"'), start + len(new), start + len(new) + 1)
        if (
            len(others) == 1
            and others[0] in beside
            and said[others[0]].things == first.things
            and rng.random() < 0.4
        ):
            del said[others[0]]
        return replace(example, said=(*said,))

    def _untidy(self, example: Example, rng: Random) -> Example:
        said, chance = list(example.said), rng.random()
        if chance < 0.05:
            said = [it._replace(text=it.text.lower()) for it in said]
            said = [it for it in said if it.text not in ".,!" or chance > 0.02]
        elif chance < 0.06:
            said = [it._replace(text=it.text.upper()) for it in said]
        elif chance < 0.09:
            said = [it for it in said if it.things or it.text.lower() not in ("the", "a")]
        elif chance < 0.13 and len((token := said[at := rng.randrange(len(said))]).text) > 3:
            text, n = token.text, rng.randrange(1, len(token.text) - 1)
            said[at] = token._replace(text=text[:n] + text[n + 1] + text[n] + text[n + 2 :])
        return replace(example, said=(*said,)) if said else example
