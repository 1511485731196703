"""A run's figures. They are worked out here alone, and kept on its row for every page to read."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean

from rubric.statistics import Interval, mean_interval
from webapp.core.schema import described

FORMAT = 2
"""Raised when the figures change, so that stored runs are counted again at the next start."""


@dataclass(frozen=True)
class TaskResult:
    """What one task adds to a run's figures."""

    category: str
    cluster: str
    passed: bool = False
    completion: float = 0.0
    is_void: bool = False


@dataclass(frozen=True)
class Tally:
    """The figures of some tasks. A void one counts as failed, and intervals are 95%."""

    scored: int = 0
    void: int = 0
    passed: int = 0
    pass_rate: float | None = None
    pass_interval: Interval | None = None
    mean_completion: float | None = None
    completion_interval: Interval | None = None
    scored_pass_rate: float | None = field(
        default=None, metadata=described("InteractiveWorld's figure, which leaves void tasks out.")
    )

    @classmethod
    def of(cls, results: Sequence[TaskResult]) -> "Tally":
        if not results:
            return cls()
        passes, completions = [r.passed for r in results], [r.completion for r in results]
        clusters = [result.cluster for result in results]
        scored = sum(not result.is_void for result in results)
        return cls(
            scored=scored,
            void=len(results) - scored,
            passed=sum(passes),
            pass_rate=sum(passes) / len(results),
            pass_interval=mean_interval(passes, clusters=clusters),
            mean_completion=fmean(completions),
            completion_interval=mean_interval(completions, clusters=clusters),
            scored_pass_rate=sum(passes) / scored if scored else None,
        )

    @property
    def tasks(self) -> int:
        return self.scored + self.void


@dataclass(frozen=True)
class Totals:
    """By one measure, over the tasks that have a score or are void."""

    overall: Tally = Tally()
    categories: dict[str, Tally] = field(default_factory=dict)

    @classmethod
    def of(cls, results: Sequence[TaskResult]) -> "Totals":
        # Until something is scored, voids alone would read as a result of 0.
        if all(result.is_void for result in results):
            return cls()
        by_category = defaultdict(list)
        for result in results:
            by_category[result.category].append(result)
        return cls(Tally.of(results), {name: Tally.of(own) for name, own in by_category.items()})


@dataclass(frozen=True)
class RunSummary:
    format: int = 1
    episodes: int = 0
    finished: int = 0
    void: int = 0
    discarded: int = field(
        default=0,
        metadata=described("Those of the void ones whose result an admin took away, for a replay."),
    )
    cancelled: int = 0
    native: Totals = Totals()
    native_withheld: bool = field(
        default=False, metadata=described("`native` is empty for you, until the blind review.")
    )
    rubric: Totals = Totals()
    review_bases: list[str] = field(default_factory=list)
    self_reviewed: bool = False

    void_attempts: int = field(default=0, metadata=described("Those of the endpoint's fault."))
    calls: int = 0
    truncated_replies: int = 0
    empty_replies: int | None = field(
        default=None, metadata=described("Null where nobody counted.")
    )
    questions: int | None = field(
        default=None,
        metadata=described("How often the wearer asked what was meant. Null where nobody counted."),
    )
    input_tokens: int = 0
    output_tokens: int = 0
    latency_s: float = 0.0
    duration_s: float = 0.0

    @property
    def settled(self) -> int:
        return self.finished + self.void + self.cancelled

    @property
    def unreviewed(self) -> int:
        return self.finished - self.rubric.overall.scored

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    @property
    def mean_latency_s(self) -> float | None:
        return self.latency_s / self.calls if self.calls else None
