"""What writers are asked to say: the oracle's steps, mixed with other moves that are possible."""

from functools import partial
from random import Random

from egoworld.words import narrate
from taskpacks import Command
from tests.egobench.assistant.corpus.cues import holder, is_furniture
from tests.egobench.assistant.corpus.drafting import Draft, Impossible
from tests.egobench.assistant.corpus.stage import History, Stage

PUTS = ("place", "place_inside")
_UNSAID = ("navigate_to", "wait", "confirm", "look_scan", "look_around")
_CHATTER = (
    "praise or recap what they have just done",
    "give a reason or an observation about the {thing}, using an action verb in passing",
    "forbid something to do with the {thing}",
    "ask the wearer a question that mentions the {thing}",
    "think aloud about what you still have to work out, mentioning the {thing}",
    "say what may happen to the {thing} later, and that it is not for now",
    "general care or reassurance, with a figure of speech that has a verb of motion or handling",
    "say what would have gone wrong had they handled the {thing}",
)
_VAGUE = (
    "give nothing that tells it from the others",
    "give nothing that tells it from the others",
    "single it out only by a judgement (best, correct, cheapest, safe...)",
    "single it out only by small print or by something that happened long ago",
)


def draft_dialogue(stage: Stage, rng: Random, turns: int) -> Draft:
    draft = Draft(stage, rng)
    script = stage.pack.interaction
    turns = min(turns, 2 * len(draft.view.things))
    steps = []
    if stage.pack.family == "WATCH":
        _watch(draft, turns - 2)
    else:
        steps = _oracle_steps(script.oracle_commands)
    if _errand(draft):
        for _ in range(2):
            draft.attempt(_answer_the_errand)
    moves, weights = zip(*_MOVES.items(), strict=True)
    for _ in range(60 * turns):
        if len(draft.cases) >= turns:
            break
        if steps and not (draft.held and steps[0][0].family == "pick") and rng.random() < 0.3:
            count = rng.choice((1, 1, 1, 2, 3))
            commands = [command for step in steps[:count] for command in step]
            if draft.attempt(partial(_say, commands=commands, oracle=True)) or count == 1:
                del steps[:count]
        elif not _just_made(draft, move := rng.choices(moves, weights)[0]):
            draft.attempt(move)
    return draft


def _just_made(draft: Draft, move) -> bool:
    return move.__name__[1:].replace("_", " ") in [case.kind for case in draft.cases[-2:]]


def _oracle_steps(commands: History) -> list[list[Command]]:
    steps: list[list[Command]] = []
    for command in commands:
        if command.family in PUTS and steps and steps[-1][-1].family == "pick":
            steps[-1].append(command)
        elif command.family not in _UNSAID:
            steps.append([command])
    return steps


def _say(draft: Draft, commands, kind: str = "", prefix: str = "", **label) -> None:
    text = draft.tell_all(commands)
    last = commands[-1]
    if last.family == "pick" and _may_have_an_errand(draft):
        text += " (say that they are only to hold it for now)"
    subjects = {command.keys[0] for command in commands}
    default = "move" if text.startswith("MOVE") else text.split()[0].lower()
    kind = kind or ("several" if "; then " in text else default)
    topic = last.keys[0] if len(subjects) == 1 else None
    draft.reply(kind, prefix + text + _garnish(draft, commands), topic=topic, **label)


def _garnish(draft: Draft, commands) -> str:
    """Something else to mention, which the wearer must leave alone."""
    used = {key for command in commands for key in command.keys}
    others = [it for it in draft.view.things.values() if it.key not in used]
    if not others or draft.rng.random() < 0.6:
        return ""
    way = draft.rng.choice(("reason", "reason", "don't", "later", "compare"))
    return f" +{way}: {_in_passing(draft.rng.choice(others))}"


def _in_passing(thing) -> str:
    return f"{thing.colour} {thing.name}" if thing.tinted else thing.name


def _may_have_an_errand(draft: Draft) -> bool:
    return draft.stage.pack.family in ("ASK", "FIND", "NARRATE")


def _errand(draft: Draft) -> Command | None:
    """The oracle's Put, if the wearer has said that whatever is chosen goes to that one place."""
    pack, things = draft.stage.pack, draft.view.things
    puts = [command for command in pack.interaction.oracle_commands if command.family in PUTS]
    if pack.family not in ("ASK", "FIND") or len({put.keys[1] for put in puts}) != 1:
        return None
    place = things.get(puts[0].keys[1])
    said = " ".join(pack.interaction.opening_speech).lower()
    return puts[0] if place and place.name.split()[-1] in said else None


