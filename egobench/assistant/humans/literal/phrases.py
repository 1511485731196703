"""Finds the noun phrases among tokens, and settles the class of words that have several."""

from collections.abc import Sequence
from dataclasses import replace

from egobench.assistant.humans.literal import lexicon
from egobench.assistant.humans.literal.lexicon import COLOUR_WORDS, DEEDS, PRESENT, RESTING, stem
from egobench.assistant.humans.literal.meaning import GOAL_LINKS, IT, SIDES, Phrase
from egobench.assistant.humans.literal.naming import Namer
from egobench.assistant.humans.literal.tokens import AUXILIARIES, END, Token, link, noun

_OPENERS = ("determiner", "pronoun", "quote")
_PLACE_AHEAD = ("link", "determiner")
_STOPS = ("end", "pause", "break")
_RESULTS = {"open": "open", "shut": "closed", "close": "near"}
_MARKS = {"empty": "unknown", "lower": "bottom", "back": "back", "front": "front", "rear": "back"}
_HISTORY = {"look": "looked", "check": "looked", "turn": "looked", "open": "opened"}
_HISTORY |= dict.fromkeys(("take", "hold", "put", "carry"), "handled")
_IN_TIME = {(it, "first") for it in ("that", "this", "'s")}
_WHICH = noun(Phrase(pronoun="which"))
_PAUSE, _ASIDE = Token("", "pause", ","), Token("", "subordinate", "reason")


