"""Finds the noun phrases among tokens, and strings them into descriptions."""

from collections.abc import Sequence
from dataclasses import replace

from egobench.assistant.humans.literal import lexicon
from egobench.assistant.humans.literal.lexicon import COLOUR_WORDS, stem
from egobench.assistant.humans.literal.meaning import Description, Phrase
from egobench.assistant.humans.literal.naming import Namer
from egobench.assistant.humans.literal.tokens import END, Token

_AUXILIARIES = ("be", "have", "do", "modal")
_OPENS_A_PHRASE = ("determiner", "pronoun", "quote")
_RESULTS = {"open": "open", "shut": "closed", "close": "near"}
_SIDES = {"left": 1, "right": -1}
_ALSO_ADJECTIVES = {
    "empty": "empty",
    "lower": "bottom",
    "back": "back",
    "front": "front",
    "rear": "back",
}
_PRESENT = {"is", "are", "lies", "stands", "sits", "rests", "remain", "remains", "lie", "stand"}
_RESTING = {"sitting", "lying", "standing", "resting", "located", "situated", "positioned", "left"}
_RESTING |= {"remaining", "hanging", "parked", "waiting", "currently", "right", "directly", "found"}
_HISTORY = {"look": "looked", "check": "looked", "take": "handled", "hold": "handled"}
_HISTORY |= {"put": "handled", "carry": "handled", "open": "opened", "turn": "looked"}


def chunk(tokens: Sequence[Token], namer: Namer) -> list[Token]:
    """The same tokens, with each noun phrase made one, and relative clauses made links."""
    return _Chunker(tokens, namer).run()