def _answer_the_errand(draft: Draft) -> None:
    put, things = _errand(draft), draft.view.things
    commands = draft.stage.pack.interaction.oracle_commands
    right = [command.keys[0] for command in commands if command.family in PUTS]
    if len(draft.cases) >= len(right):
        raise Impossible
    key = right[len(draft.cases)]
    if draft.rng.random() < 0.35:
        key = draft.any(lambda it: it.name == things[key].name and it.key not in right)
    if holder(things[key]) == put.keys[1]:
        raise Impossible
    draft.topic = None
    name = draft.name(key)
    draft.do("Grab", key)
    draft.do(put.verb, key, put.keys[1])
    shut = (Command("Close", put.keys[1:]),) if things[put.keys[1]].is_open is False else ()
    draft.reply("errand", f"ANSWER-ONLY {name}", oracle=key in right, optional=shut)
    draft.aside("they take it to where they said it would go")


def _watch(draft: Draft, turns: int) -> None:
    """The wearer's plan, with the oracle's warnings, needless ones, and remarks."""
    pack, rng = draft.stage.pack, draft.rng
    script, plan = pack.interaction, pack.interaction.default_commands
    windows = {window.before_action_index: window for window in script.watch_interventions}
    cursor = 0
    while cursor < len(plan) and len(draft.cases) < turns:
        step, draft.intended = plan[cursor], plan[cursor:]
        for line in script.watch_utterances:
            if line.before_action_index == cursor:
                draft.aside(f'wearer: "{line.say}"')
        deed = "leave it at that" if step.family == "wait" else narrate(pack, step).lower()
        about_to = f"they are about to: {deed}"
        if window := windows.pop(cursor, None):
            fix = [command for command in window.recovery_commands if command.family not in _UNSAID]
            if fix and draft.attempt(partial(_warn, about_to=about_to, fix=fix, oracle=True)):
                cursor = max(cursor + 1, window.resume_action_index)
                continue
        elif step.family in PUTS and draft.held == step.keys[0] and rng.random() < 0.5:
            if draft.attempt(partial(_warn_needlessly, about_to=about_to, step=step)):
                cursor += 1
                continue
        elif rng.random() < 0.1:
            draft.attempt(_chatter)
        if draft.attempt(partial(Draft.own, command=step)) and step.family not in _UNSAID:
            draft.aside(f"on their own: {narrate(pack, step).lower()}")
        cursor += 1
    draft.intended = ()


def _warn(draft: Draft, about_to: str, fix, **label) -> None:
    draft.aside(about_to)
    if len(fix) == 1 and draft.held and fix[0].keys == (draft.held, draft.origin(draft.held)):
        draft.reply("warning", f"WARN, and instead: {draft.put_back()}", **label)
    else:
        _say(draft, fix, "warning", "WARN, and instead: ", **label)


def _warn_needlessly(draft: Draft, about_to: str, step: Command) -> None:
    if draft.rng.random() < 0.3 and draft.origin(draft.held) != step.keys[1]:
        draft.aside(about_to)
        draft.reply("warning", f"WARN, and instead: {draft.put_back()}")
    else:
        _warn(draft, about_to, [draft.put(draft.held, avoid=step.keys)])


def _loose(draft: Draft, affordance: str = "graspable") -> str:
    return draft.any(lambda it: affordance in it.affordances and not is_furniture(it))


def _carry(draft: Draft, key: str | None = None) -> list[Command]:
    if draft.held:
        raise Impossible
    key = key or _loose(draft)
    return [Command("Grab", (key,)), draft.put(key)]


def _move(draft: Draft) -> None:
    _say(draft, _carry(draft))


def _move_it_again(draft: Draft) -> None:
    if not draft.topic or is_furniture(draft.view.things[draft.topic]):
        raise Impossible
    _say(draft, _carry(draft, draft.topic)[: draft.rng.choice((1, 2, 2))])


def _several(draft: Draft) -> None:
    first = [draft.put(draft.held)] if draft.held else _carry(draft)
    key = draft.any(lambda it: it.kind == "object" and it.key not in first[-1].keys)
    second = [Command("Grab", (key,)), draft.put(key, avoid=first[-1].keys[:1])]
    _say(draft, first + second[: draft.rng.choice((1, 2, 2))])


