"""A vision model as the planner: it picks among the proposed plans, or answers the question."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from egobench.chat import ChatMessage, ChatRequest
from egobench.world_model.actions import Plan, in_brief
from egobench.world_model.environment import Question
from egobench.world_model.images import Pixels, to_jpeg

SYSTEM = """\
You act in a room. On each turn you choose one of a few plans, whose beginning is then carried \
out. If you are asked a question you may instead give your answer, which ends the task: answer as \
soon as you are sure. End your reply with one line in one of these forms:
PLAN: <number>
ANSWER: <one of the options>"""

_VERDICT = re.compile(r"\b(plan|answer)\b[ *_`:=#<\"']{0,12}(?=([^\n]{0,80}))", re.IGNORECASE)


@dataclass(frozen=True)
class Choice:
    plan: int = 0
    answer: str | None = None


def request(
    question: Question | None,
    cue: Pixels,
    view: Pixels,
    plans: Sequence[Plan],
    imagined: Pixels | None,
) -> ChatRequest:
    """With no plans, it must answer. With no world model, it has only their words to go by."""
    lines = ["The first image is your goal. Act so that what you see, the second, matches it."]
    if question:
        lines = [
            f"Question: {question.text}",
            f"Options: {', '.join(question.options)}",
            "The first image is what you saw at the start, and the second is what you see now.",
        ]
    lines += [f"Plan {number}: {in_brief(plan)}" for number, plan in enumerate(plans, 1)]
    images = [cue, view]
    if not plans:
        lines.append("You can walk no farther. Answer now.")
    elif imagined is not None:
        lines.append(
            "Then comes one image for each plan, in order: a prediction, which may be wrong, of "
            "the view halfway through the plan (left) and at its end (right)."
        )
        images += [np.hstack([frames[(len(frames) - 1) // 2], frames[-1]]) for frames in imagined]
    message = ChatMessage("user", "\n".join(lines), tuple(map(to_jpeg, images)))
    return ChatRequest(SYSTEM, (message,))


def read(reply: str, question: Question | None, plans: int) -> Choice:
    """The last line that can be read. With none, the first plan is taken."""
    for word, rest in reversed(_VERDICT.findall(reply)):
        if word.lower() == "answer":
            options = question.options if question else ()
            named = [it for it in options if re.search(rf"\b{it}\b", rest, re.IGNORECASE)]
            if len(named) == 1:
                return Choice(answer=named[0])
        elif (number := re.match(r"[0-9]{1,2}\b", rest)) and 1 <= int(number[0]) <= plans:
            return Choice(plan=int(number[0]) - 1)
    return Choice()
