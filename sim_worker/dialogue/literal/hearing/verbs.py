"""Which act a clause asks for, however politely."""

import re
from dataclasses import dataclass, replace
from enum import Enum, auto

from sim_worker.dialogue.literal.hearing.rewriting import DETERMINER, PLACE_WORD, PRONOUN, any_of


class Act(Enum):
    GO = auto()
    FORWARD = auto()
    TURN = auto()
    TAKE = auto()
    PUT = auto()
    CARRY = auto()
    DISCARD = auto()
    DROP = auto()
    SWAP = auto()
    CHOOSE = auto()
    OPEN = auto()
    CLOSE = auto()
    TURN_ON = auto()
    TURN_OFF = auto()
    LOOK = auto()
    SEARCH = auto()
    FIND = auto()
    REACH = auto()
    LOOK_AROUND = auto()
    LOOK_DOWN = auto()
    WIPE = auto()
    CUT = auto()
    POUR = auto()
    STIR = auto()
    COOK = auto()
    FLIP = auto()
    PUSH = auto()
    PULL = auto()
    SIT = auto()
    STAND = auto()
    SQUAT = auto()
    ANSWER = auto()
    TYPE = auto()
    WAIT = auto()
    STOP = auto()
    GO_ON = auto()
    LEAVE = auto()
    """Leave a thing be, which rules it out."""
    MENTION = auto()
    """No act at all, but it gives "it" something to mean."""
    UNABLE = auto()


@dataclass(frozen=True)
class Verb:
    act: Act
    word: str
    rest: str
    negated: bool = False
    inflected: bool = False
    """As in "putting" or "placed", which is a request only after words such as "before" or "try"."""


_WALK = "go walk head move come proceed return run hurry step continue travel make_your_way get"
_ALONG = any_of(
    "back over on straight across up down forward forwards ahead around out left right slowly "
    "carefully directly now next again about a few steps step meters metres feet one two three "
    "four five six seven eight nine ten then first closer"
)
_TOWARDS = any_of("to towards toward into near next_to in_front_of by")
_SIDEWAYS = (
    r"(?:\w+ly |a bit |a little |about |around |\d+ degrees )*(?:to |towards? )?(?:your |the )?"
)
_PUT = (
    "put place set lay leave drop stow store file stash deposit insert load pack add slide slip "
    "stick pop rest position hang stack transfer shift relocate tuck toss throw move return "
    "replace restock shelve reshelve lower plop chuck archive sort refrigerate"
)

