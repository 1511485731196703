"""The literal Human: deterministic, free, and no cleverer than what it is told.

A small `network` marks what a reply asks for, and which words describe each thing. `reading` weighs
the likely parses against the scene, `grounding` scores every thing against the words for it, and
`choosing` acts on a clear winner or else asks. The Human is built from a `Persona` and sees only
`Observation`s, neither of which leads to a pack.
"""

from egobench.assistant.humans.literal.human import LiteralHuman

__all__ = ["LiteralHuman"]
