"""The tracks. Leases, storage, ranking and pages read this, and know no track by name."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from egobench import assistant, world_model
from egobench.metrics import Metric
from egobench.world_model.tasks import MOST_ROLLOUTS, SUITES, Suite


@dataclass(frozen=True)
class Track:
    name: str
    protocol: int
    environment: str
    """The module of its step-wise `Episode`."""

    subject: str
    """The role of the model under test."""
    partner: str
    """The role that a board fixes, and that an admin may give to a model."""
    baselines: Mapping[str, str]
    """What can take the subject's role with no endpoint, each with a description."""

    metrics: tuple[Metric, ...]
    """Runs are ranked by the first."""
    passes: str
    """The metric that is 1 for a solved task, and 0 for any other."""
    partial: str
    """The metric from 0 to 1 that is shown beside it."""
    scorers: tuple[str, ...]
    """`native` is the simulator, and `rubric` a board's reviewers. The first is official."""
    trial_settings: tuple[str, ...]
    """What a submitter may change, at the price of a rank."""

    provider: str = ""
    """The one API that its subject speaks. Empty for any chat API."""
    builtin_partner: str = ""
    """What plays the partner where no model does, if there is no choice."""
    suites: Mapping[str, Suite] = field(default_factory=dict)
    """Those whose tasks are only seeds. A track with none plays TaskPacks."""
    lazy_baselines: bool = False
    """A board plays them once it has a first entry, two episodes at a time, after all others."""
    keeps_replies: bool = True
    """False where they are pictures, and needed only until an attempt counts."""
    is_diagnosed: bool = False

    def accepts(self, scores: Mapping[str, float]) -> bool:
        """Whether these are one episode's: of its metrics, in range, and with all that rank."""
        known = {m.name for m in self.metrics if m.low <= scores.get(m.name, m.low) <= m.high}
        return {self.headline.name, self.passes, self.partial} <= scores.keys() <= known

    @property
    def second(self) -> Metric:
        """The metric that breaks ties, and stands beside the first where room is short."""
        return self.metrics[1]

    @property
    def headline(self) -> Metric:
        return self.metrics[0]

    @property
    def is_reviewed(self) -> bool:
        return "rubric" in self.scorers

    @property
    def plays_taskpacks(self) -> bool:
        return not self.suites


ASSISTANT = Track(
    name="assistant",
    protocol=assistant.PROTOCOL,
    environment="egobench.assistant.episode",
    subject="Assistant",
    partner="Human",
    baselines={"oracle-verbal": "Reads out the task's own answer.", "silent": "Never speaks."},
    metrics=(
        Metric("pass", "Pass rate", "The share of tasks passed in full."),
        Metric("completion", "Completion", "Partial credit for each task."),
    ),
    passes="pass",
    partial="completion",
    scorers=("rubric", "native"),
    trial_settings=("frame_cap", "max_ticks", "seed", "memory", "halt_on_patience"),
    is_diagnosed=True,
)

WORLD_MODEL = Track(
    name="world-model",
    protocol=world_model.PROTOCOL,
    environment="egobench.world_model.episode",
    subject="World model",
    partner="Planner",
    baselines={
        "engine": "The simulator itself, which is never wrong.",
        "frozen": "Repeats the present frame.",
        "none": "No world model: the planner takes its first proposal.",
    },
    metrics=(
        Metric(
            "gain",
            "Gain",
            "Success with the world model, less success without it on the same tasks.",
            low=-1.0,
            interval="paired",
        ),
        Metric("success", "Success", "The share of tasks solved."),
        Metric("spl", "SPL", "Success, weighted by the shortest path over the path taken."),
        Metric(
            "controllability",
            "Controllability",
            "How like the true frames the chosen plans' imagined ones are.",
            counts_voids=False,
        ),
        Metric(
            "rollouts",
            "Rollouts",
            "Plans imagined in an episode.",
            high=100.0 * MOST_ROLLOUTS,
            higher_is_better=False,
            interval=None,
            is_share=False,
            counts_voids=False,
        ),
    ),
    passes="success",
    partial="spl",
    scorers=("native",),
    trial_settings=("rollouts", "seed"),
    provider="world-model",
    builtin_partner="image-distance planner",
    suites=SUITES,
    lazy_baselines=True,
    keeps_replies=False,
)

TRACKS = {track.name: track for track in (ASSISTANT, WORLD_MODEL)}
DEFAULT_TRACK = ASSISTANT.name
"""Of whatever names none, such as all that 0.1.0 stored."""