# The first pattern that fits wins. Its groups, joined, are the rest of the clause.
_PATTERNS = (
    (Act.GO_ON, "go_on carry_on go_ahead continue proceed resume keep_going keep_it_up do_it", "(?: (?:with|as|like) .*)?"),
    (Act.MENTION, "take", r" (?:your time|care|note|it (?:slow|easy)\w*|a (?:moment|breath))(?: .*)?"),
    (Act.MENTION, "check confirm verify see", r" (?:that (?=.* (?:is|are))|if |whether )(.*)"),
    (Act.MENTION, "look_out watch_out watch mind beware note notice", "(?: for| of)?(.*)"),
    (Act.STOP, "hold_on hold_up hang_on hold_it hold_still halt freeze pause stop wait stay stand_still", r"(?: (?:there|here|still|put|now|first|where you are|moving|\w+ly))*"),
    (Act.WAIT, "wait pause", "( .*)"),
    (Act.LEAVE, "leave", r" (.*?) (?:alone|be|untouched|as is|as it is|where .*|in place|open|closed|shut|on|off|running)"),
    (Act.LEAVE, "ignore skip avoid forget forget_about stay_away_from steer_clear_of", " (.*)"),
    (Act.MENTION, "keep hold_on_to hold_onto hang_on_to", r"(?: holding| hold of| carrying)? (?!walking|going|moving)(.*)"),
    (Act.LOOK_AROUND, "look glance scan", r"(?: \w+ly)? (?:around|about|the (?:room|area|surroundings))(?: .*)?"),
    (Act.LOOK_AROUND, "take have", r" a (?:\w+ )?look around(?: .*)?"),
    (Act.LOOK_DOWN, "look scan check search", r"(?: down)?(?: at| on)?(?: down| the floor| the ground)"),
    (Act.SEARCH, "look check peek feel", r"(?: \w+ly)? (?:in|inside|into|within|through|on|under)(?: of)?( .*)?"),
    (Act.SEARCH, "take have", r" a (?:\w+ )?(?:look|peek) (?:in|inside|into)( .*)?"),
    (Act.LOOK, "take have get", r" (?:a|another) (?:\w+ )?(?:look|glance|peek)(?: at)?( .*)?"),
    (Act.FIND, "look search feel check", r" for (.*)"),
    (Act.FIND, "find locate identify spot", " (.*)"),
    (Act.TURN, "turn rotate spin pivot look face bear veer", rf"(?: your (?:whole )?(?:body|head))? ({_SIDEWAYS}(?:left|right|around|behind you)(?: (?!.*\b(?:to|at|towards?) the (?!left|right)).*)?)"),
    (Act.LOOK, "look glance gaze focus zoom_in turn", r"(?: (?!it\b|the\b|on\b|off\b)\w+){0,4}? (?:at|to face|towards?|to) (.*)"),
    (Act.LOOK, "focus_on zoom_in_on look_over", " (.*)"),
    (Act.LOOK, "hold bring lift turn", r" (.*?) (?:up )?(?:closer|(?:to|towards?|near|in front of|for) the camera)(?: .*)?"),
    (Act.LOOK, "hold", r" (?:up (.*)|(.*?) up)"),
    (Act.LOOK, "inspect examine read reread view show_me let_me_see face scan review study", "( .*)?"),
    (Act.SEARCH, "check search double_check recheck", "( .*)?"),
    (Act.SIT, "sit take_a_seat have_a_seat", "(?: down)?(?: on| in| at)?( .*)?"),
    (Act.STAND, "stand_up get_up stand_back_up rise", "(?: .*)?"),
    (Act.SQUAT, "squat crouch kneel bend_down bend", "(?: .*)?"),
    (Act.CHOOSE, "go_with go_for opt_for stick_with settle_on switch_to change_to", " (.*)"),
    (Act.GO, f"{_WALK} stand keep_walking keep_going keep_moving", rf"(?: (?:{_ALONG}|[\d.]+|to your (?:left|right)))* {_TOWARDS} (?!(?:your|the) (?:left|right)$)(.*)"),
    (Act.GO, _WALK, r"(?: over)? (back|there)(?: there| over| again)?|"),
    (Act.GO, "approach enter visit", " (.*)"),
    (Act.FORWARD, "walk go move step continue head proceed keep_walking keep_going", rf"((?: (?:{_ALONG}|[\d.]+|m|more|small|paces))+)"),
    (Act.FORWARD, "take", r" ((?:\S+ ){1,3}(?:steps?|paces?)(?: .*)?)"),
    (Act.TURN_OFF, "turn switch power shut flip flick", r"(?: back)? (?:off|down) (.*)"),
    (Act.TURN_OFF, "turn switch power shut flip flick", r" (.*?) ?(?:back )?off(?! (?:of )?the\b)( .*)?"),
    (Act.TURN_ON, "turn switch power flip flick", r"(?: back)? on (.*)"),
    (Act.TURN_ON, "turn switch power flip flick", rf" (.*?) ?(?:back )?on(?! {DETERMINER} )( .*)?"),
    (Act.TURN_OFF, "stop deactivate unplug extinguish blow_out put_out", rf" ((?:{DETERMINER}|it)\b.*)"),
    (Act.TURN_ON, "start start_up run activate preheat light fire_up", rf" ((?:{DETERMINER}|it)\b.*)"),
    (Act.FLIP, "flip turn", r" (?:over (.*)|(.*?) (?:over|around|upside down))"),
    (Act.FLIP, "flip rotate invert", " (.*)"),
    (Act.OPEN, "pull slide swing", r" (?:open (.*)|(.*?) open)"),
    (Act.CLOSE, "push slide swing", r" (?:(?:shut|closed) (.*)|(.*?) (?:shut|closed))"),
    (Act.OPEN, "open reopen", "(?: up)?( .*)?"),
    (Act.CLOSE, "close shut", "(?: up)?( .*)?"),
    (Act.DISCARD, "throw toss chuck", r" (?:(?:away|out) (?!of)(.*)|(.*?) (?:away|out(?! of))( .*)?)"),
    (Act.DISCARD, "discard dispose_of get_rid_of trash bin recycle compost", " (.*)"),
    (Act.DISCARD, "toss chuck", rf" ((?:(?!{PLACE_WORD}\b)\w+ ?)+)"),
    (Act.SWAP, "swap exchange replace trade switch", r"(?: out)? (.* (?:for|with) .*)"),
    (Act.DROP, "let_go_of let_go release", rf"((?: (?!{PLACE_WORD}\b)\S+)*)"),
    (Act.ANSWER, "answer", " (.*)"),
    (Act.TYPE, "type_on work_on type", " (.*)"),
    (Act.TAKE, "pick lift scoop", r" (?:up |out )(.*)"),
    (Act.TAKE, "pick", r" (.*?) (?:back )?up( .*)?"),
    (Act.TAKE, "pull fish slide", r" (?:out (.*)|(.* (?:out|from)\b.*))"),
    (Act.TAKE, "reach", r"(?: \w+){0,3}? for (.*)"),
    (Act.REACH, "reach feel extend_your_hand extend_your_arm move_your_hand slide_your_hand", "( .*)?"),
    (Act.CARRY, "carry bring deliver serve walk", " (.*)"),
    (Act.TAKE, "take_hold_of get_hold_of grab_hold_of take grab get fetch retrieve collect lift grasp grip hold remove gather unload unpack", "( .*)?"),
    (Act.PUT, f"{_PUT} let_go_of release", "( .*)?"),
    (Act.CHOOSE, "choose pick select use prefer buy have eat drink wear try", " (.*)"),
    (Act.WIPE, "wipe clean scrub dry dust polish sponge mop erase", "(?: down| off| up)? (.*)"),
    (Act.CUT, "cut slice chop dice halve score mince carve", "(?: up)? (.*)"),
    (Act.POUR, "pour empty tip", "(?: out)? (.*)"),
    (Act.POUR, "fill top_up refill water", "(?: up)? (.*)"),
    (Act.STIR, "stir mix whisk", "( .*)?"),
    (Act.COOK, "cook bake fry roast grill heat boil microwave warm reheat", "(?: up)? (.*)"),
    (Act.PUSH, "push roll wheel", " (.*)"),
    (Act.PULL, "pull drag", " (.*)"),
    (Act.UNABLE, "wash rinse fold peel lock unlock call write sign tear shake sweep plug unscrew press give hand touch smell taste fix tidy organize organise arrange finish do clear", " (.*)"),
)  # fmt: skip
_RULES = [(act, re.compile(f"({any_of(words)})(?:{rest})")) for act, words, rest in _PATTERNS]
_BASES = sorted({phrase.split("_")[0] for _, words, _ in _PATTERNS for phrase in words.split()})
_INFLECTED = {
    stem + ending: base
    for base in _BASES
    for stem in (base, base.removesuffix("e"), base + base[-1], base.removesuffix("y") + "i")
    for ending in ("ing", "ed")
} | {"taken": "take", "thrown": "throw", "gone": "go", "brought": "bring", "laid": "lay"}

