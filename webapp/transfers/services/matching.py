"""Where a run directory belongs: on which board, and in which run if it was imported before."""

from sim_worker.release_run import Configuration, RecordedEpisode, RoleSettings, RunDirectory
from taskpacks import InputError, digest_of
from webapp.accounts.access import Actor
from webapp.catalog.models import Board, HumanPolicy, Task
from webapp.catalog.selectors import suite_tasks
from webapp.runs.models import Episode, Run
from webapp.runs.services.starting import departures
from webapp.transfers.selectors import boards_for
from webapp.transfers.services.request import ImportRequest, some_of

_USUAL_HUMAN_TOKENS = (0, 320)
"""InteractiveWorld's own cap, left unset or spelt out."""
_SAME_THROUGHOUT = ("assistant_model", "assistant_control", "human_model", "human_policy", "seed")


def choose_board(actor: Actor, recorded: RunDirectory, wanted: Board | None) -> Board:
    boards = [board for board in boards_for(actor) if wanted in (None, board)]
    if not boards:
        raise InputError(
            f"{wanted} takes no runs of InteractiveWorld."
            if wanted
            else "No board takes runs of InteractiveWorld yet. An admin must first import it."
        )
    problems = {board: _why_it_does_not_fit(recorded, board) for board in boards}
    fitting = [board for board in boards if not problems[board]]
    if not fitting:
        raise InputError(problems[boards[0]])
    human = _settings_row(recorded).row.human_model
    return max(
        fitting, key=lambda board: (has_same_rubric(recorded, board), board.human_model == human)
    )


def has_same_rubric(recorded: RunDirectory, board: Board) -> bool:
    used = recorded.manifest.execution_identity.rubric.sha256 if recorded.manifest else ""
    return used in ("", board.suite.rubric_sha256) or not board.suite.rubric_sha256


def identity_of(recorded: RunDirectory) -> str:
    """What stays the same when a run is moved or resumed."""
    manifest, row = recorded.manifest, _settings_row(recorded).row
    if manifest:
        return digest_of([manifest.run_id, manifest.execution_fingerprint])
    return digest_of([getattr(row, name) for name in _SAME_THROUGHOUT])


def earlier_import(recorded: RunDirectory, board: Board, request: ImportRequest) -> Run | None:
    """A repeat of an experiment may share its id and settings, but none of its episodes."""
    runs = Run.objects.filter(board=board, owner=request.owner)
    for run in runs.filter(origin__identity=identity_of(recorded)):
        same = [
            recorded.episodes[task].row.run_evidence_sha256 == digest
            for task, digest in counted_digests(run).items()
            if task in recorded.episodes and not recorded.episodes[task].failure
        ]
        if any(same) or not same:
            return run
    return None


def counted_digests(run: Run) -> dict[str, str]:
    episodes = Episode.objects.filter(run=run, attempt__isnull=False)
    return {
        episode.task.name: episode.attempt.result.run_evidence_sha256
        for episode in episodes.select_related("attempt", "task")
        if episode.attempt and episode.attempt.result
    }


def describe_run(recorded: RunDirectory, board: Board, request: ImportRequest) -> Run:
    """An unsaved run with the settings that the directory records."""
    row, settings = _settings_row(recorded).row, _configuration(recorded)
    control = row.assistant_control or Run.Control.MODEL
    if control not in Run.Control.values:
        raise InputError(f"{_settings_row(recorded).source}: assistant_control: unknown value")
    scripted = row.human_policy == HumanPolicy.SCRIPTED
    model = label(row.assistant_model) if control == Run.Control.MODEL else ""
    human_model = "" if scripted else label(row.human_model)
    run = Run(
        board=board,
        owner=request.owner,
        name=label(request.name) or model or control,
        source=Run.Source.SELF_REPORTED,
        state=Run.State.RUNNING,
        is_public=request.is_public,
        control=control,
        model=model,
        max_tokens=(settings.assistant.tokens or None) if settings.assistant else None,
        human_policy=HumanPolicy.SCRIPTED if scripted else HumanPolicy.MODEL,
        human_model=human_model,
        seed=row.seed or 0,
        max_ticks=settings.max_ticks or None,
        frame_cap=settings.assistant.frame_cap if settings.assistant else board.frame_cap,
    )
    if human_model == board.human_model:
        # The same model is the same Human, by whatever route the lab reached it.
        run.human_provider, run.human_base_url = board.human_provider, board.human_base_url
    return run


def departures_of(run: Run, recorded: RunDirectory, tasks: list[Task]) -> list[str]:
    settings, usual = _configuration(recorded), Configuration()
    human, usual_human = settings.human or RoleSettings(), RoleSettings()
    changes = [
        (recorded.manifest is None, "no run manifest"),
        (
            settings.frame_max_side != run.board.frame_max_side,
            f"frames of {settings.frame_max_side} px",
        ),
        (
            settings.frames_per_tick != usual.frames_per_tick,
            f"{settings.frames_per_tick} frames a tick",
        ),
        (settings.frame_budget != usual.frame_budget, f"frame budget {settings.frame_budget}"),
        (settings.max_frames != usual.max_frames, f"a history of {settings.max_frames} frames"),
        (human.tokens not in _USUAL_HUMAN_TOKENS, f"Human's token cap {human.tokens}"),
        (human.frame_cap != usual_human.frame_cap, f"Human's frame cap {human.frame_cap}"),
        (
            settings.human_invalid_attempt_limit != usual.human_invalid_attempt_limit,
            f"Human's limit of {settings.human_invalid_attempt_limit} invalid replies",
        ),
        (
            settings.human_http_attempt_limit != usual.human_http_attempt_limit,
            f"Human's limit of {settings.human_http_attempt_limit} HTTP attempts",
        ),
    ]
    return departures(run, tasks) + [words for changed, words in changes if changed]


def _configuration(recorded: RunDirectory) -> Configuration:
    return recorded.manifest.configuration if recorded.manifest else Configuration()


def _settings_row(recorded: RunDirectory) -> RecordedEpisode:
    """An episode that speaks for all. A row written after an exception may lack the settings."""
    episodes = list(recorded.episodes.values())
    first, *others = [episode for episode in episodes if not episode.row.error] or episodes[:1]
    for other in others:
        for name in _SAME_THROUGHOUT:
            if getattr(other.row, name) != getattr(first.row, name):
                raise InputError(
                    f"{other.source}: {name}: differs from {first.source}. "
                    "A run has one model, one Human and one seed"
                )
    return first


def _why_it_does_not_fit(recorded: RunDirectory, board: Board) -> str:
    pins = dict(suite_tasks(board.suite).values_list("name", "pack_sha256"))
    if unknown := sorted(recorded.episodes.keys() - pins.keys()):
        return f"{board} has no task {some_of(unknown)}."
    changed = sorted(
        task
        for task, episode in recorded.episodes.items()
        if not episode.failure and episode.row.taskpack_file_sha256 != pins[task]
    )
    if changed:
        return f"The run played other versions of {some_of(changed)} than those of {board}."
    return ""


def label(text: str | None) -> str:
    return "".join(filter(str.isprintable, text or "")).strip()[:200]
