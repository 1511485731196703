"""Every way of saying where, reduced to a few words.

`@left` and its like pick among look-alikes. `^left` does so for the thing *on* what it describes,
as in "on the left end of the counter". `%1` is a shelf inside a container, counted from the top.
"""

from sim_worker.dialogue.literal.hearing.rewriting import Rewrites, any_of

_SIDE = "(left|right)"
_VERY = r"(?:(?:far|very|extreme|immediate|upper|lower|front|back|clear|empty|open) )?"
_PART = r"(?: hand)?(?: (?:side|end|edge|part|area|corner|half|section))?"
_AT = any_of("on at to in from towards toward near")
_LEVEL = "(?:shelf|drawer|compartment|rack|level|section)"
_OF = "(?:of|in|inside)"
_DISTANCE = (
    r"(?:(?:about|around|roughly|approximately|just) )?(?:a few|a couple of|half a|an?|[\d.]+|one|"
    r"two|three|four|five|six|ten) (?:cm|centimet\w+|inch\w*|m|met(?:er|re)s?|feet|foot|steps?|paces?)"
    r"(?: away)?"
)

mark_places = Rewrites(
    (rf"{_DISTANCE}|at (?:\w+ (?:height|level))|(?:all the way|a (?:little|bit)|slightly)", ""),
    (r"(?<=\w )(?:in|on|inside) it(?= (?:in|on|from|to|into|onto)\b)", ""),
    (r"on top of|atop|upon|onto|on to|on the (?:top|surface) of|on top", "on"),
    (r"inside of|inside|within|into|in to", "in"),
    (r"out of|off of|out from|from in|from on|off", "from"),
    (r"(?:over|across) (to|on|in|at|by)", r"\1"),
    (r"(?:the )?(?:top|upper|highest|first) " + f"{_LEVEL} {_OF}", "%1"),
    (r"(?:the )?(?:middle|second) " + f"{_LEVEL} {_OF}", "%2"),
    (rf"(?:the )?third {_LEVEL} {_OF}", "%3"),
    (rf"(?:the )?(?:bottom|lower|lowest|last) {_LEVEL} {_OF}", "%0"),
    (r"(?:the|a|any) (?:shelf|rack|compartment) of", ""),
    (r"on(?= %\d)", "in"),
    (r"(in (?:\w+ ){1,4})(?:, )?on (?:the|its) (?:top|upper) shelf", r"\1%1"),
    (r"(in (?:\w+ ){1,4})(?:, )?on (?:the|its) (?:middle|second) shelf", r"\1%2"),
    (r"(in (?:\w+ ){1,4})(?:, )?on (?:the|its) (?:bottom|lower) shelf", r"\1%0"),
    (r"(?:at )?(?:your |about )?(?:8|9|10|eight|nine|ten) oclock(?: position)?", "@myleft"),
    (r"(?:at )?(?:your |about )?(?:2|3|4|two|three|four) oclock(?: position)?", "@myright"),
    (r"(?:at )?(?:your |about )?(?:11|12|1|eleven|twelve|one) oclock(?: position)?", "@ahead"),
    (rf"(?:counting |starting |going )?from (?:the |your )?{_VERY}{_SIDE}{_PART}(?: to (?:the )?\w+t)?(?! of)", r"@from\1"),
    (rf"(?:counting |starting |going )?from (?:the |your )?{_VERY}{_SIDE}{_PART} of", r"@from\1 at"),
    (r"(?:second|next) (?:to|from) last|second last", "second @fromright"),
    (rf"(?:on|at|to|in) the {_VERY}{_SIDE}(?: hand)? (?:side|end|edge|part|area|corner|half) of", r"on ^\1"),
    (rf"(?:on|at) the (?:far|very) {_SIDE} of", r"on ^\1"),
    (rf"(on|in|at|from|to) the {_VERY}(?:middle|center|centre){_PART} of", r"\1 ^middle"),
    (rf"(on|in|at|from|to|near) the {_VERY}(?:front|back|rear|edge|end|corner|side|bottom|top){_PART} of", r"\1"),
    (rf"(?:{_AT} the )?(?:immediate |immediately |directly |just )?{_SIDE} of(?! (?:you|the two|the three))", r"\1_of"),
    (rf"(?:farthest|furthest|far) (?:{_AT} (?:the |your )?)?{_SIDE}|{_SIDE} ?most", r"@\1\2"),
    (rf"{_AT} your (?:far|extreme) {_SIDE}{_PART}", r"@\1"),
    (rf"{_AT} your {_VERY}{_SIDE}{_PART}|(?:to the )?{_SIDE} of you", r"@my\1\2"),
    (rf"{_AT} the {_VERY}{_SIDE}{_PART}(?= ,|$| (?:{_AT}|and|or|next|as|instead|first|now|@\w+)\b)", r"@\1"),
    (rf"{_SIDE} (?:hand|side)", r"@\1"),
    (r"left", "@left"),
    (r"(?:in|at) the (?:very )?(?:middle|center|centre)(?= ,|$| (?:on|in|from|at|to)\b)", "@middle"),
    (r"middle|center|centre|central", "@middle"),
    (r"(?:straight |directly )?(?:in front of you|ahead of you|ahead|before you|you are facing)", "@ahead"),
    (r"behind you", "@behind"),
    (r"(?:nearest|closest|nearer|closer|next|near|beside)(?: to)? (?:you|your hand)", "@nearest"),
    (r"(?:farthest|furthest|farther|further)(?: away)?(?: from you)?(?! from)", "@farthest"),
    (r"(?:farthest|furthest|farther|further|far|away)(?: away)? from", "far_from"),
    (r"(?:nearest|closest|nearer|closer)(?: to)?(?= the | your )", "near"),
    (r"nearest|closest|nearer|closer|(?:at|in) the front(?= ,|$)|in front(?! of)", "@nearest"),
    (r"(?:at|in) the (?:back|rear)(?= ,|$)", "@farthest"),
    (r"next to|adjacent to|beside|alongside|by|against|in front of|behind|beyond|past", "near"),
    (r"under|underneath|beneath|below|above|opposite|around", "near"),
    (r"(?:biggest|bigger|big|largest|larger|large|tallest|taller|tall)", "@big"),
    (r"(?:smallest|smaller|small|shortest|shorter|short|little|tiny)", "@small"),
    (r"(?:topmost|top|upper|highest|higher)(?= \w)", "@high"),
    (r"(?:bottom|lower|lowest)(?= \w)", "@low"),
    (r"(?:on|to|from|at) the (?:floor|ground)", "@floor"),
    (r"(?:on|against|along) the wall|(?:in|near) the corner|across the room|in the room", ""),
    (r"towards", "toward"),
    (r"containing|holding|that holds|using", "with"),
    (r"labell?ed|titled|saying|reading|says|reads|named|called|printed|addressed to", "marked"),
    (r"(?:marked (?:with|as)|with (?:the |a )?(?:label|tag|sign|sticker|words?|name)(?: marked)?)", "marked"),
)  # fmt: skip