# These are also nouns or adjectives, as in "the mug, clean sponge and towel".
_TWO_FACED = any_of(
    "open clean empty dry warm light file store pack slice stack load head step face rest water "
    "position sponge bin trash microwave grill hand sign type drink mix roll tip compost spot "
    "note watch lower top archive sort stand switch power lock plug roast whisk mop dust clear"
)
_NOUN_PHRASE = re.compile(
    rf"{_TWO_FACED} (?!(?:{DETERMINER}|{PRONOUN}|{PLACE_WORD}|up|down|off|out|back|forward|towards?)\b)"
)

_MANNER = (
    r"(?!only\b|apply\b)\w+ly|only|now|next|then|first|second|third|last|also|just|ok|okay|so|and|"
    r"but|yes|great|good|perfect|instead|again|still|always|maybe|perhaps|well|wait|stop|no|hey"
)
_ASKING = any_of(
    "should can could must need_to have_to will_need_to will_want_to will_have_to ought_to "
    "might_want_to may_want_to may want_to had_better would_better are_going_to_want_to "
    "are_supposed_to forgot_to still_have_to have_got_to need"
)
_LEAD_IN = re.compile(
    rf"(?:{_MANNER}|go ahead and|go on and|go and|go|come|do|help me|"
    rf"(?:you|we) (?:(?:\w+ly|still|just|also|now|first|then) )?{_ASKING}|need to|"
    r"(?:can|could|would|will) you|are you able to|why do not you|why not|let us|"
    r"i (?:need|want|would like|will need|am going to need) you to|i (?:think|believe|would say)|i would|"
    r"(?:make|be) sure (?:to|you|that you)|ensure (?:that )?you|be careful to|take care to|"
    r"remember to|do not forget to|try (?:to|and)|feel free to|proceed to|(?:it is )?time to|"
    r"it (?:is|would be) (?:best|better|safest|safer|important|a good idea) (?:to|if you)|"
    r"(?:the|your) (?:\w+ ){1,2}(?:step|move|task|job|thing|action)(?: to do| you need to do)?(?: now)? is(?: to)?|"
    r"all (?:you (?:need|have) to do|that is (?:left|remaining)|that remains)(?: now)? is(?: to)?|"
    r"this time|for (?:the|your) \w+ step) "
)
_GERUND_LEAD_IN = re.compile(
    r"(?:try|consider|how about|what about|(?:would|do) you mind|(?:start|begin|finish)(?: off| up)? by|"
    r"(?:i )?(?:suggest|recommend|advise)(?: that)?(?: you)?) "
)
_NEGATION = re.compile(
    r"(?:(?:you )?(?:do|should|must|can|will) not(?: (?:need|have|want) to)?|never|avoid|"
    r"(?:there is )?no need to|(?:be careful|make sure|be sure|remember|try|take care) (?:not to|to not)|"
    r"not|stop(?= \w+ing )|refrain from|hold off on|i would not) "
)


def read_verb(text: str, *, opens_sentence: bool = True, patience: int = 8) -> Verb | None:
    """The verb that this text starts with, past at most `patience` words of politeness."""
    negation = None if text.startswith("do not forget") else _NEGATION.match(text)
    openers = (negation, _GERUND_LEAD_IN.match(text), _LEAD_IN.match(text))
    opener = next(filter(None, openers), None)
    if opener and patience and (verb := read_verb(text[opener.end() :], patience=patience - 1)):
        takes_gerund = opener.re is not _LEAD_IN
        return replace(
            verb,
            negated=verb.negated or opener is negation,
            inflected=verb.inflected and not takes_gerund,
        )
    return None if not opens_sentence and _NOUN_PHRASE.match(text) else _bare_verb(text)


def _bare_verb(text: str) -> Verb | None:
    first, space, rest = text.partition(" ")
    base = first if first in _BASES else _INFLECTED.get(first)
    if base is None:
        return None
    for act, pattern in _RULES:
        if match := pattern.fullmatch(base + space + rest):
            word, *parts = (part.strip() for part in match.groups() if part is not None)
            return Verb(act, word, " ".join(filter(None, parts)), inflected=base != first)
    return None
