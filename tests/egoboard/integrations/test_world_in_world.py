import pickle
import socketserver
import threading
from contextlib import contextmanager
from fractions import Fraction

import httpx2
import numpy as np
import pytest

from egobench.world_model.wire import Query
from egoboard.integrations.world_in_world import Bridge, Manager

VIEW = np.full((32, 32, 3), 200, dtype=np.uint8)
WALKS = Query.of(VIEW, [(2, 1, 1), (3, 3, 1)]).model_copy(update={"model": "svd"})


def numbered_frames(request):
    """Each frame's brightness is its number, as their manager joins its workers' replies."""
    video = np.arange(14, dtype=np.uint8)[:, None, None, None] * np.ones((3, 48, 48), np.uint8)
    return {"save_dirs": request["save_dirs"], "pred_frames": [video]}


@contextmanager
def running(server):
    with server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server.server_address[1]
        server.shutdown()


def ask(query, answer=numbered_frames, key="", **options):
    sent = []

    class StandIn(socketserver.StreamRequestHandler):
        def handle(self):
            while size := int.from_bytes(self.rfile.read(4)):
                if (request := pickle.loads(self.rfile.read(size))) == "DONE":
                    return
                sent.append(request)
                if (reply := answer(request)) is None:
                    return
                self.wfile.write(len(data := pickle.dumps(reply, 5)).to_bytes(4) + data)

    with (
        running(socketserver.TCPServer(("127.0.0.1", 0), StandIn)) as manager,
        running(Bridge("127.0.0.1", 0, Manager("127.0.0.1", manager, **options), key)) as port,
    ):
        url = f"http://127.0.0.1:{port}/"
        return httpx2.post(url, content=query.model_dump_json(), trust_env=False), sent


def brightness(query, response):
    return query.read_reply(response.content).mean(axis=(2, 3, 4)).tolist()


def test_plans_go_as_their_ids_and_the_present_frame_is_left_out_of_the_reply():
    response, sent = ask(WALKS)
    assert brightness(WALKS, response) == [[1, 2, 3]] * 2
    assert sent[1]["b_action"].tolist() == [[4, 3, 3, *[1] * 11]]
    assert (sent[0]["b_image"].shape, sent[0]["request_model_name"]) == ((1, 3, 480, 480), "svd")


def test_a_swap_goes_only_to_a_manager_that_takes_text():
    swaps = Query.of(VIEW, [(5, 6)])
    response, sent = ask(swaps)
    assert (brightness(swaps, response), sent) == ([[200, 200]], [])
    response, sent = ask(swaps, freetext=True)
    assert (brightness(swaps, response), sent[0]["b_action"]) == ([[6, 13]], [swaps.plans[0].text])


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        ({"pred_frames": Fraction(1)}, "fractions.Fraction, which is not an array"),
        ({"save_dirs": []}, "should be uint8"),
        (None, "hung up"),
    ],
)
def test_a_failing_manager_is_explained(reply, said):
    response, _ = ask(WALKS, lambda request: reply)
    assert response.status_code == 502 and said in response.json()["error"]


def test_without_the_key_nothing_reaches_the_manager():
    response, sent = ask(WALKS, key="secret")
    assert (response.status_code, sent) == (401, [])
