"""Where a noun phrase starts and ends among tokens, and what it says of its thing."""

from collections.abc import Sequence
from dataclasses import replace

from egobench.assistant.humans.literal import lexicon
from egobench.assistant.humans.literal.lexicon import COLOUR_WORDS, DEEDS, PRESENT, stem
from egobench.assistant.humans.literal.meaning import IT, SIDES, Phrase
from egobench.assistant.humans.literal.naming import Namer
from egobench.assistant.humans.literal.tokens import END, Token, link, noun

OPENERS = ("determiner", "pronoun", "quote")
STOPS = ("end", "pause", "break")
_MARKS = {"empty": "unknown", "lower": "bottom", "back": "back", "front": "front", "rear": "back"}
_IN_TIME = {(it, "first") for it in ("that", "this", "'s")}


class NounChunker:
    def __init__(self, tokens: Sequence[Token], namer: Namer) -> None:
        self._tokens, self._namer, self._known = tokens, namer, namer.vocabulary
        self._at = 0
        self._out: list[Token] = []

    def __getitem__(self, ahead: int) -> Token:
        return self._tokens[at] if 0 <= (at := self._at + ahead) < len(self._tokens) else END

    def _next_word(self, ahead: int = 1) -> Token:
        while self[ahead].tag == "cue" or self[ahead].word.endswith("ly"):
            ahead += 1
        return self[ahead]

    def _last(self, *skipped: str) -> Token:
        return next((it for it in reversed(self._out) if it.tag not in ("cue", *skipped)), END)

    def _emit(self, length: int, *tokens: Token) -> bool:
        self._out += tokens
        self._at += length
        return True

    def _noun_phrase(self) -> bool:
        token, after, last = self[0], self[1], self._last()
        if token.tag == "pronoun":
            is_inside = token.value == "interior"
            phrase = replace(IT[0], aspect="interior") if is_inside else Phrase(pronoun=token.value)
            return self._emit(1, noun(phrase))
        if token.tag == "spot" or (token.form == "adjoins" and self._last("pause").phrase):
            return self._emit(1, noun(spot(token)))
        if token.means("link", "print"):
            return self._print()
        determined = token.tag == "determiner"
        if not (determined or self._starts_bare(token, last, after)):
            return False
        phrase, length = self._body(Phrase(determiner=token.value * determined), int(determined))
        if self[length].word == "'s" and self._owns(phrase, self[length + 1]):
            owned, end = self._body(Phrase(determiner="the"), length + 1)
            owned = replace(owned, words=owned.words or ("one",))
            return self._emit(end, noun(owned), link("of"), noun(replace(phrase, determiner="the")))
        if phrase.words == ("next",) and self[length].tag in STOPS:
            phrase = replace(phrase, words=("next", "one"))
        word = "camera" if (phrase.last, last.value) == ("glasses", "aim") else stem(phrase.last)
        if word in DEEDS and (word not in self._known.heads or last.value == "aim"):
            said = " ".join((*phrase.marks, *phrase.words))
            return self._emit(length, Token(said, "verb", DEEDS[word], "noun"))
        if length > determined and phrase != Phrase(determiner="that", count=phrase.count):
            return self._emit(length, noun(phrase))
        if not determined or (token.word == "that" and after.tag in ("subject", *OPENERS)):
            return False
        if token.value == "that" or (token.value, last.tag) == ("all", "verb"):
            pronoun = "it" if token.word in ("that", "this") else "them"
            return self._emit(length, noun(Phrase(pronoun=pronoun)))
        is_one = token.value == "other" or token.word.startswith("one")
        return self._emit(1, *[noun(phrase)] * is_one)

    def _owns(self, owner: Phrase, after: Token) -> bool:
        """As in "the desk's printer", or "the desk's" for short."""
        is_named = self._known.is_noun(after.word) or after.tag in ("mark", "ordinal")
        is_left_out = after.tag in STOPS and self._namer.is_furniture(owner)
        return bool(self._namer.noun(owner)) and (is_named or is_left_out)

    def _print(self) -> bool:
        length = 1 + (self[1].tag in ("word", "quote", "number", "mark", "verb"))
        while self[length - 1].tag != "quote" and stem(self[length].word) in self._known.words:
            length += 1
        printed = " ".join(self[ahead].word for ahead in range(1, length)).split()
        if printed and self[1].word not in ("for", "me") and self[1].tag != "determiner":
            return self._emit(length, noun(Phrase("is", printed=tuple(printed))))
        that = [Token("that", "that")] * (self[1].tag == "determiner" and self[1].word != "that")
        return self._emit(1, Token(self[0].word, "verb", "report", "s"), *that)

    def _starts_bare(self, token: Token, last: Token, after: Token) -> bool:
        """Whether a noun phrase starts here, with no article."""
        known, word = self._known, token.word
        names_next = after.tag in ("word", "verb") and known.knows(after.word)
        names_next |= after.tag in ("quote", "mark") or after.word == "one"
        if token.tag == "ordinal" and last.value == "then" and after.tag == "end":
            return True
        if token.tag == "ordinal" or word in SIDES:
            is_heading = after.tag == "verb" or after.word in ("thing", "step")
            return token.form == "adjoins" or after.word == "of" or (names_next and not is_heading)
        if token.tag == "number" or word == "can":
            return last.tag == "link" or (after.word == "of" if word == "can" else names_next)
        is_asked_for = last.value == "give" or last.word in (*lexicon.REQUESTS, "get")
        if word in DEEDS and after.value in ("of", "on", "at") and is_asked_for:
            # As in "provide view of desk".
            return True
        if token.tag == "verb":
            is_name = (stem(word), stem(after.word)) in known.compounds or stem(word) in known.heads
            return is_name and after.tag not in (*OPENERS, "particle") and last.tag != "noun"
        if token.tag != "word" or word in ("'s", "for", "me", "us", "need", "want", "like"):
            return token.tag in ("quote", "mark")
        if known.is_noun(word) or stem(word) in (*COLOUR_WORDS, "one", *known.rooms, *DEEDS):
            return after.tag not in OPENERS[:2] or last.tag not in ("end", "break", "modal")
        if last.tag == "noun" or after.tag == "determiner" or word.endswith("ly"):
            return False
        names_next |= after.word in ("'s", "side", *DEEDS)
        return names_next or last.tag in ("link", "verb") or known.knows(word)

    def _body(self, phrase: Phrase, length: int) -> tuple[Phrase, int]:
        """Take in words for as long as they can be part of one name."""
        while True:
            token, after, words, head = self[length], self[length + 1], phrase.words, phrase.last
            headed = head == "one" or (self._known.is_noun(head) and head not in COLOUR_WORDS)
            headed &= not (words == ("one",) and length == 1 and token.form in ("small", "base"))
            if token.word == "'s":
                is_owner = after.tag in ("word", "verb", "mark", "quote", "be", "end")
                is_part = stem(after.word) in lexicon.ASPECTS and after.tag != "mark"
                if not is_owner or (headed and not is_part):
                    return phrase, length
                phrase = replace(phrase, words=tuple(filter(self._known.knows, words)))
            elif token.tag == "quote":
                phrase = replace(phrase, printed=(*phrase.printed, *token.word.split()))
            elif (self[length - 1].word, token.word) in _IN_TIME and after.tag in STOPS:
                return phrase, length
            elif headed or (words and token.tag in ("ordinal", "mark") and after.tag != "word"):
                if not self._may_follow(head, token, after):
                    return phrase, length
                phrase = replace(phrase, words=(*words, token.word))
            elif more := _qualified(phrase, token, after):
                phrase = more
            elif self._may_precede(phrase, token, after):
                phrase = replace(phrase, words=(*words, token.word.split()[0]))
            elif token.word not in ("very", "only", "labeled", "labelled", "other") or not length:
                return phrase, length
            length += 1

    def _may_follow(self, head: str, token: Token, after: Token) -> bool:
        known, word = self._known, stem(token.word)
        if token.word in PRESENT and after.tag == "determiner":
            return False
        is_compound = (stem(head), word) in known.compounds and token.tag in ("word", "verb")
        if is_compound or {stem(head), word} <= known.rooms or word in ("top", "room", "area"):
            return True
        if token.word == "can":
            return after.tag in (*STOPS, "link", "spot", "do") or after.form == "s"
        has_object = token.tag == "verb" and after.tag in OPENERS
        if token.tag not in ("word", "verb", "number") or has_object or token.word in PRESENT:
            return False
        if word in lexicon.ASPECTS and token.form != "s":
            return head != "one" or after is END
        is_code = word in known.words and (len(word) == 1 or not word.isalpha())
        is_name = known.is_noun(word) and (token.tag == "word" or word in known.heads)
        continues = token.tag == "word" and word in known.words and known.is_noun(after.word)
        return head != "one" and word != "for" and (is_code or is_name or continues)

    def _may_precede(self, phrase: Phrase, token: Token, after: Token) -> bool:
        known, word, words = self._known, token.word, phrase.words
        if token.tag in ("word", "number"):
            is_verb = words and word.endswith(("ly", "ed")) and after.tag != "word"
            is_grammar = word in ("for", "me", "which", "where", "whose", "lying", "wants", "needs")
            return not is_grammar and (not is_verb or known.knows(word))
        is_first = not words and (phrase.determiner not in ("that", "") or phrase.is_placed)
        before_noun = after.word == "one" or (after.tag == "word" and known.is_noun(after.word))
        if word == "can":
            return is_first or after.tag not in ("verb", "be", "not", "cue")
        if token.tag != "verb":
            is_adjective = word in (
                "next",
                "wrong",
                "incorrect",
                "correct",
                "back",
                "inside",
                "about",
                "closer",
            )
            is_noun = (word, words) == ("stop", ("next",)) or (word == "closed" and before_noun)
            return is_noun or (is_adjective and not words and (is_first or token.tag == "cue"))
        is_noun = stem(word) in (*known.heads, *known.rooms, *lexicon.SPOTS)
        is_noun &= not (word in PRESENT and after.tag == "determiner")
        if phrase.determiner == "that" and not words:
            return is_noun or before_noun or (self[0].word.endswith("se") and token.form == "s")
        is_finite = token.form == "s" and (bool(words) or phrase.is_placed)
        is_finite |= token.form == "ed" and phrase.is_placed and not before_noun
        is_adjective = is_first or phrase == Phrase() or before_noun
        return is_noun or word.split()[0] in DEEDS or (is_adjective and not is_finite)


