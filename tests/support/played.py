"""What a short episode leaves behind. It needs no Django, so benchmarks can send it too."""

from sim_worker import messages as m

EVENTS = (
    m.HumanSpeech(step=0, text="What should I do?"),
    m.ModelCall(role="assistant", reply="$interrupt$Take the mug.", input_tokens=90, latency_s=2),
    m.AssistantTurn(step=1, tick=0, mode="speech", text="Take the mug.", frames=("f0.png",)),
    m.Note(tick=0, text="private reasoning"),
    m.HumanAction(step=2, tick=0, command="[Grab] <mug> (1)", text="Pick up the mug", ok=True),
    m.AssistantTurn(step=3, tick=1, mode="done"),
)
VIDEO = m.Video(
    file="video.mp4",
    captions="captions.vtt",
    poster="poster.jpg",
    fps=12,
    duration_s=4,
    timeline=[m.Span(step=step, start_s=step, end_s=step + 1) for step in range(4)],
)
PLAN = m.FilmPlan(
    protocol=2,
    settings=m.EpisodeSettings(),
    motion_sha256="",
    stills=[m.Still(step=None, file="f0.png")],
)
FILES = {
    "video.mp4": b"0123456789",
    "captions.vtt": b"WEBVTT\n",
    "poster.jpg": b"poster",
    "f0.png": b"frame",
}


def result(passed=True, **changes):
    native = m.NativeOutcome(
        contract_world_success=passed,
        process_requirements_met=True,
        verification_points_met=passed,
        assistant_declared_done=True,
        requires_assistant_done=True,
        completion=1.0 if passed else 0.25,
    )
    fields = {
        "native": native,
        "validity": {"runtime_complete": True},
        "goals": [m.GoalResult(kind="goal", text="the mug is on the tray", ok=passed)],
        "stop_reason": "assistant_done",
        "ticks": 2,
        "video": VIDEO,
    }
    return m.EpisodeResult(**fields | changes)
