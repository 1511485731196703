"""Ties relative clauses to their noun phrases, and settles the class of words that have several."""

from dataclasses import replace

from egobench.assistant.humans.literal import lexicon
from egobench.assistant.humans.literal.lexicon import COLOUR_WORDS, PRESENT, RESTING, stem
from egobench.assistant.humans.literal.meaning import GOAL_LINKS, IT, SIDES, Phrase
from egobench.assistant.humans.literal.nouns import OPENERS, STOPS, NounChunker, spot
from egobench.assistant.humans.literal.tokens import AUXILIARIES, Token, link, noun

_PLACE_AHEAD = ("link", "determiner")
_RESULTS = {"open": "open", "shut": "closed", "close": "near"}
_HISTORY = {"look": "looked", "check": "looked", "turn": "looked", "open": "opened"}
_HISTORY |= dict.fromkeys(("take", "hold", "put", "carry"), "handled")
_WHICH = noun(Phrase(pronoun="which"))
_PAUSE, _ASIDE = Token("", "pause", ","), Token("", "subordinate", "reason")


class Chunker(NounChunker):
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
        while self[length].tag not in (*STOPS, "subordinate"):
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
            (word == "do" and last.tag in STOPS and is_urged, "cue", "please"),
            (word == "for" and after.form == "ing" and is_using, "to", ""),
            (word in ("until", "for") and last.value == "go", "link", "to"),
            (word in SIDES and last.tag not in ("subject", "have"), "side", word),
            (word == "'s" or (word in PRESENT and is_after_a_noun), "be", "is"),
            (token.tag == "verb" and self[-1].word == "wrong" and after.tag in STOPS, "word", ""),
            (word == "that", "that", ""),
            (word == "out" and last.phrase and after.tag == "determiner", "link", "from"),
            (word == "once" and after.tag in ("link", *STOPS), "cue", ""),
            (word == "after" and self[1].tag == "pause", "break", "then"),
            (word == "do" and after.tag in ("not", "subject", "verb"), "do", ""),
            (word == "wait" and last.tag in STOPS, "cue", "stop"),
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
        while self[end].tag not in (*STOPS, "subordinate"):
            end += 1
        said = [self[ahead] for ahead in range(start, end)]
        past = any(it.form == "ed" or it.value == "was" or it.word == "had" for it in said)
        is_asked = any(it.tag == "modal" or it.word in lexicon.REQUESTS for it in said[1:3])
        if self[start].tag == "subject" and is_asked and self[-1].value == ",":
            return self._emit(start, link(self[0].value or "to"), _WHICH)
        if self[start].tag == "subject" or (self[start].tag == "pronoun" and past):
            del self._out[len(self._out) - (self._last().tag == "link") :]
            is_free = {it.word for it in said} & {"like", "want", "prefer", "wish", "fit", "best"}
            cue = "home" * (past and self[-1].tag not in STOPS) or "anywhere" * bool(is_free)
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
            is_stranded = self[length].tag == "link" and self[length + 1].tag in STOPS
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
            if then.tag == "ordinal" and self[3].tag in STOPS:
                return self._emit(3, noun(spot(then)))
            if then.tag in ("link", "spot", "pronoun", "ordinal", *STOPS) or then.word in RESTING:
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
        while self[length].value not in ends and self[length].tag not in (*STOPS, "modal"):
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
        if verb.tag not in ("verb", "word") or self[end].tag in OPENERS:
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


def _is_result(last: Token, after: Token) -> bool:
    """As in "push it shut" and "pop open the door"."""
    is_forced = last.word in ("crack", "prise", "pry", "slam", "wide") or last.tag == "be"
    is_pushed = last.tag == "verb" and last.value not in ("go", "other")
    return is_forced or is_pushed or (last.tag == "noun" and after.tag not in OPENERS)
