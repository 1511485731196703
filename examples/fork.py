"""Judge replies by what they lead to: fork the episode, say each, and let the oracle finish.

python examples/fork.py
"""

import copy

import gymnasium

import egoboard  # noqa: F401 (registers the environment)


def finish(env, reply):
    while True:
        _, reward, terminated, truncated, info = env.step(reply)
        if terminated or truncated:
            return reward, info
        reply = env.unwrapped.oracle_reply()


env = gymnasium.make("egoboard/Assistant-v0", suite="home", frames=False)
observation, info = env.reset(seed=0, options={"scenario": "top-up", "level": 1})
print(observation["text"])
for candidate in (env.unwrapped.oracle_reply(), "$silent$", "$done$"):
    reward, info = finish(copy.deepcopy(env), candidate)
    print(f"reward {reward:.0f} in {info['result']['ticks']} ticks: {candidate}")