def spot(token: Token) -> Phrase:
    if token.value.startswith("its_"):
        return Phrase(f"{token.value[4:]}_of", pronoun="it")
    if token.tag == "ordinal" or token.value in SIDES:
        rank, *more = (SIDES.get(it) or int(it) for it in token.value.split())
        return Phrase("is", rank=rank, more=tuple(more))
    return Phrase("is", marks=(token.value,))


def _qualified(phrase: Phrase, token: Token, after: Token) -> Phrase | None:
    """With a rank, a count or a mark added, if the token is one."""
    word, marks = token.word, phrase.marks
    if token.tag == "ordinal":
        marks += () if token.form else ("uncounted",)
        return replace(phrase, rank=spot(token).rank, more=spot(token).more, marks=marks)
    if token.tag == "number" and int(token.value) <= 16 and after.word not in ("g", "l", "kg"):
        return replace(phrase, count=int(token.value))
    if token.means("mark", *SIDES) or (word in SIDES and not (phrase.words or phrase.count)):
        marks += ("unsure",) if word == "right" and after.word != "of" else ()
        side = SIDES.get(word) or SIDES[token.value]
        more = tuple(side * (n + 1) for n in range(1, phrase.count))
        return replace(phrase, rank=side, more=more, count=0, marks=marks)
    if token.tag == "mark" or (word in _MARKS and after.tag == "word"):
        return replace(phrase, marks=(*marks, _MARKS.get(word, token.value)))
    if token.value == "180":
        return replace(phrase, words=(*phrase.words, "180"))
    return phrase if word in ("whole", "entire") and after.tag == "word" else None