class Chunker:
    def __init__(self, tokens: Sequence[Token], namer: Namer) -> None:
        self._tokens, self._namer, self._known = tokens, namer, namer.vocabulary
        self._at = 0
        self._out: list[Token] = []

    def run(self) -> list[Token]:
        """The same tokens, with each noun phrase made one, and relative clauses made links."""
        while self._at < len(self._tokens):
            rules = (
                self._inverted,
                self._label,
                self._simile,
                self._bound_for,
                self._where,
                self._relative,
            )
            if not (any(rule() for rule in rules) or self._noun_phrase()):
                self._emit(1, self._settled(self[0], self._last(), self._next_word()))
        return self._out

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

    def _label(self) -> bool:
        """In "To: the sink" and "Don't: open it", the colon divides nothing."""
        last, word = self._last(), self[0].word
        length = next((n for n in (1, 2, 3) if self[n].value == ":"), 0)
        is_heading = length and last.tag in ("end", "pause") and self[0].tag != "determiner"
        if is_heading and word in lexicon.LABELS and not self._known.knows(self[length - 1].word):
            senses = {"to": [link("to")], "reason": [_ASIDE], "none": []}
            return self._emit(length + 1, *senses[lexicon.LABELS[word]])
        is_open = last.tag == "link" or last.form == "noun"
        is_open &= self[1].form != "base" and self[1].tag != "subject"
        is_ban = last.tag == "not" or last.value == "shun"
        return self[0].value == ":" and (is_open or is_ban) and self._emit(1)

    def _inverted(self) -> bool:
        """ "In it goes" is "it goes in"."""
        is_led = self[0].value in ("in", "on", "over") and self[1].means("pronoun", "it", "them")
        goes = (noun(IT[0]), self[2], self[0])
        return is_led and self[2].value == "go" and self._emit(3, *goes)

    def _simile(self) -> bool:
        """ "Bright as a button" and "like cows at a trough" name nothing in the room."""
        after, last = self[1], self._last()
        is_general = after.means("determiner", "a") or (
            after.tag == "word" and after.word[-1] == "s"
        )
        if self[0].word not in ("as", "like") or last.tag in ("modal", "subject") or not is_general:
            return False
        length = 2
        while self[length].tag not in (*_STOPS, "subordinate"):
            if self[length].value in ("from", *GOAL_LINKS) and self[length + 1].value == "the":
                break
            length += 1
        return self._emit(length)

    def _bound_for(self) -> bool:
        """ "That is for the bench" and "it is cleared for the bench" say where it goes."""
        length = next((n for n in (1, 2) if self[n].word == "for"), 0) + 1
        if (
            not (self[0].value == "is" or self[0].word == "'s")
            or not self._last().phrase
            or self[length].value != "the"
        ):
            return False
        place, _ = self._body(Phrase(determiner="the"), length + 1)
        is_bound = length == 2 or (length == 3 and self[1].word in lexicon.BOUND)
        goes = (Token("goes", "verb", "go", "s"), link("to"))
        return is_bound and self._namer.is_furniture(place) and self._emit(length, *goes)

    def _settled(self, token: Token, last: Token, after: Token) -> Token:
        """What a token is taken for, if it starts no noun phrase."""
        word, is_verb = token.word, after.form == "base"
        is_means = any(it.value == "please" != it.word for it in self._out[-1:])
        if token.form == "ing" and (is_means or (last.tag, last.word) == ("to", "for")):
            return replace(token, form="base")
        if token.tag == "ordinal":
            return Token(word, "cue", "next" if token.value != "1" else "first")
        if word in _RESULTS and _is_result(last, after):
            return Token(word, "particle", _RESULTS[word])
        is_infinitive = is_verb or after.tag in ("be", "have", "not")
        is_noun = self._known.is_noun(self[1 + (after.value == "and")].word)
        is_listed = is_noun and any(it.means("link", "with") for it in self._out[-2:])
        is_using = any(it.value == "use" for it in self._out[-2:])
        is_after_a_noun = last.phrase and after.word != "it" and word not in ("stay", "stays")
        is_after_a_noun = is_after_a_noun and (word != "wait" or after.tag == "link")
        is_for = stem(after.word) in self._known.words or after.word in ("that", "this")
        is_for |= after.tag == "quote"
        is_urged = is_verb or after.word in ("have", "let me") or self[1].value == "stop"
        is_adverb = token.tag == "break" and word in ("therefore", "thus", "hence", "however")
        readings = (
            (
                token.form == "arrow" and is_verb and after.word not in self._known.heads,
                "break",
                "so",
            ),
            (is_adverb and last.tag in (*AUXILIARIES, "subject", "noun"), "cue", ""),
            (word == "what" and last.tag == "end" and self._is_a_cleft(), "cue", "wanted"),
            (word == "try" and after.form == "ing", "cue", "please"),
            (is_listed and not is_verb and token.value in (",", "and"), "link", "with"),
            (word == "to" and is_infinitive and after.word not in self._known.heads, "to", ""),
            (word == "for" and last.phrase and is_for, "link", word),
            (word == "do" and last.tag in _STOPS and is_urged, "cue", "please"),
            (word == "for" and after.form == "ing" and is_using, "to", ""),
            (word in ("until", "for") and last.value == "go", "link", "to"),
            (word in SIDES and last.tag not in ("subject", "have"), "side", word),
            (word == "'s" or (word in PRESENT and is_after_a_noun), "be", "is"),
            (token.tag == "verb" and self[-1].word == "wrong" and after.tag in _STOPS, "word", ""),
            (word == "that", "that", ""),
            (word == "out" and last.phrase and after.tag == "determiner", "link", "from"),
            (word == "once" and after.tag in ("link", *_STOPS), "cue", ""),
            (word == "after" and self[1].tag == "pause", "break", "then"),
            (word == "do" and after.tag in ("not", "subject", "verb"), "do", ""),
            (word == "wait" and last.tag in _STOPS, "cue", "stop"),
            (word == "no" and self[1].tag in ("word", "verb"), "not", ""),
            (word in ("go", "come") and is_verb and after.value != "other", "cue", "please"),
            ((word == "like" and is_verb) or (token.tag, word[-2:]) == ("word", "ly"), "cue", ""),
        )
        return next((Token(word, tag, value) for fits, tag, value in readings if fits), token)

    def _is_a_cleft(self) -> bool:
        """As in "what you should pick up is the box"."""
        return self[1].tag == "subject" and self[2].value == "must"

    def _where(self) -> bool:
        """A "where" clause says where a thing came from, or what else is at a place."""
        if self[0].word != "where" and (self[0].tag, self[1].word) != ("link", "which"):
            return False
        if self[0].value == "of" and self[2].tag != "subject":
            return self._emit(2)
        start = end = 1 + (self[0].word != "where")
        while self[end].tag not in (*_STOPS, "subordinate"):
            end += 1
        said = [self[ahead] for ahead in range(start, end)]
        past = any(it.form == "ed" or it.value == "was" or it.word == "had" for it in said)
        is_asked = any(it.tag == "modal" or it.word in lexicon.REQUESTS for it in said[1:3])
        if self[start].tag == "subject" and is_asked and self[-1].value == ",":
            return self._emit(start, link(self[0].value or "to"), _WHICH)
        if self[start].tag == "subject" or (self[start].tag == "pronoun" and past):
            del self._out[len(self._out) - (self._last().tag == "link") :]
            is_free = {it.word for it in said} & {"like", "want", "prefer", "wish", "fit", "best"}
            cue = "home" * (past and self[-1].tag not in _STOPS) or "anywhere" * bool(is_free)
            return self._emit(end, Token("", "cue", cue))
        verb = next((n for n, it in enumerate(said) if it.word in PRESENT or it.tag == "be"), 0)
        if said and said[0].word in PRESENT and self._last("pause").phrase:
            return self._emit(start + 1, link("with"))
        is_last = all(it.tag == "cue" or it.word in RESTING for it in said[verb + 1 :])
        is_last |= len(said) == verb + 2 and said[-1].word.endswith("ed")
        if verb and is_last and said[0].tag == "determiner":
            thing = Chunker(said[:verb], self._namer).run()
            return self._emit(end, link("vacated" if past else "with"), *thing)
        return self._emit(1, _ASIDE)

    def _relative(self) -> bool:
        word, after, then = self[0].word, self[1], self._next_word(2)
        last = self._last("pause") if word in ("which", "whose", *RESTING) else self._last()
        if last.phrase is None or last.phrase.pronoun:
            return word == "which" and self._emit(1, _ASIDE)
        is_placed = self._next_word().tag in ("link", "spot", "ordinal")
        is_side = word in ("left", "right") and after.value == "of"
        is_placed &= not is_side or last.word.endswith(("front", "back", "rear", "top", "bottom"))
        if word in RESTING and self[0].tag != "cue" and (is_placed or after.word in RESTING):
            return self._emit(1)
        if word in ("holding", "showing", "carrying") and after.tag == "determiner":
            return self._emit(1, link("with"))
        if self[0].value == "the" and last.tag == "noun" and self._namer.is_furniture(last.phrase):
            # "The table the ball is sitting on".
            thing, end = self._body(Phrase(determiner="the"), 1)
            length = end + 1 + (self[end + 1].word in RESTING)
            is_stranded = self[length].tag == "link" and self[length + 1].tag in _STOPS
            if self[end].word in ("'s", *PRESENT) and is_stranded:
                return self._emit(length + 1, link("with"), noun(thing))
        if word not in ("that", "which", "whose"):
            return word in ("you", "i", "we") and self[-1].tag != "cue" and self._its_past(0)
        start = 1 + (word == "whose")
        is_asked = self[start].tag == "subject" and self[start + 1].tag == "modal"
        if is_asked and self[start + 1].value != "will":
            return self._emit(start, _WHICH) if self[-1].value == "," else self._emit(start)
        if after.tag == "subject":
            return self._its_past(1) or self._emit(1)
        if after.value in ("go", "belong", "must"):
            return self._emit(1, _PAUSE, noun(IT[0]))
        if after.means("be", "is") or after.word in (*PRESENT, "finds"):
            if then.tag == "not":
                return self._emit(3, Token("not", "subordinate", "unlike"))
            if then.tag == "ordinal" and self[3].tag in _STOPS:
                return self._emit(3, noun(_spot(then)))
            if then.tag in ("link", "spot", "pronoun", "ordinal", *_STOPS) or then.word in RESTING:
                return self._emit(2)
            if then.tag in ("determiner", "mark") or then.word in COLOUR_WORDS:
                return self._emit(2, link("is"))
        elif (after.tag == "have" and then.form != "ed") or after.word in (
            "holds",
            "contains",
            "bears",
        ):
            return self._emit(2 + (self[2].word == "got"), link("with"))
        if word == "that" and after.tag not in (*AUXILIARIES, "verb", "cue"):
            return False
        if self._last().tag == "pause":
            return self._emit(1, _ASIDE)
        length, ends = 2, ("to", "into", "onto", "go", "is")
        while self[length].value not in ends and self[length].tag not in (*_STOPS, "modal"):
            if self[length].tag == "spot" or self[length].form == "adjoins":
                return self._emit(length)
            length += 1
        return self._emit(length, noun(Phrase("is", marks=("unknown",))))

    def _its_past(self, start: int) -> bool:
        """As in "the one you just looked at" and "the pen I saw on the desk"."""
        end = start + 1
        while self[end].tag in (*AUXILIARIES, "cue"):
            end += 1
        verb, end = self[end], end + 1
        if verb.form == "base" and verb.word not in ("put", "set") and verb.value != "other":
            return False
        if verb.tag not in ("verb", "word") or self[end].tag in _OPENERS:
            return False
        trailing = ("particle", "cue", "ordinal", "link")
        while self[end].tag in trailing and (self[end].tag, self[end + 1].tag) != _PLACE_AHEAD:
            end += 1
        if verb.word in ("want", "need", "require"):
            return self._emit(end, Token(verb.word, "cue", "wanted"))
        if verb.value in ("see", "leave", "find") or (verb.value, self[end].tag) == ("put", "link"):
            return self._emit(end)
        nth = 1 if any(self[ahead].word == "first" for ahead in range(end)) else -1
        marks = (_HISTORY.get(verb.value, "unknown"),)
        return self._emit(end, noun(Phrase("is", marks=marks, nth=nth)))

    def _noun_phrase(self) -> bool:
        token, after, last = self[0], self[1], self._last()
        if token.tag == "pronoun":
            is_inside = token.value == "interior"
            phrase = replace(IT[0], aspect="interior") if is_inside else Phrase(pronoun=token.value)
            return self._emit(1, noun(phrase))
        if token.tag == "spot" or (token.form == "adjoins" and self._last("pause").phrase):
            return self._emit(1, noun(_spot(token)))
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
        if phrase.words == ("next",) and self[length].tag in _STOPS:
            phrase = replace(phrase, words=("next", "one"))
        word = "camera" if (phrase.last, last.value) == ("glasses", "aim") else stem(phrase.last)
        if word in DEEDS and (word not in self._known.heads or last.value == "aim"):
            said = " ".join((*phrase.marks, *phrase.words))
            return self._emit(length, Token(said, "verb", DEEDS[word], "noun"))
        if length > determined and phrase != Phrase(determiner="that", count=phrase.count):
            return self._emit(length, noun(phrase))
        if not determined or (token.word == "that" and after.tag in ("subject", *_OPENERS)):
            return False
        if token.value == "that" or (token.value, last.tag) == ("all", "verb"):
            pronoun = "it" if token.word in ("that", "this") else "them"
            return self._emit(length, noun(Phrase(pronoun=pronoun)))
        is_one = token.value == "other" or token.word.startswith("one")
        return self._emit(1, *[noun(phrase)] * is_one)

    def _owns(self, owner: Phrase, after: Token) -> bool:
        """As in "the desk's printer", or "the desk's" for short."""
        is_named = self._known.is_noun(after.word) or after.tag in ("mark", "ordinal")
        is_left_out = after.tag in _STOPS and self._namer.is_furniture(owner)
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
            return is_name and after.tag not in (*_OPENERS, "particle") and last.tag != "noun"
        if token.tag != "word" or word in ("'s", "for", "me", "us", "need", "want", "like"):
            return token.tag in ("quote", "mark")
        if known.is_noun(word) or stem(word) in (*COLOUR_WORDS, "one", *known.rooms, *DEEDS):
            return after.tag not in _OPENERS[:2] or last.tag not in ("end", "break", "modal")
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
            elif (self[length - 1].word, token.word) in _IN_TIME and after.tag in _STOPS:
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
            return after.tag in (*_STOPS, "link", "spot", "do") or after.form == "s"
        has_object = token.tag == "verb" and after.tag in _OPENERS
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


def _is_result(last: Token, after: Token) -> bool:
    """As in "push it shut" and "pop open the door"."""
    is_forced = last.word in ("crack", "prise", "pry", "slam", "wide") or last.tag == "be"
    is_pushed = last.tag == "verb" and last.value not in ("go", "other")
    return is_forced or is_pushed or (last.tag == "noun" and after.tag not in _OPENERS)


def _spot(token: Token) -> Phrase:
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
        return replace(phrase, rank=_spot(token).rank, more=_spot(token).more, marks=marks)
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
