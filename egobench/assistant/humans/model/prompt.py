"""What the model Human is told. Every call stands alone."""

from dataclasses import dataclass, field

from egobench.assistant.humans.base import ActionResult
from egobench.assistant.humans.model.legend import Legend
from taskpacks import Command, Family, TaskPack

ONE_COMMAND_FAMILIES = ("ASK", "NARRATE", "WATCH")
REMEMBERED_LINES = 12

SYSTEM = """\
You play a person who wears camera glasses and is being helped by the Assistant in them. You are \
its hands and nothing more. Do what it says, even when you think it wrong. Never plan, solve or \
correct anything yourself, and never do what it has not asked for. If its words could mean several \
things, or you cannot see the thing and it has not said where that is, ask. You carry one thing at \
a time. "In" and "on" are different requests. You cannot end the session.

Reply in this form, leaving a part empty if you have nothing for it:
<reasoning>one or two private sentences</reasoning>
<action>commands, one a line</action>
<speak>what you say aloud</speak>

Speak when you have a question, or along with the last command of an instruction. Speech is plain \
talk: no commands, no handles, and no account of what you see or read.

Commands take handles from your list of things, each followed by (1):
[Walk] <place> (1)
[Grab] <thing> (1)
[PutOn] <thing> (1) <surface> (1)
[PutInside] <thing> (1) <container> (1)
[PutOnFloor] <thing> (1) <beside> (1)
[Open], [Close], [TurnOn], [TurnOff], [LookAt], [Flip], [Cook], [Sit], [UseComputer] and \
[AnswerPhone], each with <thing> (1)
[Cut], [Stir] and [Pour], each with <target> (1) <held tool> (1)
[Wipe] <tool> (1) <target> (1)
[Push] and [Pull], each with <thing> (1) <destination> (1)
[LookAround], [LookScan], [TurnLeft], [TurnRight], [TurnAround], [Forward], [Squat], [StandUp], \
[Drop] and [Wait], each alone
A turn or [Forward] may have an amount: [TurnLeft] 45, [Forward] 3 steps, [Forward] 1.5m
Handling a thing walks you to it. LookAt does not, and puts down a thing that you are holding."""

ASK_BRIEF = (
    "You have put a question to the Assistant. Wait for its answer, and act on that answer alone."
)


@dataclass(frozen=True)
class Briefing:
    family: Family
    text: str

    @classmethod
    def of(cls, pack: TaskPack) -> "Briefing":
        # In these two families the pack's own brief could steer the Human to the answer.
        briefs = {"ASK": ASK_BRIEF, "WATCH": pack.interaction.public_task_context}
        return cls(pack.family, briefs.get(pack.family, pack.interaction.human_task_context))


@dataclass
class Situation:
    """What carries over from one call to the next."""

    opening_words: tuple[str, ...]
    instruction: str = ""
    is_new: bool = False
    done_for_it: list[Command] = field(default_factory=list)
    last: ActionResult | None = None
    dialogue: list[str] = field(default_factory=list)
    inspected: set[str] = field(default_factory=set)


def message(
    briefing: Briefing, situation: Situation, legend: Legend, held: str | None, objection: str
) -> str:
    def shown(command: Command) -> str:
        return str(legend.to_handles(command))

    parts = [
        f"Your part: {briefing.text}",
        "Earlier you said: " + " ".join(dict.fromkeys(situation.opening_words)),
        f"Your list of things:\n{legend}",
        f"In your hand: {f'<{legend.handle(held)}>' if held else 'nothing'}",
    ]
    if briefing.family == "NARRATE" and situation.dialogue:
        parts.append("The talk so far:\n" + "\n".join(situation.dialogue[-REMEMBERED_LINES:]))
    if last := situation.last:
        result = "worked" if last.ok else f"failed ({last.reason})"
        parts.append(f"Your last command, {shown(last.command)}, {result}.")
    if not situation.instruction:
        parts.append("The Assistant has asked nothing of you. Do nothing, and ask what to do.")
    else:
        when = "has just said" if situation.is_new else "said before"
        parts.append(f"The Assistant {when}: {situation.instruction}")
        if situation.done_for_it:
            parts.append("Done for it so far: " + ", ".join(map(shown, situation.done_for_it)))
    if briefing.family in ONE_COMMAND_FAMILIES:
        parts.append("Give one command at most. You will be asked again for the next.")
    if objection:
        parts.append(f"Your previous reply was refused: {objection}. Reply again.")
    return "\n\n".join(parts)
