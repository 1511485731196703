"""The peer in `benchmarks.evaluate`: an Inspect task that sends recorded requests, turn by turn."""

import json
from pathlib import Path

from inspect_ai import Task, model, task
from inspect_ai.dataset import Sample
from inspect_ai.solver import solver
from inspect_ai.util import materialize_media

ROLES = {
    "system": model.ChatMessageSystem,
    "user": model.ChatMessageUser,
    "assistant": model.ChatMessageAssistant,
}


async def message(role, text, images):
    frames = [model.ContentImage(image=await materialize_media(path)) for path in images]
    return ROLES[role](content=[model.ContentText(text=text), *frames] if frames else text)


@task
def replay(requests):
    episodes = json.loads(Path(requests).read_text())

    @solver
    def send():
        async def solve(state, generate):
            for request in episodes[state.sample_id]:
                state.messages = [await message(*each) for each in request]
                state = await generate(state)
            return state

        return solve

    return Task(dataset=[Sample(id=name, input=name) for name in episodes], solver=send())
