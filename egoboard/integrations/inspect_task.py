"""The Inspect AI task: `inspect eval egoboard/assistant -T suite=home`."""

from contextlib import closing
from dataclasses import asdict
from pathlib import Path

from egobench.assistant import PROTOCOL
from egobench.chat import ChatMessage, ChatRequest
from egoboard.environment.assistant import summary
from egoboard.errors import MissingExtra
from egoboard.evaluation.tasks import Task as SuiteTask
from egoboard.evaluation.tasks import read_pack, select, suite_tasks
from rubric.statistics import mean_interval
from sim_worker.engines import RemotePlaythrough, Setup
from sim_worker.gateway.wire import data_url
from sim_worker.messages import Failure

try:
    from anyio import to_thread
    from inspect_ai import Task, model, task
    from inspect_ai.dataset import Sample
    from inspect_ai.log import transcript
    from inspect_ai.scorer import (
        CORRECT,
        INCORRECT,
        Metric,
        SampleScore,
        Score,
        Scorer,
        Target,
        accuracy,
        metric,
        scorer,
        value_to_float,
    )
    from inspect_ai.solver import Generate, Solver, TaskState, solver
except ModuleNotFoundError as error:
    raise MissingExtra("inspect") from error

Names = str | list[str] | None


@task
def assistant(
    suite: str = "home",
    taskpack: str | None = None,
    task_ids: Names = None,
    categories: Names = None,
    draws: int = 1,
    frames: bool = True,
) -> Task:
    """A model talks a simulated wearer through each task, and is sent what a board would send.

    Args:
        suite: A generated suite's name, or a suite's folder.
        taskpack: One TaskPack file, in place of a suite.
        task_ids: Play these tasks, and those of `categories`. With neither, all.
        categories: Such as "Finding".
        draws: How many draws of a generated suite to pool.
        frames: Without them, the model gets no images.

    Returns:
        The task, whose version is the protocol's. A void episode counts as failed.
    """
    chosen = _listed(task_ids), _listed(categories)
    tasks = (
        select([read_pack(Path(taskpack))], *chosen)
        if taskpack
        else suite_tasks(suite, *chosen, draws)
    )
    return Task(
        dataset=[_sample(each) for each in tasks],
        solver=_wearer({each.task_id: each for each in tasks}, frames),
        scorer=strict_success(),
        config=model.GenerateConfig(temperature=0),
        version=PROTOCOL,
    )


def _listed(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else names or []


def _sample(each: SuiteTask) -> Sample:
    return Sample(
        id=each.task_id,
        input=" ".join(each.pack.interaction.opening_speech) or each.task_id,
        metadata={"category": each.category, "scenario": each.scenario, "level": each.level},
    )


def _wearer(tasks: dict[str, SuiteTask], frames: bool) -> Solver:
    # The tasks are no argument of the solver's, which Inspect would copy into every log.
    @solver(name="wearer")
    def wearer() -> Solver:
        async def solve(state: TaskState, generate: Generate) -> TaskState:
            each = tasks[str(state.sample_id)]
            await _play(state, Setup(each.pack, render=frames, labels_dir=each.labels_dir))
            return state

        return solve

    made: Solver = wearer()
    return made


async def _play(state: TaskState, setup: Setup) -> None:
    """`state.messages` keeps every frame and raw reply. Each request is in the transcript."""
    state.messages = []
    with closing(RemotePlaythrough(setup)) as episode:
        tick = await to_thread.run_sync(episode.reset)
        while tick.request:
            request = _messages(tick.request)
            state.messages.extend(request[-1:] if state.messages else request)
            state.output = await model.get_model().generate(request)
            state.messages.append(state.output.message)
            tick = await to_thread.run_sync(episode.step, state.output.completion)
            for event in tick.events:
                if event.kind == "action":
                    failure = "" if event.ok else f" (failed: {event.code})"
                    transcript().info(event.text + failure, source="wearer")
    if isinstance(tick.outcome, Failure):
        state.store.set("void", tick.outcome.message)
    elif tick.outcome:
        state.store.set("result", summary(tick.outcome))
        if diagnosis := tick.outcome.diagnosis:
            state.store.set("diagnosis", diagnosis.model_dump(mode="json"))


def _messages(request: ChatRequest) -> list[model.ChatMessage]:
    return [model.ChatMessageSystem(content=request.system), *map(_message, request.messages)]


def _message(message: ChatMessage) -> model.ChatMessage:
    if message.role == "assistant":
        return model.ChatMessageAssistant(content=message.text)
    images = [model.ContentImage(image=data_url(image)) for image in message.images]
    return model.ChatMessageUser(
        content=[model.ContentText(text=message.text), *images] if images else message.text
    )


@metric
def interval() -> Metric:
    """The pass rate's 95% interval, with scenarios as clusters, as on a board."""

    def compute(scores: list[SampleScore]) -> dict[str, float]:
        if not scores:  # Inspect asks before the first sample has ended
            return {"low": 0, "high": 1}
        passes = [value_to_float()(each.score.value) for each in scores]
        scenarios = [(each.sample_metadata or {})["scenario"] for each in scores]
        return asdict(mean_interval(passes, clusters=scenarios))

    return compute


@metric
def void() -> Metric:
    """The share of episodes that have no score, through no fault of the model's."""

    def compute(scores: list[SampleScore]) -> float:
        voids = sum("void" in (each.score.metadata or {}) for each in scores)
        return voids / max(1, len(scores))

    return compute


@scorer(metrics=[accuracy(), interval(), void()])
def strict_success() -> Scorer:
    """The native score. It reads the sample's store, so a log can be scored again."""

    async def score(state: TaskState, target: Target) -> Score:
        result = state.store.get("result")
        if reason := state.store.get("void"):
            return Score(value=INCORRECT, explanation=f"Void: {reason}", metadata={"void": reason})
        if result is None:
            return Score(value=INCORRECT, explanation="A limit of Inspect's ended the episode.")
        return Score(
            value=CORRECT if result["strict_success"] else INCORRECT,
            explanation="\n\n".join(result["why_not_passed"]) or "Every goal was met.",
            metadata=result,
        )

    return score