class _Chunker:
    def __init__(self, tokens: Sequence[Token], namer: Namer) -> None:
        self._tokens, self._namer, self._known = tokens, namer, namer.vocabulary
        self._at = 0
        self._out: list[Token] = []

    def run(self) -> list[Token]:
        while self._at < len(self._tokens):
            if not (self._whereabouts() or self._relative() or self._noun_phrase()):
                self._other()
        return self._out

    def _peek(self, ahead: int = 0) -> Token:
        at = self._at + ahead
        return self._tokens[at] if 0 <= at < len(self._tokens) else END

    def _next_word(self, ahead: int = 1) -> Token:
        while self._peek(ahead).tag == "cue" or self._peek(ahead).word.endswith("ly"):
            ahead += 1
        return self._peek(ahead)

    def _last(self, *, over_pause: bool = False) -> Token:
        skipped = ("cue", "pause") if over_pause else ("cue",)
        return next((it for it in reversed(self._out) if it.tag not in skipped), END)

    def _emit(self, token: Token | None, length: int = 1) -> bool:
        self._out += [token] if token else []
        self._at += length
        return True

    def _emit_phrase(self, phrase: Phrase, length: int = 1) -> bool:
        return self._emit(Token(" ".join(phrase.words), "noun", phrase=phrase), length)

    def _other(self) -> None:
        token, after = self._peek(), self._next_word()
        lists_contents = self._peek().value in (",", "and") and any(
            it.means("link", "with") for it in self._out[-2:-1]
        )
        if lists_contents and (
            after.value == "and" or (self._known.is_noun(after.word) and after.tag == "word")
        ):
            self._at += after.value == "and"
            token = Token("", "link", "with")
        elif token.word == "after" and self._peek(1).tag == "pause":
            token = Token("then", "break", "then")
        elif token.word == "to" and (after.form == "base" or after.tag in ("be", "have", "not")):
            is_place = self._known.is_noun(after.word) and stem(after.word) in self._known.heads
            token = token if is_place else Token("to", "infinitive")
        elif token.word == "'s":
            token = Token("is", "be", "is")
        elif token.word == "do" and after.tag in ("not", "subject", "verb"):
            token = Token("do", "do")
        elif token.tag == "ordinal":
            token = Token(token.word, "cue", "next" if token.value != "1" else "first")
        elif token.word in _RESULTS and self._is_result(after):
            token = Token(token.word, "particle", _RESULTS[token.word])
        elif token.word == "wait" and self._last().tag in ("end", "pause", "break"):
            token = Token("wait", "cue", "stop")
        elif token.word == "no" and self._peek(1).tag in ("word", "verb"):
            token = Token("no", "not")
        elif (
            token.word == "for"
            and after.form == "ing"
            and any(it.value == "use" for it in self._out[-2:])
        ):
            self._emit(Token("to", "infinitive"))
            token = replace(after, form="base")
        elif (
            token.word == "for"
            and self._last().phrase
            and stem(after.word) in self._known.words - self._known.rooms
        ):
            token = Token("for", "link", "for")
        elif token.word in ("left", "right") and self._last().tag not in ("subject", "have"):
            token = Token(token.word, "side", token.word)
        elif token.tag == "word" and token.word.endswith("ly"):
            token = Token(token.word, "cue", "polite")
        elif (
            token.form == "ing"
            and self._peek(-1).tag == "cue"
            and self._peek(-1).word.endswith(("by", "mind", "about"))
        ):
            token = replace(token, form="base")
        elif token.word in ("go", "come") and after.form == "base" and after.value != "other":
            token = Token(token.word, "cue", "please")
        elif token.word == "that":
            token = Token("that")
        self._emit(token)

    def _is_result(self, after: Token) -> bool:
        """As in "push it shut" and "pop open the door"."""
        last = self._last()
        if last.tag == "verb":
            return last.value not in ("go", "other")
        if last.tag == "word":
            return last.word in ("crack", "prise", "pry", "slam", "wide")
        return last.tag == "be" or (last.tag == "noun" and after.tag not in _OPENS_A_PHRASE)

    def _whereabouts(self) -> bool:
        """A "where" clause says where a thing came from, or what else is at a place."""
        if self._peek().word != "where" and not (
            self._peek(1).word == "which" and self._peek().tag == "link"
        ):
            return False
        start = 1 if self._peek().word == "where" else 2
        end = start
        while self._peek(end).tag not in ("end", "pause", "break", "subordinate"):
            end += 1
        said = [self._peek(ahead) for ahead in range(start, end)]
        past = any(it.form == "ed" or it.means("be", "was") or it.word == "had" for it in said)
        if said and said[0].tag in ("subject", "pronoun") and (past or said[0].tag == "subject"):
            if self._last().tag == "link":
                self._out.pop()
            return self._emit(
                Token("", "cue", "home" if past and self._peek(-1).value != "," else "polite"), end
            )
        verb = next(
            (n for n, it in enumerate(said) if it.word in _PRESENT or it.means("be", "was")), 0
        )
        is_last = all(it.tag == "cue" or it.word in _RESTING for it in said[verb + 1 :])
        if verb and is_last and said[0].tag == "determiner":
            self._emit(Token("", "link", "vacated" if past else "with"), end)
            self._out += chunk(said[:verb], self._namer)
            return True
        return self._emit(Token("where", "subordinate", "reason"))

    def _relative(self) -> bool:
        token, after = self._peek(), self._peek(1)
        last = self._last(over_pause=token.word in ("which", "whose", *_RESTING))
        if last.phrase is None or last.phrase.pronoun:
            return token.word == "which" and self._emit(Token("which", "subordinate", "reason"))
        if token.word in _RESTING and self._next_word().tag in ("link", "spot"):
            return self._emit(None)
        if token.word in ("holding", "showing", "carrying") and after.tag == "determiner":
            return self._emit(Token("", "link", "with"))
        if token.tag == "subject" and token.value != "me":
            return self._peek(-1).tag != "cue" and self._about_its_past(0)
        if token.word not in ("that", "which", "whose") or (
            token.word == "that" and after.word in ("one", "way")
        ):
            return False
        if after.tag == "subject":
            return self._about_its_past(1)
        if after.means("be", "is") or after.word in _PRESENT:
            then = self._next_word(2)
            if then.tag == "not":
                return self._emit(Token("not", "subordinate", "unlike"), 3)
            if (
                then.tag in ("link", "spot")
                or then.means("pronoun", "there", "here")
                or then.word in _RESTING
                or then.form == "adjoins"
            ):
                return self._emit(None, 2)
            if then.tag in ("determiner", "mark") or then.word in COLOUR_WORDS:
                return self._emit(Token("", "link", "is"), 2)
        elif after.tag == "have" or after.word in ("holds", "contains", "bears"):
            return self._emit(Token("", "link", "with"), 2 + (self._peek(2).word == "got"))
        if token.word == "that" and after.tag not in (*_AUXILIARIES, "verb", "cue"):
            return False
        if self._last().tag == "pause" and after.value in ("go", "belong", "must"):
            return self._emit_phrase(Phrase(pronoun="it"))
        if self._last().tag == "pause":
            return self._emit(Token("which", "subordinate", "reason"))
        length = 2
        while not self._ends_relative(self._peek(length)):
            length += 1
        return self._emit_phrase(Phrase("is", marks=("unknown",)), length)

    def _ends_relative(self, token: Token) -> bool:
        is_goal = token.means("link", "to", "into", "onto")
        return (
            is_goal
            or token.tag in ("end", "pause", "break", "modal")
            or token.word in ("is", "goes")
        )

    def _about_its_past(self, start: int) -> bool:
        """As in "the one you just looked at" and "the pen I saw on the desk"."""
        length = start + 1
        while self._peek(length).tag in (*_AUXILIARIES, "cue"):
            length += 1
        verb = self._peek(length)
        if verb.tag not in ("verb", "word") or self._peek(length + 1).tag in _OPENS_A_PHRASE:
            return False
        length += 1
        said = [self._peek(ahead).word for ahead in range(start, length)]
        while (
            (it := self._peek(length)).tag in ("particle", "cue", "ordinal")
            or it.word == "me"
            or (it.tag == "link" and self._peek(length + 1).tag != "determiner")
        ):
            said.append(it.word)
            length += 1
        if verb.word in ("want", "need", "require"):
            return self._emit(Token(verb.word, "cue", "wanted"), length)
        if verb.value in ("see", "leave", "find", "go") or (
            verb.value == "put" and it.tag == "link"
        ):
            return self._emit(None, length)
        mark = _HISTORY.get(verb.value, "unknown")
        marks = (mark, "first") if "first" in said else (mark,)
        return self._emit_phrase(Phrase("is", marks=marks), length)

    def _noun_phrase(self) -> bool:
        token, after = self._peek(), self._peek(1)
        if token.tag == "pronoun":
            aspect = token.value if token.value == "interior" else ""
            return self._emit_phrase(Phrase(pronoun="it" if aspect else token.value, aspect=aspect))
        if token.tag == "spot" or (
            token.form == "adjoins" and self._last(over_pause=True).tag == "noun"
        ):
            return self._spot(token)
        if token.means("link", "print"):
            length = 1
            while self._peek(length).tag in ("word", "quote", "number", "mark") or (
                length == 1 and self._peek(1).tag == "verb"
            ):
                length += 1
                if self._peek(length - 1).tag == "quote":
                    break
            printed = " ".join(self._peek(ahead).word for ahead in range(1, length)).split()
            if not printed or after.word in ("for", "me"):
                self._emit(Token(token.word, "verb", "report", "s"))
                return self._emit(
                    Token("that", "that")
                    if after.tag == "determiner" and after.word != "that"
                    else None,
                    0,
                )
            return self._emit_phrase(Phrase("is", printed=tuple(printed)), length)
        determined = token.tag == "determiner"
        if not (determined or self._starts_bare(token, after)):
            return False
        phrase, length = self._body(
            Phrase(determiner=token.value if determined else ""), int(determined)
        )
        if phrase == Phrase(determiner="that", count=phrase.count or 1):
            phrase = Phrase(pronoun="them")
        if length > determined:
            return self._emit_phrase(phrase, length)
        if not determined or (
            token.word == "that"
            and after.tag in ("subject", "determiner", "pronoun")
            and after.value != "there"
        ):
            return False
        if token.value == "that":
            return self._emit_phrase(Phrase(pronoun="them" if token.word.endswith("se") else "it"))
        if token.value == "all" and self._last().tag == "verb":
            return self._emit_phrase(Phrase(pronoun="them"))
        return self._emit_phrase(phrase) if token.value == "other" else self._emit(None)

    def _spot(self, token: Token) -> bool:
        if token.value.startswith("its_"):
            return self._emit_phrase(Phrase(f"{token.value[4:]}_of", pronoun="it"))
        if token.tag == "ordinal" or token.value in _SIDES:
            return self._emit_phrase(Phrase("is", rank=_SIDES.get(token.value) or int(token.value)))
        return self._emit_phrase(Phrase("is", marks=(token.value,)))

    def _starts_bare(self, token: Token, after: Token) -> bool:
        known, last = self._known, self._last()
        names_next = (
            after.tag in ("quote", "mark")
            or after.word == "one"
            or (after.tag in ("word", "verb") and known.knows(after.word))
        )
        if token.tag in ("quote", "mark"):
            return True
        if token.tag == "ordinal" or token.word in _SIDES:
            is_heading = after.tag == "verb" or after.word in ("thing", "step")
            return token.form == "adjoins" or after.word == "of" or (names_next and not is_heading)
        if token.tag == "number":
            return names_next or last.tag == "link"
        if token.word == "can":
            return after.word == "of" or last.tag in ("link", "verb")
        if token.tag == "verb":
            named = (stem(token.word), stem(after.word)) in known.compounds or stem(
                token.word
            ) in known.heads
            return named and after.tag not in (*_OPENS_A_PHRASE, "particle") and last.tag != "noun"
        if (
            token.tag != "word"
            or token.word in ("'s", "for", "me", "us")
            or (token.word.endswith("ly") and not known.knows(token.word))
        ):
            return False
        is_name = (
            known.is_noun(token.word)
            or token.word in COLOUR_WORDS
            or stem(token.word) in known.rooms
        )
        if is_name or token.word == "one":
            return not (
                after.tag in ("determiner", "pronoun")
                and last.tag in ("end", "break", "modal", "infinitive")
            )
        if last.tag == "noun" or after.tag == "determiner":
            return False
        return (
            names_next
            or after.word in ("'s", "side")
            or last.tag in ("link", "verb")
            or (known.knows(token.word) and token.word not in lexicon.REQUESTS)
        )

    def _body(self, phrase: Phrase, length: int) -> tuple[Phrase, int]:
        """Take in words for as long as they can be part of one name."""
        words: list[str] = []
        while True:
            token, after = self._peek(length), self._peek(length + 1)
            is_numeral = (
                words == ["one"]
                and length == 1
                and token.tag in ("word", "verb")
                and token.form != "s"
            )
            headed = bool(words) and self._is_head(words[-1]) and not is_numeral
            if token.word == "'s":
                if words and (
                    after.tag not in ("word", "verb", "mark", "quote", "be", "end")
                    or (headed and not self._may_follow(words[-1], after, END))
                ):
                    break
                words = [it for it in words if self._known.knows(it)]
            elif token.tag == "quote":
                phrase = replace(phrase, printed=(*phrase.printed, *token.word.split()))
            elif headed or (words and token.tag in ("ordinal", "mark") and after.tag != "word"):
                if not self._may_follow(words[-1], token, after):
                    break
                words.append(token.word)
            elif token.word in ("whole", "entire") and after.tag == "word":
                pass
            elif token.value == "180":
                words.append("180")
            elif token.tag == "ordinal":
                soft = () if token.form else ("uncounted",)
                phrase = replace(phrase, rank=int(token.value), marks=phrase.marks + soft)
            elif (
                token.tag == "number"
                and int(token.value) <= 12
                and after.word not in ("g", "l", "kg")
            ):
                phrase = replace(phrase, count=int(token.value))
            elif (token.value in _SIDES and token.tag == "mark") or (
                token.word in _SIDES and not words and not phrase.count
            ):
                unsure = ("unsure",) if token.word == "right" and after.word != "of" else ()
                rank = _SIDES[token.value if token.tag == "mark" else token.word]
                phrase = replace(phrase, rank=rank, marks=phrase.marks + unsure)
            elif token.tag == "mark" or (token.word in _ALSO_ADJECTIVES and after.tag == "word"):
                phrase = replace(
                    phrase, marks=(*phrase.marks, _ALSO_ADJECTIVES.get(token.word, token.value))
                )
            elif self._may_precede(phrase, words, token, after):
                words += token.word.split()[:1]
            elif not (token.word in ("very", "only", "labeled", "labelled", "other") and length):
                break
            length += 1
        return replace(phrase, words=tuple(words)), length

    def _is_head(self, word: str) -> bool:
        return word in ("one", "ones") or (self._known.is_noun(word) and word not in COLOUR_WORDS)

    def _may_follow(self, noun: str, token: Token, after: Token) -> bool:
        known, word = self._known, stem(token.word)
        if (stem(noun), word) in known.compounds and word != "of":
            return True
        if token.word == "can":
            return after.tag in ("link", "end", "pause", "break", "spot")
        if token.tag == "number":
            return token.word in known.words
        if (token.tag not in ("word", "verb") and token.word != "top") or (
            after.tag in ("determiner", "pronoun") and token.tag == "verb"
        ):
            return False
        is_code = word in known.words and (len(word) == 1 or not word.isalpha())
        is_name = known.is_noun(word) and (token.tag == "word" or word in known.heads)
        continues = (
            token.tag == "word" and word in known.words - {"for"} and known.is_noun(after.word)
        )
        is_aspect = word in lexicon.ASPECTS and token.form != "s"
        is_name |= word in known.rooms and stem(noun) in known.rooms
        return (is_aspect and after is END) or (
            noun != "one"
            and (is_code or is_name or continues or is_aspect or word in ("room", "area"))
        )

    def _may_precede(self, phrase: Phrase, words: list[str], token: Token, after: Token) -> bool:
        if token.tag in ("word", "number"):
            return token.word not in ("for", "me", "which", "where", "whose") and not (
                words
                and token.word.endswith(("ly", "ed"))
                and after.tag != "word"
                and not self._known.knows(token.word)
            )
        opens = not words and bool(phrase.determiner not in ("that", "") or phrase.is_placed)
        if token.word == "can":
            return opens or after.tag not in ("verb", "be", "not", "cue")
        before_noun = after.word == "one" or (
            after.tag == "word" and self._known.is_noun(after.word)
        )
        if token.tag == "verb":
            is_noun = token.word.split()[0] in (
                *lexicon.LOOKS,
                *lexicon.SPOTS,
                "turn",
                "wipe",
                "stir",
                "step",
                "hold",
                "grip",
            )
            if phrase.determiner == "that" and not words:
                return (
                    before_noun
                    or (self._peek().word.endswith("se") and token.form == "s")
                    or stem(token.word) in (*self._known.heads, *lexicon.SPOTS)
                )
            before_noun &= token.form != "s"
            bare = not (words or phrase.determiner or phrase.is_placed)
            return (
                opens
                or bare
                or before_noun
                or is_noun
                or stem(token.word) in self._known.heads | self._known.rooms
            )
        if token.tag == "cue":
            return token.word in ("next", "wrong", "correct", "mistake") and not words
        return (opens and token.word in ("back", "inside", "about", "closer", "once", "round")) or (
            token.word == "closed" and before_noun
        )