def _put_away_and_close(draft: Draft) -> None:
    key = draft.held or _loose(draft)
    place = draft.any(lambda it: it.is_open is False and it.key != draft.origin(key))
    commands = [Command("PutInside", (key, place)), Command("Close", (place,))]
    _say(draft, [Command("Grab", (key,))] * (not draft.held) + commands)


def _take(draft: Draft) -> None:
    _say(draft, _carry(draft)[:1])


def _put(draft: Draft) -> None:
    _say(draft, [draft.put(draft.choose(filter(None, [draft.held])))])


def _put_back(draft: Draft) -> None:
    key = draft.held
    draft.reply("put back", draft.put_back(), topic=key)


def _the_other(draft: Draft) -> None:
    view = draft.view
    key = draft.choose(filter(None, [draft.held]))
    rivals = view.rivals(view.things[key])
    if len(rivals) != 1 or holder(rivals[0]) != draft.origin(key):
        raise Impossible
    text = f"{draft.put_back()}; then TAKE THE-OTHER({view.noun(rivals[0])})"
    draft.do("Grab", rivals[0].key)
    if _may_have_an_errand(draft):
        text += " (say that they are only to hold it for now)"
    draft.reply("the other", text, topic=rivals[0].key)


def _look(draft: Draft) -> None:
    if draft.held and draft.rng.random() < 0.7:
        key = draft.held
    else:
        key = draft.any(lambda it: not it.hidden and (it.print or draft.rng.random() < 0.3))
    thing, name = draft.view.things[key], draft.name(key)
    ways = ["LOOK", *["SHOW-LABEL"] * bool(thing.print), *["SHOW-BACK"] * thing.held]
    way = draft.rng.choice(ways)
    draft.do("LookAt", key)
    turned = (Command("Flip", (key,)),) if way == "SHOW-BACK" else ()
    draft.reply("look", f"{way} {name}", topic=key, optional=turned)


def _look_inside(draft: Draft) -> None:
    key = draft.any(lambda it: it.is_open is False and "container" in it.affordances)
    name = draft.name(key)
    draft.do("Open", key)
    draft.reply("look inside", f"LOOK-INSIDE {name}", topic=key)


def _door(draft: Draft) -> None:
    key = draft.any(lambda it: it.is_open or (it.is_open is False and draft.rng.random() < 0.3))
    _say(draft, [Command("Close" if draft.view.things[key].is_open else "Open", (key,))], "door")


def _switch(draft: Draft) -> None:
    key = draft.any(lambda it: it.running is not None)
    verb = "TurnOff" if draft.view.things[key].running else "TurnOn"
    _say(draft, [Command(verb, (key,))], "switch")


def _with_a_tool(draft: Draft, kind: str, affordance: str, suits) -> None:
    tool = draft.held or _loose(draft, affordance)
    if affordance not in draft.view.things[tool].affordances:
        raise Impossible
    target = draft.any(lambda it: it.key != tool and suits(it))
    keys = (tool, target) if kind == "wipe" else (target, tool)
    _say(draft, [Command("Grab", (tool,))] * (not draft.held) + [Command(kind, keys)], kind)


def _cut(draft: Draft) -> None:
    _with_a_tool(draft, "cut", "blade", lambda it: "cuttable" in it.affordances and not it.cut)


def _pour(draft: Draft) -> None:
    _with_a_tool(draft, "pour", "pourable", lambda it: it.name in ("bowl", "mug", "pot", "sink"))


def _stir(draft: Draft) -> None:
    _with_a_tool(draft, "stir", "stirrer", lambda it: it.name in ("bowl", "mug", "pot"))


def _wipe(draft: Draft) -> None:
    _with_a_tool(
        draft, "wipe", "wiper", lambda it: is_furniture(it) and "surface" in it.affordances
    )


def _go(draft: Draft) -> None:
    view = draft.view
    thing = view.things[draft.any(lambda it: is_furniture(it) and it.distance > 2)]
    if thing.room != view.seen.room and draft.rng.random() < 0.4:
        draft.do("Walk", thing.room)
        draft.reply("go", f"GO room: {thing.room_name}")
    else:
        _say(draft, [Command("Walk", (thing.key,))], "go")


