"""Collect rollouts with frames from several processes. Put your model in the oracle's place.

python examples/rollouts.py home 100
"""

import sys

import gymnasium

if __name__ == "__main__":
    suite, steps = sys.argv[1], int(sys.argv[2])
    # The prefix makes Gymnasium import egoboard, which registers the environment.
    envs = gymnasium.make_vec(
        "egoboard:egoboard/Assistant-v0", num_envs=2, vectorization_mode="async", suite=suite
    )
    envs.reset(seed=0)
    episodes = passed = frames = 0
    for _ in range(steps):
        replies = envs.call("oracle_reply")  # or: model(envs.call("messages"))
        observations, rewards, terminated, truncated, infos = envs.step(replies)
        frames += sum(map(len, observations["frames"]))
        episodes += terminated.sum()  # a truncated episode is void, and has no score
        passed += rewards.sum()
    envs.close()
    print(f"{passed:.0f} of {episodes} episodes passed, with {frames} frames")
