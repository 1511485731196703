"""Filming an episode after its end, perhaps with a later version of the simulator.

The recorded commands are run again, so neither the Human nor a model takes part. They are drawn
only if they do just what they did. Otherwise the video is made of the frames that the model was
sent, and says so.
"""

import textwrap
from collections.abc import Callable
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont, ImageOps

from egobench.assistant import PROTOCOL
from egobench.assistant.factory import make_episode
from egoworld import FRAME_SIZE, Clip
from sim_worker.builtin.film import Clips, film
from sim_worker.messages import FilmJob, HumanAction, Video
from sim_worker.video import Recorder
from taskpacks import InputError, digest_of, parse_command, parse_taskpack

STILL_S, CARD_S = 0.5, 1.5
NOT_REDRAWN = "The simulator has changed since, so this shows only what was recorded."


def motion_digest(clips: Clips) -> str:
    return digest_of([[step, len(clip), *_outcome(clip)] for step, clip in clips.items()])


def _outcome(clip: Clip) -> list[object]:
    if not len(clip):
        return []
    state = clip.arrangement(-1).state
    pose, places = state.pose, sorted(state.placements.items())
    changed = (state.running, state.cut, state.cooked, state.absent, state.blank)
    return [
        _centimetres(pose.x, pose.y, pose.eye),
        [[key, it.relation, it.parent, _centimetres(*it.position)] for key, it in places],
        sorted(filter(state.is_open, state.openness)),
        [sorted(keys) for keys in changed],
    ]


def _centimetres(*metres: float) -> list[int]:
    # Machines differ in a float's last bits, so the rounding avoids the values that people choose.
    return [round(100 * value + 0.0137) for value in metres]


def replay(job: FilmJob, labels_dir: Path | None) -> Clips | None:
    """The episode's motion, unless this version would show something else than what happened."""
    if job.plan.stills and job.plan.protocol != PROTOCOL:
        return None  # the same motion may now look different from what the model saw
    try:
        pack = parse_taskpack(job.taskpack.encode(), source=job.task_id, opening=job.opening)
        body = make_episode(pack, job.plan.settings, labels_dir=labels_dir).body
        clips: dict[int | None, Clip] = {None: body.start}
        for event in job.steps:
            if isinstance(event, HumanAction):
                clips[event.step] = body.world.step(parse_command(event.command)).clip
    except InputError:
        return None
    return clips if motion_digest(clips) == job.plan.motion_sha256 else None


def film_stills(
    job: FilmJob, open_still: Callable[[str], Image.Image], out_dir: Path
) -> Video | None:
    """An action of which no frame was sent is told in words."""

    def show(recorder: Recorder, action: HumanAction | None) -> None:
        step = action.step if action else None
        files = [still.file for still in job.plan.stills if still.step == step]
        for file in files:
            recorder.show(_labelled(ImageOps.pad(open_still(file).convert("RGB"), FRAME_SIZE)))
            recorder.hold(STILL_S)
        if action and not files:
            recorder.show(_card(action.text + ("" if action.ok else " (failed)")))
            recorder.hold(CARD_S)
        elif not job.plan.stills:
            recorder.show(_card(""))

    return film(job.steps, show, out_dir)


def _card(text: str) -> Image.Image:
    image, font = Image.new("RGB", FRAME_SIZE), ImageFont.load_default(22)
    middle = (image.width / 2, image.height / 2)
    ImageDraw.Draw(image).text(middle, textwrap.fill(text, 40), "white", font, "mm", align="center")
    return _labelled(image)


def _labelled(image: Image.Image) -> Image.Image:
    pen = ImageDraw.Draw(image)
    pen.rectangle((0, 0, image.width, 20), "black")
    pen.text((image.width / 2, 10), NOT_REDRAWN, "white", ImageFont.load_default(13), "mm")
    return image
