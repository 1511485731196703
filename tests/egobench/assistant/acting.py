"""Assistants and models that follow a script."""

from egobench.chat import ChatReply


def saying(*replies, **at_tick):
    """These replies in turn, or `t3="…"` on tick 3, and otherwise silence."""
    script = dict(enumerate(replies)) | {int(name[1:]): text for name, text in at_tick.items()}
    return lambda update: script.get(update.tick, "$silent$")


def commands_of(events):
    """Those after the opening, as "Grab mug"."""
    return [
        " ".join(word.strip("[]<>") for word in event.command.split() if word[0] != "(")
        for event in events
        if event.kind == "action" and event.tick is not None
    ]


def unmet(result):
    return [goal.text for goal in result.goals if not goal.ok]


class ScriptedModel:
    """Gives its replies in turn and then repeats the last. An exception among them is raised."""

    def __init__(self, *replies):
        self.replies = replies
        self.requests = []

    def complete(self, request):
        reply = self.replies[min(len(self.requests), len(self.replies) - 1)]
        self.requests.append(request)
        if isinstance(reply, Exception):
            raise reply
        return ChatReply(reply)
