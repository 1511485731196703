"""The Assistant track: a model talks a simulated wearer through a task."""

PROTOCOL = 2
"""The version of all that decides a score: prompts, reply parsing, frame history, the Human and
the simulator. Scores of different versions don't compare, and only this one can be played."""
