"""Raw replies, with their markdown and typography, become plain sentences."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

from sim_worker.dialogue.literal.hearing.rewriting import (
    DETERMINER,
    PLACE_WORD,
    Rewrites,
    any_of,
    whole_words,
)


@dataclass(frozen=True)
class Sentence:
    text: str
    is_question: bool


_TYPOGRAPHY = [
    (re.compile(pattern, re.MULTILINE), result)
    for pattern, result in (
        (r"[‘’ʼ`´]", "'"),
        (r"\]\([^()\s]*\)|</?\w{1,12}\s?/?>|[*_~\[\]]", " "),
        (r"^[ \t]*(?:[-+•·>#]+|\(?(?:\d{1,2}|[a-z])[.)](?= ))", " "),
        (r"\bstep \d{1,2}(?: of \d+)?\s*[:.)—–-]|\s•\s", "\n"),
        (r"\b(dr|mrs?|ms|st|approx|vs|exp|oz|no(?=\. ?\d))\.", r"\1 "),
        (r"\b(?:e\.g|i\.e)\.", ","),
        (r"\bwon't\b", "will not"),
        (r"\bcan'?t\b|\bcannot\b", "can not"),
        (r"n't\b|(?<=\bdo)nt\b", " not"),
        (r"\blet's\b", "let us"),
        (r"\b(it|that|there|here|what|which|where|he|she)'s\b", r"\1 is"),
        (rf"'s(?= (?:{PLACE_WORD}|still|not|the|already|right)\b)", " is"),
        (r"'s\b", ""),
        (r"'re\b", " are"),
        (r"'ve\b", " have"),
        (r"'ll\b", " will"),
        (r"'d\b", " would"),
        (r"'m\b", " am"),
        (r"\bo'clock\b", "oclock"),
        (r"->|=>|[→➜➡]", " to "),
        (r"[—–()]|--| - |\.\.\.", " , "),
        (r"&", " and "),
        (r"°", " degrees "),
        (r"(?<=\d),(?=\d{3})", ""),
        (r"\b([a-z]{1,2})-(?=\d)", r"\1"),
        (r"(?<=\d)(?=(?:mg|ml|kg|g|l|oz|cm|m|ft)\b)", " "),
    )
]
_TOKEN = re.compile(r"\d+(?:[.:]\d+)+|[^\W_]+|[,:]")
_SENTENCE = re.compile(r"((?:[^.!?;\n]|(?<=\d)\.(?=\d))+)([.!?;\n]*)")
_GRAMMAR = whole_words(
    rf"{PLACE_WORD}|and|or|but|not|no|with|without|for|then|before|after|if|do|is|are|up|out|off|"
    "back|away|down|left|right|first|second|last|next|only|one|all|new|other|top|front|middle"
)
_INTRODUCES_NAME = rf"{DETERMINER}|{any_of('labeled labelled marked says reads saying reading')}"

_BEEN = r"(?:(?:is|are|was|were) )"
_STILL = r"(?:(?:still|now|currently|just|already|right|directly|also) )*"
_NO_OBJECT = rf"(?! (?:{DETERMINER}|it|them|one|two|nothing)\b)"
_IDIOMS = Rewrites(
    (r"all right|alright|(?:that is|you are) right(?! \w)|^right(?= ,)", "ok"),
    (r"right (?:now|away)|for (?:now|me|later)|as well|(?:one|1) (?:at a time|by one)", ""),
    (
        r"please|kindly|thanks|thank you|of course|once (?:more|again)|at once|as soon as you can",
        "",
    ),
    (r"if (?:needed|necessary|possible|you (?:can|could|would|like|want|do not mind))(?! \w)", ""),
    (r"(?:when|whenever|once) (?:you are )?(?:ready|done|there|you can|you get there)(?! \w)", ""),
    (r"(?:after|before) (?:that|this)(?= ,|$)|afterwards?|from there|followed by", "then"),
    (rf"(?<!the )(?<!your )(?<!far )right(?= (?:{PLACE_WORD}|where|back|ahead|after)\b)", ""),
    (r"(you|i) ((?:just |have |had |last )*)left(?= \w)", r"\1 \2placed"),
    (rf"(is|are|was|were|been) left(?= {PLACE_WORD})", r"\1"),
    (r"(?:with|using) (?:your|the|one|both) (?:\w+ )?hands?", ""),
    (r"what(?:ever)? (?:you are holding|you have|is) ?(?:in your hands?)?(?= |$)", "the one @held"),
    (rf"(?:, )?(?:(?:that|which) is |you have )?{_STILL}in your (?:\w+ )?hands?", "@held"),
    (
        rf"(?<=\w )(?<!while )(?:that |which )?you (?:are |have )?{_STILL}"
        rf"(?:holding|carrying|picked up|grabbed){_NO_OBJECT}",
        "@held",
    ),
    (
        r"(?:back )?(?:to )?where you (?:found|got|took|picked|had) (?:it|them)(?: up)?(?: from)?",
        "back",
    ),
    (r"(?:back )?(?:to )?where (?:it|they) (?:was|were|came from)(?: before)?", "back"),
    (r"back (?:to )?where (?:it|they) (?:belongs?|goes|go)", "back"),
    (
        r"(?:back )?(?:in|to|into|on) (?:its|their) (?:original |previous |old )(?:place|spot|position)",
        "back",
    ),
    (r"back (?:in|to|into) (?:its |their )?(?:place|spot|position)", "back"),
    (
        r"where (?:it|they) (?:belongs?|goes|go|should (?:go|be)|needs? to (?:go|be))",
        "in the proper place",
    ),
    (r"where (the (?:\w+ ){1,3}?)(?:is|are)", r"with \1"),
    (r"until you (?:reach|feel|touch|get to|are at|arrive at|come to|find)", "to"),
    (r"(?:, )?(?:that|which) (?:says|reads|(?:is )?(?:labell?ed|marked))", "marked"),
    (r"(?:, )?(?:that|which) (?:has|holds|contains)", "with"),
    (
        rf"(?<=\w )(?:, )?(?:that|which) {_BEEN}{_STILL}(?={PLACE_WORD} |located|sitting|lying)(\w+)",
        r"\1",
    ),
    (
        rf"(?:located|sitting|lying|resting|situated|positioned|standing)(?= {_STILL}{PLACE_WORD})",
        "",
    ),
    (r"(?:instead of|rather than|as opposed to|in place of)", ", instead not"),
    (r"(?:other than|except for|except|apart from|but not|and not)", ", not"),
    (r"as soon as", "once"),
    (r"so that|in order to|so as to|that way|now that|given that|as long as|in case", "because"),
    (r"close to|close by|closer to", "near"),
    (r"(?:just )?(?:a|one) (?:second|sec|moment|minute)(?= ,|$)", ""),
)


def words_of(name: str) -> tuple[str, ...]:
    """The words of a name or of print, spelt as they would be after hearing them."""
    return tuple(word for word in _TOKEN.findall(_plain(name)) if word not in ",:")


def sentences(speech: str, names: Iterable[str] = ()) -> list[Sentence]:
    """`names` are kept in one piece, so that a sign such as "TO DO" is not taken for grammar."""
    spelt = {" ".join(words_of(name)) for name in names}
    awkward = sorted((name for name in spelt if _GRAMMAR.search(name)), key=lambda n: (-len(n), n))
    found = []
    for body, ending in _SENTENCE.findall(_plain(speech)):
        text = " ".join(_TOKEN.findall(body))
        for name in awkward:
            if name in text:
                text = _keep_whole(name, text)
        if text := _IDIOMS(text).strip(" ,"):
            found.append(Sentence(text, "?" in ending))
    return found


def _plain(text: str) -> str:
    text = _break_inline_list(unicodedata.normalize("NFKC", text).casefold())
    for pattern, result in _TYPOGRAPHY:
        text = pattern.sub(result, text)
    return text


def _break_inline_list(text: str) -> str:
    """A number is a list marker only in a run from 1, as "bin 2." may well end a sentence."""
    first = re.search(r"(?:^|(?<=[:.!] ))\(?1[.)] ", text)
    if first is None:
        return text
    rest, items = text[first.end() :], [text[: first.start()]]
    while marker := re.search(rf"(?<=\s)\(?{len(items) + 1}[.)] ", rest):
        items.append(rest[: marker.start()])
        rest = rest[marker.end() :]
    return "\n".join([*items, rest])


def _keep_whole(name: str, text: str) -> str:
    # One word such as "LEFT" is print only where the sentence says so.
    if " " not in name:
        before = r"(?:labell?ed|marked|says|reads) "
    else:
        before = f"(?:{_INTRODUCES_NAME}) " if _GRAMMAR.match(name) else ""
    joined = "_" + name.replace(" ", "_")
    return whole_words(f"({before}){re.escape(name)}").sub(lambda match: match[1] + joined, text)
