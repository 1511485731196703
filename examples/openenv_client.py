"""Play one episode on `egoboard serve openenv`. This side needs only `openenv` and `openai`.

export OPENAI_BASE_URL=http://127.0.0.1:8000/v1 OPENAI_API_KEY=none MODEL=my-vlm
python examples/openenv_client.py http://127.0.0.1:8001
"""

import os
import sys

from openai import OpenAI
from openenv import GenericEnvClient

client = OpenAI()
with GenericEnvClient(base_url=sys.argv[1]).sync() as env:
    step = env.reset(seed=0)
    while not step.done:
        completion = client.chat.completions.create(
            model=os.environ["MODEL"], messages=step.observation["messages"], temperature=0
        )
        step = env.step({"reply": completion.choices[0].message.content or ""})
print(f"reward {step.reward}: {step.observation['info']}")
