"""The literal Human: deterministic, free, and no cleverer than what it is told.

`hearing` turns a reply into steps without knowing the room. `references` settles which things the
words mean, `planning` turns steps into commands, and `wording` holds all that it ever says. It is
built from a `Persona` and sees only `Observation`s, neither of which leads to a pack.
"""

from egobench.assistant.humans.literal.human import LiteralHuman

__all__ = ["LiteralHuman"]
