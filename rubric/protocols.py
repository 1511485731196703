"""InteractiveWorld's six scoring protocols: each one's criteria, and how their values add up."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean

FAILED_GATE_FACTOR = 0.75


@dataclass(frozen=True)
class Section:
    name: str
    """The list's name in a rubric entry's `score_spec`."""
    results: str
    """The matching map's name in an evidence file."""
    graded: bool = False
    required: bool = True


Completion = Callable[[Sequence[float], Sequence[float], bool], float]
"""From the main section's values, their weights, and whether every required gate held."""


@dataclass(frozen=True)
class Protocol:
    name: str
    family: str
    kind: str
    main: Section
    gates: Section | None
    completion: Completion

    @property
    def sections(self) -> tuple[Section, ...]:
        return (self.main, self.gates) if self.gates else (self.main,)


def _weighted(values: Sequence[float], weights: Sequence[float], _gates_held: bool) -> float:
    return sum(weight * value for weight, value in zip(weights, values, strict=True))


def _share(values: Sequence[float], _weights: Sequence[float], gates_held: bool) -> float:
    return fmean(values) * (1.0 if gates_held else FAILED_GATE_FACTOR)


def _all_or_nothing(values: Sequence[float], _weights: Sequence[float], _gates: bool) -> float:
    return float(all(values))


_GATES = Section("gates", "gate_results")
_GROUPS = Section("groups", "group_results", graded=True)
_BUNDLES = Section("bundles", "bundle_results")
_TERMINAL = Section("terminal_groups", "terminal_group_results")
_TRANSITIONS = Section("transition_gates", "transition_gate_results", required=False)
_ATOMS = Section("atoms", "atom_results")
_CONDITIONS = Section("conditions", "condition_results")
_CHECKS = Section("checks", "causal_checks")

PROTOCOLS = {
    protocol.name: protocol
    for protocol in (
        Protocol("StateScore-v2", "GUIDE", "weighted_groups", _GROUPS, _GATES, _weighted),
        Protocol("StateBundle-v1", "ORCHESTRATE", "state_bundles", _BUNDLES, _GATES, _share),
        Protocol("CFSS-StateScore", "NARRATE", "cfss_groups", _TERMINAL, _TRANSITIONS, _share),
        Protocol("ASK-PCS", "ASK", "terminal_atoms", _ATOMS, None, _share),
        Protocol("WATCH-binary", "WATCH", "state_conjunction", _CONDITIONS, None, _all_or_nothing),
        Protocol("FIND-C-pass-binary", "FIND", "causal_checks", _CHECKS, None, _all_or_nothing),
    )
}
PROTOCOL_OF_FAMILY = {protocol.family: protocol for protocol in PROTOCOLS.values()}
SECTION_NAMES = {section.name for protocol in PROTOCOLS.values() for section in protocol.sections}
