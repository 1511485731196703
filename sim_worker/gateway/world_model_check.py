"""The endpoint check for the world-model track: the largest real request, in each seat."""

import numpy as np

from egobench.chat import ChatRequest, EndpointError
from egobench.world_model import planner, vision_planner, wire
from egobench.world_model.environment import Question
from egobench.world_model.images import Pixels
from egobench.world_model.tasks import ROLLOUTS, Task
from sim_worker.gateway.model import CallContext, RemoteModel
from sim_worker.messages import CheckJob, CheckResult, Endpoint

_TASK = Task(kind="navigation", room="kitchen", level=1, seed=0)


def check_world_model(endpoint: Endpoint, job: CheckJob, line: CallContext) -> CheckResult:
    """Raises `EndpointError`, which says what is wrong with the reply."""
    side, rollouts = job.settings.frame_max_side, job.rollouts or ROLLOUTS
    model, latency_s = RemoteModel(endpoint, line, "check"), 0.0
    for kind in ("navigation", "rearrangement"):
        plans = planner.propose(_TASK.model_copy(update={"kind": kind}), 0, rollouts)
        reply = model.complete(wire.Query.of(_view(side), plans).as_chat())
        latency_s = max(latency_s, reply.latency_s)
        if isinstance(problem := wire.from_text(reply.text, side, rollouts), wire.BadReply):
            raise EndpointError(f"The world model's reply can't be used. {problem}")
    return CheckResult(latency_s=latency_s)


def largest_planner_request(job: CheckJob) -> ChatRequest:
    view = _view(job.settings.frame_max_side)
    plans = planner.propose(_TASK, 0, job.rollouts or ROLLOUTS)
    imagined = np.broadcast_to(view, (len(plans), len(plans[0]), *view.shape))
    question = Question("What colour is the floor?", ("brown", "blue"), "brown")
    return vision_planner.request(question, view, view, plans, imagined)


def _view(side: int) -> Pixels:
    """A wall above a floor."""
    view = np.full((side, side, 3), (214, 208, 196), dtype=np.uint8)
    view[side // 2 :] = (150, 108, 70)
    return view