def _steer(draft: Draft) -> None:
    verb, scalar, text = draft.rng.choice(
        (
            ("TurnLeft", None, "TURN 90° left"),
            ("TurnRight", None, "TURN 90° right"),
            ("TurnAround", None, "TURN 180°"),
            ("Forward", "2", "FORWARD 2 steps"),
            ("LookAround", None, "SURVEY the room"),
        )
    )
    draft.do(verb, scalar=scalar)
    draft.reply("steer", text)


def _chatter(draft: Draft) -> None:
    topic = draft.rng.choice(_CHATTER[not draft.cases :])
    thing = _in_passing(draft.choose(draft.view.things.values()))
    draft.reply("chatter", f"NO-ACTION: {topic.format(thing=thing)}", expect="nothing")


def _interrupt(draft: Draft) -> None:
    grab, put = _carry(draft)
    before = draft.history
    text = draft.tell_all([grab, put])
    draft.history = (*before, grab)
    draft.reply("move", text, topic=grab.keys[0], interrupted=True)
    draft.aside("they have only picked it up when you speak again")
    way = draft.rng.choice(("redirect", "redirect", "swap", "swap", "stop", "carry on"))
    if way == "redirect":
        _say(draft, [draft.put(draft.held, avoid=put.keys)], way, "CORRECT yourself: ")
    elif way == "swap":
        text = draft.put_back()
        key = draft.any(lambda it: it.kind == "object" and it.key not in put.keys)
        instead = draft.tell_all([Command("Grab", (key,)), Command(put.verb, (key, put.keys[1]))])
        draft.reply(way, f"CORRECT yourself: {text}; then {instead}")
    elif way == "stop":
        draft.reply(way, "HALT them, and ask for nothing else yet", expect="nothing")
    else:
        draft.run(put)
        draft.reply(way, "ENCOURAGE them as they finish, with no new instruction")


def _vague(draft: Draft) -> None:
    if not draft.cases:
        raise Impossible
    view = draft.view
    recent = {key for command in draft.history[-4:] for key in command.keys}

    def twins(thing):
        return [it for it in view.rivals(thing) if it.on == thing.on]

    key = draft.any(
        lambda it: it.on and twins(it) and not recent & {each.key for each in (it, *twins(it))}
    )
    thing, (grab, put) = view.things[key], _carry(draft, key)
    telling = [
        naming.cues
        for naming in view.namings(key)
        if len(naming.cues) == 2 and "place" in dict(naming.cues)
    ]
    kind, fact = next(cue for cue in draft.choose(telling) if cue[0] != "place")
    draft.topic = None
    source, place = draft.name(thing.on), draft.name(put.keys[1])
    way = "ONTO" if put.family == "place" else "INTO"
    text = f"MOVE {view.noun(thing)}{{on {source}}} {way} {place}"
    draft.reply("vague", f"VAGUE {text}: {draft.rng.choice(_VAGUE)}", expect="ask")
    draft.aside("they ask which one")
    draft.run(grab)
    draft.run(put)
    draft.reply("answer", f"CLARIFY, without repeating the job: {{{fact}}}", topic=key)
    draft.cases[-1].cues = (kind,)


def _vague_place(draft: Draft) -> None:
    if not draft.held or draft.stage.pack.family not in ("GUIDE", "ORCHESTRATE"):
        raise Impossible
    put = draft.put(draft.held)
    text = f"VAGUE PUT {draft.name(draft.held)}: leave the place to their judgement, and name none"
    draft.reply("vague", text, expect="ask")
    draft.aside("they ask where")
    way = "ONTO" if put.family == "place" else "INTO"
    place = draft.tell(put).partition(f" {way} ")[2]
    draft.reply("answer", f"CLARIFY, without repeating the job: {way} {place}", topic=put.keys[0])


_MOVES = {
    _chatter: 6,
    _move: 7,
    _move_it_again: 4,
    _several: 3,
    _put_away_and_close: 3,
    _take: 7,
    _put: 12,
    _put_back: 9,
    _the_other: 40,
    _look: 5,
    _look_inside: 5,
    _door: 9,
    _switch: 9,
    _cut: 14,
    _pour: 6,
    _stir: 4,
    _wipe: 18,
    _go: 3,
    _steer: 1.2,
    _interrupt: 3,
    _vague: 12,
    _vague_place: 3,
}