def describe(tokens: Sequence[Token], namer: Namer) -> tuple[list[Description], set[str]]:
    """The descriptions among some chunked tokens, and the particles that are left over."""
    found: list[list[Phrase]] = []
    particles: set[str] = set()
    link, joined = "", False
    for token in tokens:
        if token.phrase:
            phrase = replace(token.phrase, link=token.phrase.link or link)
            if link and token.phrase.link:
                particles.add(link)
            if phrase.pronoun in ("there", "here") and not phrase.link:
                phrase = replace(phrase, link=token.word or "at")
            if joined and phrase.link:
                _extend(found[-1], phrase, namer)
            else:
                found.append([phrase])
            link, joined = "", True
        elif token.tag == "link":
            particles |= {link} if link else set()
            link = token.value
            particles |= {"off"} if token.word.startswith("off") else set()
        elif token.tag in ("particle", "side"):
            particles |= {token.value, link} - {""}
            link = "over" if token.value == "over" else ""
        elif token.tag != "cue":
            particles |= {link} if link else set()
            link, joined = "", False
    return [_whole(it, namer) for it in found], (particles | {link}) - {""}


def _extend(description: list[Phrase], phrase: Phrase, namer: Namer) -> None:
    last = description[-1]
    if phrase.link == "with" and phrase.printed and not namer.noun(phrase):
        description.append(Phrase("is", printed=phrase.printed))
    elif (
        phrase.link == "is"
        and abs(phrase.rank) == 1
        and not phrase.words
        and "uncounted" in last.marks
    ):
        # "The second on the right" counts from the right.
        rank = phrase.rank * (last.rank if last.rank > 0 else 1)
        description[-1] = replace(
            last, rank=rank, marks=tuple(it for it in last.marks if it != "uncounted")
        )
    elif (
        (phrase.pronoun in ("it", "them") or (phrase.marks == ("top",) and not phrase.words))
        and phrase.link in ("on", "in")
        and any(it.link == "with" for it in description)
    ):
        return
    elif phrase.link in ("left_of", "right_of") and (phrase.count or "pair" in phrase.words):
        description.append(Phrase("is", rank=_SIDES[phrase.link[:-3]], count=phrase.count))
    elif _is_shelf(last) and phrase.link in ("of", "in") and namer.noun(phrase):
        description[-1] = replace(
            phrase, link="in" if last.link == "on" else last.link, level=_level(last)
        )
    elif _is_shelf(phrase) and last.link == "in":
        description[-1] = replace(last, level=_level(phrase))
    elif (aspect := _aspect(last, namer)) and phrase.link in ("of", "on", "in"):
        description[-1] = replace(phrase, link=last.link, aspect=aspect)
    elif phrase.link not in ("of", "from", "at") or (phrase.pronoun and phrase.link != "of"):
        description.append(phrase)
    elif phrase.link == "of" and not phrase.determiner and namer.noun(last) and not phrase.count:
        description[-1] = replace(
            last, words=phrase.words + last.words, printed=phrase.printed + last.printed
        )
    elif _is_group(last, phrase, namer):
        words = (
            *(it for it in last.words if it != "one"),
            *(it for it in phrase.words if it not in ("pair", "row")),
        )
        words = tuple(map(stem, words)) or last.words
        count = phrase.count or 2 * ("pair" in phrase.words)
        marks = tuple(it for it in last.marks + phrase.marks if it not in ("unsure", "uncounted"))
        description[-1] = replace(
            last, words=words, printed=last.printed + phrase.printed, count=count, marks=marks
        )
    else:
        description.append(replace(phrase, link="at" if phrase.link == "of" else phrase.link))


