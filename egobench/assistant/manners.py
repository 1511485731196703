"""Tells thanks and farewells from warnings, so that manners do not decide a watch task."""

import re

_POLITE = re.compile(
    r"\b(?:thanks?|well done|nice(?:ly)?|great|good|perfect|excellent|lovely|brilliant|wonderful|"
    r"awesome|ok(?:ay)?|all ?right|sure|got it|understood|noted|will do|of course|welcome|cheers|"
    r"(?:good)?bye|enjoy|take care|glad|happy|congratulations|all (?:set|done|clear))\b"
)
_HARMLESS = re.compile(
    r"\b(?:no|not a|without(?: a| any)?) (?:\w+ )?(?:problem|worr|mistake|issue|error)\w*|"
    r"\bnothing (?:\w+ ){0,2}(?:wrong|missed)|\btake care\b(?! (?:to|not|of|with))|"
    r"\b(?:keep (?:it up|going)|carry on|go ahead|take (?:a|your) (?:break|rest|time))\b|"
    r"\bi(?:'ll| will| am|'m) [^.!;]*"
)
_WARNS = re.compile(
    r"\b(?:stop|wait|hold|careful\w*|caution|warning|beware|mind|watch out|heads up|wrong|mistake|"
    r"not|no|never|cannot|but|however|though|instead|should|must|needs?|ha(?:ve|s) to|remember|"
    r"forg[eo]t|make sure|ensure|still|belongs?|goes)\b|n't\b|\?|"
    r"(?:^|[.!,;:—-]|\b(?:and|now|then|just|please|next))\s*(?:put|place|take|pick|grab|move|go|"
    r"open|close|shut|turn|switch|use|check|look|leave|set|drop|return|wipe|cut|pour|bring|keep)\b"
)
_OFFER = re.compile(r"\b(?:let me know|just (?:ask|say)|if you need)[^.!;]*")


def warns(speech: str) -> bool:
    """Whether it cautions, corrects, orders or asks anything."""
    text = speech.lower().replace("’", "'").replace("*", "")
    return bool(_WARNS.search(_HARMLESS.sub("", _OFFER.sub("", text)).strip()))


def is_courtesy(speech: str) -> bool:
    return bool(_POLITE.search(speech.lower())) and not warns(speech)
