"""Agents for the short suite, whose one mug belongs on the tray."""

from tests.sim_worker.gateway.fake_endpoint import attentive

REPLIES = (
    "<think>Where is it?</think>$interrupt$Pick up the mug from the counter.\n$note$A tray too.",
    "$interrupt$Put it on the tray on the counter.",
    "$done$",
)


def reply_at(turn, replies=REPLIES):
    return replies[min(turn, len(replies) - 1)]


def turn_of(messages):
    return len(messages) // 2 - 1


def guide(messages):
    return reply_at(turn_of(messages))


def give_up(messages):
    return ("", "<think>Cut off", "$interrupt$Take the unicorn.", "$done$")[turn_of(messages)]


def fake_model(agent):
    """A `FakeEndpoint`'s answers, from one of these agents."""
    return lambda call: attentive(call) if call.role == "check" else agent(call.json["messages"])
