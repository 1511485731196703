"""People using a server that may be down at any moment."""

import itertools
import json
import subprocess
import threading
import time
from contextlib import suppress

import httpx2
import imageio_ffmpeg
from websockets.exceptions import WebSocketException
from websockets.sync.client import connect

from tests.support.server import wait_for
from tests.support.short_suite import write_short_suite

UNSETTLED = ("waiting", "queued", "running")
ASSIGNMENTS = "reviews/assignments/"


class Api:
    """Tries each web process in turn until one answers."""

    def __init__(self, urls, token):
        self.urls = itertools.cycle(urls)
        self.http = httpx2.Client(headers={"Authorization": f"Bearer {token}"}, trust_env=False)

    def send(self, method, path, body=None, **query):
        def answered():
            with suppress(httpx2.HTTPError):
                url = f"{next(self.urls)}/api/v1/{path}"
                response = self.http.request(method, url, json=body, params=query, timeout=60)
                return not response.is_server_error and [response]
            return None

        return wait_for(answered, f"{method} {path}", 180)[0]

    def get(self, path, **query):
        return self.send("GET", path, **query).raise_for_status().json()

    def post(self, path, **body):
        response = self.send("POST", path, body)
        assert response.is_success, response.text
        return response.json() if response.content else None

    def delete_baselines(self):
        """Spare the workers their videos."""
        for run in list(self.every("runs/")):
            if run["is_baseline"]:
                self.send("DELETE", f"runs/{run['id']}/")

    def prepare(self, install, folder):
        """Open the board `short`, for self-review."""
        self.delete_baselines()
        install.command("release", "import", write_short_suite(folder / "short"))
        self.send("PATCH", "curation/boards/short/", {"allow_self_review": True})

    def video_url(self, episode):
        return wait_for(lambda: self.get(f"episodes/{episode['id']}/")["video_url"], "a video", 600)

    def every(self, path, **query):
        for page in itertools.count(1):
            body = self.get(path, page=page, **query)
            yield from body["results"]
            if not body["next"]:
                return


class Viewer(threading.Thread):
    """Follows one episode to its end, reconnecting as the live page does."""

    def __init__(self, urls, episode):
        super().__init__(daemon=True)
        self.urls, self.episode = itertools.cycle(urls), episode
        self.attempt, self.after, self.steps, self.frames, self.state = 0, -1, [], 0, "queued"
        self.start()

    def run(self):
        while self.state in UNSETTLED:
            path = f"/ws/episodes/{self.episode}/?attempt={self.attempt}&after={self.after}"
            url = next(self.urls).replace("http", "ws", 1) + path
            with suppress(OSError, WebSocketException), connect(url, proxy=None) as socket:
                for message in socket:
                    self._read(message)
            time.sleep(0.3)

    def _read(self, data):
        if isinstance(data, bytes):
            self.frames += 1
            return
        message = json.loads(data)
        if message["attempt"] != self.attempt:
            self.attempt, self.after, self.steps = message["attempt"], -1, []
        if message["type"] == "event":
            self.after = message["number"]
            self.steps.append(message["step"])
        else:
            self.state = message["state"]


def review_next(api, confirmed):
    """Judge one episode, noting each verdict that the server confirmed. False if none is left."""
    if (work := api.post(ASSIGNMENTS)) is None:
        return False
    path = f"{ASSIGNMENTS}{work['sheet']['assignment']['id']}/"
    revisions = {each["criterion"]: each["revision"] for each in work["sheet"]["verdicts"]}
    for key in (criterion["key"] for criterion in work["case"]["criteria"]):
        verdict = {"criterion": key, "revision": revisions.get(key, 0) + 1, "answer": "no"}
        if api.send("POST", f"{path}verdicts/", verdict).is_success:
            revisions[key] = verdict["revision"]
            confirmed[path, key] = verdict["revision"]
    api.send("POST", f"{path}submit/", {"revisions": revisions})
    return True


def decodes(url, file):
    file.write_bytes(httpx2.get(url, trust_env=False, timeout=60).raise_for_status().content)
    command = [
        imageio_ffmpeg.get_ffmpeg_exe(),
        "-v",
        "error",
        "-xerror",
        "-i",
        file,
        "-f",
        "null",
        "-",
    ]
    return subprocess.run(command, capture_output=True).returncode == 0
