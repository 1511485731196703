"""The `notes` memory. It is Egoboard's own method: the paper's is unpublished.

A request holds only so many frames, so what was seen long ago drops out. Before each turn that
shows new frames, the model itself rewrites its notes in a separate call, and then reads them with
its instructions. It learns nothing that it was not shown, and its reply's format is untouched.
"""

from dataclasses import replace

from egobench.chat import ChatMessage, ChatModel, ChatReply, ChatRequest
from sim_worker.messages import Endpoint

MAX_NOTES_CHARS = 4000
MIN_TOKEN_CAP = 1024

_WRITING = """\
You are helping someone through the camera in their glasses. Older camera frames will not be shown \
to you again, so you keep notes. Rewrite your notes to take in what has just happened. Keep what \
may matter later: what the wearer wants, where each thing was last seen, any print that you could \
read, what has been done and in what order, and what remains. Correct what has changed. Write only \
what you saw or heard. Answer with the notes alone, in at most 300 words."""


def for_writing(endpoint: Endpoint) -> Endpoint:
    """A token cap that suits a spoken line would cut the notes off."""
    cap = endpoint.max_tokens
    return endpoint.model_copy(update={"max_tokens": cap and max(cap, MIN_TOKEN_CAP)})


class WithNotes:
    def __init__(self, model: ChatModel, writer: ChatModel) -> None:
        self._model = model
        self._writer = writer
        self._notes = ""
        self._noted = 0
        """How many of the conversation's messages the notes cover."""

    def complete(self, request: ChatRequest) -> ChatReply:
        if request.messages[-1].images:
            self._rewrite(request.messages[self._noted :])
            self._noted = len(request.messages)
        if not self._notes:
            return self._model.complete(request)
        system = f"{request.system}\n\nYour own notes on the episode so far:\n{self._notes}"
        return self._model.complete(replace(request, system=system))

    def _rewrite(self, unnoted: tuple[ChatMessage, ...]) -> None:
        speakers = {"user": "You were told", "assistant": "You answered"}
        since = "\n".join(f"{speakers[each.role]}: {each.text}" for each in unnoted)
        text = f"Your notes so far:\n{self._notes or '(none)'}\n\nSince then:\n{since}"
        images = tuple(image for each in unnoted for image in each.images)
        reply = self._writer.complete(ChatRequest(_WRITING, (ChatMessage("user", text, images),)))
        written = reply.text.strip()
        # An empty or cut-off rewrite would forget more than it adds.
        if written and not (reply.truncated and self._notes):
            self._notes = written[:MAX_NOTES_CHARS]