def _is_group(one: Phrase, several: Phrase, namer: Namer) -> bool:
    """As in "the leftmost of the four boxes"."""
    counted = several.count or several.pronoun == "them" or {"pair", "row"} & {*several.words}
    return bool(counted or (several.link == "of" and namer.is_plural(several) and not one.pronoun))


def _is_shelf(phrase: Phrase) -> bool:
    return phrase.words[-1:] in (("shelf",), ("row",), ("level",)) and bool(_level(phrase))


def _level(phrase: Phrase) -> str:
    named = (it for it in phrase.marks if it in ("top", "middle", "bottom"))
    return next(named, str(phrase.rank) if "uncounted" in phrase.marks else "")


def _aspect(phrase: Phrase, namer: Namer) -> str:
    last = stem(phrase.words[-1]) if phrase.words else "top" if phrase.marks == ("top",) else ""
    return (
        last
        if last in lexicon.ASPECTS
        and not namer.noun(phrase)
        and not (phrase.rank and "one" in phrase.words)
        else ""
    )


def _whole(description: list[Phrase], namer: Namer) -> Description:
    """Said alone, "the label" or "its other side" is that of the thing being spoken of."""
    head = description[0]
    if (aspect := _aspect(head, namer)) and aspect not in ("end", "piece", "detail", "face"):
        rest = (it for it in description[1:] if it.marks != ("behind",))
        description = [Phrase(head.link, pronoun="it", aspect=aspect), *rest]
    return tuple(
        replace(it, words=("shelf",), level=_level(it), marks=(), rank=0)
        if _is_shelf(it) and it.link
        else it
        for it in description
    )
