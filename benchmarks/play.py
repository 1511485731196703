"""How soon a newcomer is playing, and how soon a move's view comes: `python -m benchmarks.play`.

It starts `egoboard up` on an empty folder, and plays as a browser would: while the server is still
making its suites and playing its baselines, and again while it films those. It takes two minutes.
"""

import random
import re
import statistics
import tempfile
import time
from pathlib import Path

import httpx2

from tests.sim_worker.gateway.fake_endpoint import FakeEndpoint, Say, attentive
from tests.support.server import Server, wait_for

START_LIMIT_S, MOVE_LIMIT_S = 60, 1
MOVES = 10
THINKING_S = 1.0
"""The guiding model's, which must not delay the wearer's own view."""


class Browser:
    def __init__(self, url: str) -> None:
        self.http = httpx2.Client(base_url=url, follow_redirects=True, trust_env=False, timeout=120)
        self.game = self.page = ""
        self._images: set[str] = set()

    def post(self, path: str, **values: object) -> httpx2.Response:
        headers = {"X-CSRFToken": self.http.cookies["csrftoken"], "HX-Request": "true"}
        return self.http.post(path, data=values, headers=headers).raise_for_status()

    def start(self, path: str, **values: object) -> None:
        self.http.get("/play/")
        response = self.post(path, **values)
        self.game, self.page = response.url.path, response.text
        self.wait_for_turn()

    def move(self, **values: object) -> float:
        """Seconds until the next view is there, with its pictures."""
        started, turn = time.monotonic(), self._turn()
        self.page = self.post(f"{self.game}move/", turn=turn, **values).text
        while self._turn() == turn and self._poll():
            pass
        self._load_images()
        took_s = time.monotonic() - started
        self.wait_for_turn()
        return took_s

    def wait_for_turn(self) -> None:
        while self._poll():
            pass
        self._load_images()

    def _turn(self) -> str:
        return re.findall(r'name="turn" value="(\d+)"', self.page)[0]

    def _poll(self) -> bool:
        if news := re.search(r'hx-get="(\S+\?seen=\S+)"', self.page):
            self.page = self.http.get(news[1]).text or self.page
        return news is not None

    def _load_images(self) -> None:
        for url in set(re.findall(r'src="(/play/\S+)"', self.page)) - self._images:
            self.http.get(url).raise_for_status()
            self._images.add(url)


def report(what: str, seconds: list[float]) -> None:
    spread = f"median {statistics.median(seconds):.2f} s, slowest {max(seconds):.2f} s"
    print(f"{what}: {spread} of {len(seconds)} moves. The limit is {MOVE_LIMIT_S} s.", flush=True)


def as_assistant(browser: Browser) -> list[float]:
    """Each of these makes the wearer move, and brings new frames."""
    orders = ("Turn left.", "Look around.", "Turn right.")
    seconds = [browser.move(act="say", words=orders[n % len(orders)]) for n in range(MOVES)]
    browser.post(f"{browser.game}give-up/")
    return seconds


def as_wearer(browser: Browser) -> list[float]:
    chance, seconds = random.Random(0), []
    for _ in range(MOVES):
        seconds.append(
            browser.move(move=chance.choice(re.findall(r'"move" value="(\d+)', browser.page)))
        )
    return seconds


def main() -> None:
    def guide(call):
        return (
            attentive(call)
            if call.role == "check"
            else Say("Go on.", delay_s=THINKING_S, input_tokens=None)
        )

    started = time.monotonic()
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder)) as server:
        (guest := Browser(server.url)).start("/play/start/")
        print(f"Playing {time.monotonic() - started:.0f} s after the start, of {START_LIMIT_S}.")
        report("As the Assistant, during the first start", as_assistant(guest))

        def has_boards() -> bool:
            return "home-hard" in [it["slug"] for it in server.get("boards/")["results"]]

        wait_for(has_boards, "the generated suites", 900)
        (admin := Browser(server.url)).http.get(server.sign_in_link)
        for board in ("home", "home-hard"):
            admin.start("/play/start/", board=board)
            report(f"As the Assistant, on {board}", as_assistant(admin))
            with FakeEndpoint(guide) as model:
                own = {"provider": "openai-compatible", "model": model.model, "timeout_s": 60}
                admin.start("/play/wear/", board=board, base_url=model.url(), **own)
                report(f"As the wearer, on {board}", as_wearer(admin))
                admin.post(f"{admin.game}give-up/")


if __name__ == "__main__":
    main()
