import base64

import numpy as np
import pytest

from egobench.world_model import wire
from egobench.world_model.images import to_jpeg
from sim_worker.gateway import check_endpoints, connect
from sim_worker.messages import AddressPolicy, CheckJob, CheckResult, Endpoint, EpisodeSettings
from tests.support.world_model_endpoint import repeating, serving

LOOPBACK = AddressPolicy(allow_loopback=True)
GREY = np.full((32, 32, 3), 128, dtype=np.uint8)


def endpoint(url):
    return Endpoint(provider="world-model", base_url=url, model="m")


def check(answer):
    with serving(answer) as url:
        settings = EpisodeSettings(frame_max_side=32)
        return check_endpoints(
            CheckJob(
                track="world-model", assistant=endpoint(url), settings=settings, addresses=LOOPBACK
            )
        )


def with_image(image):
    return lambda query: repeating(query | {"image": image})


def test_each_plan_is_sent_in_three_forms_and_its_frames_keep_their_places():
    sent = []

    def answer(query):
        sent.append(query)
        return {"frames": [[wire.encode(GREY // 128 * (n + m)) for n in (0, 50)] for m in (0, 150)]}

    with serving(answer) as url:
        request = wire.Query.of(GREY, [(1, 2), (3, 1)]).as_chat()
        frames = wire.from_text(connect(endpoint(url), LOOPBACK).complete(request).text, 32, 2)
    assert frames.mean(axis=(2, 3, 4)).round().tolist() == [[0, 50], [150, 200]]
    assert (sent[0]["model"], sent[0]["width"]) == ("m", 32)
    assert sent[0]["plans"][0] == {
        "text": "Move forward 0.2 m, then turn left 22.5 degrees.",
        "viewpoints": [[0.2, 0, 0], [0.2, 0, 22.5]],
        "actions": [1, 2],
    }


def test_the_check_takes_a_jpeg_in_a_data_url():
    url = f"data:image/jpeg;base64,{base64.b64encode(to_jpeg(GREY)).decode()}"
    assert isinstance(check(with_image(url)), CheckResult)


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        (lambda query: {"frames": repeating(query)["frames"][1:]}, "3 plans, but 4 were sent"),
        (lambda query: {"frames": [[query["image"]] * 6] * 4}, "5 actions, but got 6 frames"),
        (with_image(wire.encode(GREY[:16])), "is 32×16 pixels, where 32×32"),
        (with_image(wire.encode(GREY)[:90]), "Frame 1 of plan 1 is not a whole"),
        (with_image("é"), "Frame 1 of plan 1 is not a whole"),
        (lambda query: {"images": []}, 'It must be {"frames"'),
        (lambda query: {"frames": "x" * wire.MAX_REPLY_BYTES}, "larger than 32 MiB"),
        (lambda query: 404, "HTTP 404"),
    ],
)
def test_the_check_says_what_is_wrong_with_a_reply(answer, said):
    assert said in check(answer).message


def test_plans_that_are_imagined_alike_stay_exactly_alike():
    row = np.random.default_rng(0).integers(0, 256, (2, 32, 32, 3), dtype=np.uint8)
    frames = wire.from_text(wire.to_text(np.array([row] * 4)), 32, 4)
    assert len(frames) == 4 and (frames == frames[0]).all()


def test_the_largest_sheet_of_noise_still_fits_a_recorded_reply():
    noise = np.random.default_rng(0).integers(0, 256, (12, 5, 256, 256, 3), dtype=np.uint8)
    text = wire.to_text(noise)
    assert len(text) <= 200_000 and wire.from_text(text, 256, 12).shape == noise.shape
