"""Evaluate a model with your own code around it. This agent adds a reminder to the prompt.

    export OPENAI_BASE_URL=http://127.0.0.1:8000/v1 OPENAI_API_KEY=none MODEL=my-vlm
    python examples/agent.py smoke runs/reminded

`egoboard evaluate --agent examples/agent.py:reply …` plays the same function.
"""

import os
import sys

from openai import AsyncOpenAI

import egoboard

REMINDER = "Name each thing by its colour and its place."
client = AsyncOpenAI()


async def reply(messages):
    system, *history = messages
    system = {"role": "system", "content": f"{system['content']}\n\n{REMINDER}"}
    completion = await client.chat.completions.create(
        model=os.environ["MODEL"], messages=[system, *history], temperature=0
    )
    return completion.choices[0].message.content or ""


if __name__ == "__main__":
    suite, output_dir = sys.argv[1:]
    report = egoboard.evaluate(reply, suite=suite, output_dir=output_dir)
    low, high = report.interval
    print(f"{report.pass_rate:.0%} passed (95% interval {low:.0%} to {high:.0%})")
    for task in report.tasks:
        for reason in task["why_not_passed"]:
            print(f"{task['task_id']}: {reason}")
