"""A run's figures. They are worked out here alone, and kept on its row for every page to read."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean

from egobench.metrics import Figure, Metric
from egobench.tracks import Track
from rubric.statistics import Interval, mean_interval
from webapp.core.schema import described

FORMAT = 3
"""Raised when the figures change, so that stored runs are counted again at the next start."""
OWN_METRICS = ("pass", "completion")
"""Those that have fields of their own in a tally."""


@dataclass(frozen=True)
class TaskResult:
    """What one task adds to a run's figures."""

    category: str
    cluster: str
    passed: bool = False
    completion: float = 0.0
    is_void: bool = False
    scores: Mapping[str, float] = field(default_factory=dict)

    @classmethod
    def of(
        cls, track: Track, category: str, cluster: str, scores: Mapping[str, float]
    ) -> "TaskResult":
        """With no scores, it is void."""
        if not scores:
            return cls(category, cluster, is_void=True)
        return cls(
            category, cluster, bool(scores[track.passes]), scores[track.partial], False, scores
        )

    def value(self, metric: Metric) -> float | None:
        return (
            metric.worst if self.is_void and metric.counts_voids else self.scores.get(metric.name)
        )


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
    metrics: dict[str, Figure] = field(
        default_factory=dict, metadata=described("The track's, other than pass and completion.")
    )

    @classmethod
    def of(cls, results: Sequence[TaskResult], metrics: Sequence[Metric] = ()) -> "Tally":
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
            metrics={
                metric.name: estimate
                for metric in metrics
                if metric.name not in OWN_METRICS and (estimate := _estimate(metric, results))
            },
        )

    def figure(self, name: str) -> Figure | None:
        mean, interval = self.pass_rate, self.pass_interval
        if name == "completion":
            mean, interval = self.mean_completion, self.completion_interval
        if name not in OWN_METRICS or mean is None or interval is None:
            return self.metrics.get(name)
        return Figure(mean, interval.low, interval.high)

    @property
    def tasks(self) -> int:
        return self.scored + self.void


def _estimate(metric: Metric, results: Sequence[TaskResult]) -> Figure | None:
    known = {n: value for n, it in enumerate(results) if (value := it.value(metric)) is not None}
    clusters = [results[n].cluster for n in known]
    return metric.estimate(list(known.values()), clusters) if known else None


@dataclass(frozen=True)
class Totals:
    """By one measure, over the tasks that have a score or are void."""

    overall: Tally = Tally()
    categories: dict[str, Tally] = field(default_factory=dict)

    @classmethod
    def of(cls, results: Sequence[TaskResult], metrics: Sequence[Metric] = ()) -> "Totals":
        # Until something is scored, voids alone would read as a result of 0.
        if all(result.is_void for result in results):
            return cls()
        by_category = defaultdict(list)
        for result in results:
            by_category[result.category].append(result)
        categories = {name: Tally.of(own, metrics) for name, own in by_category.items()}
        return cls(Tally.of(results, metrics), categories)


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
    categories_withheld: bool = field(
        default=False, metadata=described("`native` has no categories for you, until then.")
    )
    withheld_replays: int = field(
        default=0,
        metadata=described("Replays, for which `native` counts what came before until then."),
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
