"""The whole path, in Chromium, against the real `egoboard up`."""

import http.client
import json
import os
import signal
import threading
from pathlib import Path

import httpx2
import pytest
from playwright.sync_api import expect

from tests.e2e.pages import SLOW, judge, seek, start_reviewing, submit_model
from tests.sim_worker.gateway.fake_endpoint import FakeEndpoint
from tests.support.server import Server, descendants, is_alive, wait_for
from tests.support.short_suite import short_pack

KEY = "sk-planted-e2e-5f0c2a9d71b3"

pytestmark = pytest.mark.timeout(900)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("up")) as server:
        yield server


@pytest.fixture
def admin_page(server, new_page):
    page = new_page(server.url)
    page.goto(server.command("admin", "sign-in-link").stdout.strip())
    return page


def test_a_new_install_really_plays_and_ranks_both_baselines(server, new_page):
    page = new_page(server.url)
    page.goto(server.sign_in_link)
    expect(page.get_by_role("link", name="admin", exact=True)).to_be_visible()

    def ranking():
        rows = server.get("boards/smoke/leaderboard/", score="native")["results"]
        return len(rows) == 2 and {row["name"]: row["overall"]["passed"] for row in rows}

    assert wait_for(ranking, "the baselines", 300) == {"oracle-verbal": 6, "silent": 0}
    assert server.get("reviews/")["results"] == []


def test_a_task_is_published_and_a_model_is_submitted_watched_reviewed_and_ranked(
    server, admin_page, new_page
):
    pack = short_pack()
    publish_suite(admin_page, pack.text)

    model = ScriptedModel([line.say for line in pack.interaction.dialogue])
    with FakeEndpoint(model, key=KEY, model="my-model") as endpoint:
        run_url = submit_model(admin_page, "mine", endpoint.url(), "my-model", key=KEY)
        expect(admin_page.locator(".task-grid .running")).to_be_visible(timeout=SLOW)
        assert model.is_thinking.wait(SLOW / 1000)

        visitor = new_page(server.url)
        sockets = []
        visitor.route_web_socket("**/ws/**", lambda ws: sockets.append(ws.connect_to_server()))
        visitor.goto(admin_page.locator(".task-grid a").get_attribute("href"))
        expect(visitor.locator(".steps")).to_contain_text(model.lines[0], timeout=SLOW)
        expect(visitor.locator("canvas[data-frames]")).to_be_visible()
        sockets[0].close()
        model.go_on.set()
        assert model.is_finishing.wait(SLOW / 1000)
        expect(visitor.locator(".steps")).to_contain_text(model.lines[-1], timeout=SLOW)
        watched = [
            int(step.get_attribute("data-step")) for step in visitor.locator(".steps li").all()
        ]
        assert (watched, len(sockets)) == (list(range(len(watched))), 2)
        model.finish.set()

        expect(admin_page.locator("[data-native-pass]")).to_have_text("100.0%", timeout=SLOW)
        assert all(call.images for call in endpoint.episode_calls)

    expect(visitor.locator("video")).to_be_visible(timeout=SLOW)
    assert seek(visitor.locator("video"), 0.7) == [pytest.approx(0.7, abs=0.01), 512]

    admin_page.get_by_label("Review priority").fill("10")
    admin_page.get_by_role("button", name="Save").click()
    start_reviewing(admin_page)
    expect(admin_page.locator("#task-name")).to_have_text("GUIDE-red-mug")
    judge(admin_page, "y" * admin_page.locator("#criteria > li").count())

    wait_for(lambda: server.get("boards/mine/leaderboard/")["results"], "the rubric ranking")
    for score in ("rubric", "native"):
        visitor.goto(f"/boards/mine/?score={score}")
        row = visitor.locator(f"[data-ranking={score}] tbody tr")
        expect(row).to_contain_text("my-model")
        expect(row.locator(".overall strong")).to_have_text("100.0")
        expect(row.locator(".category")).to_contain_text("100.0")
    assert KEY.encode() not in server.stored_bytes()
    assert KEY not in admin_page.request.get(run_url).text()


def test_the_command_line_submits_watches_and_reads_the_leaderboard(server, admin_page, tmp_path):
    admin_page.goto("/account/")
    admin_page.get_by_label("A new token's name").fill("terminal")
    admin_page.get_by_role("button", name="Create").click()
    keys = {"EGOBOARD_TOKEN": admin_page.locator("#token").inner_text().split("=")[-1], "K": KEY}
    (config := tmp_path / "runs.toml").write_text(
        'board = "mine"\nmodel = "m"\nmax_ticks = 1\n'
        '[[runs]]\napi_key_env = "K"\nframe_cap = 1\n[[runs]]\nname = "keyless"\n'
    )
    with FakeEndpoint(["$done$"], key=KEY, model="m") as endpoint:
        flags = ("--provider", "http-json", "--base-url", endpoint.url("http-json"))
        done = server.command(
            "submit", "--config", config, *flags, "--watch", "--json", check=False, **keys
        )
    played, keyless = json.loads(done.stdout)
    assert (done.returncode, played["state"], keyless["state"]) == (1, "finished", "rejected")
    assert "key" in keyless["problem"]
    assert "1/1" in server.command("status", played["id"], **keys).stdout
    assert "my-model" in server.command("leaderboard", "mine").stdout


def test_an_oversized_body_is_refused_before_it_is_sent(server):
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=60)
    connection.request("POST", "/api/v1/runs/", headers={"Content-Length": str(1 << 30)})
    assert connection.getresponse().status == 413


def test_the_web_process_never_loads_mujoco(server):
    (web,) = (pid for pid, line in descendants(server.process.pid).items() if "serve web" in line)
    if not (libraries := Path(f"/proc/{web}/maps")).exists():
        pytest.skip("needs Linux's /proc")
    assert "mujoco" not in libraries.read_text()


def test_a_second_server_on_the_same_data_is_refused(server):
    refused = server.command("up", "--port", "0", check=False)
    assert (refused.returncode, "already using" in refused.stderr) == (2, True)


def test_a_process_that_dies_is_restarted_and_sigterm_stops_them_all(server):
    (web,) = (pid for pid, line in descendants(server.process.pid).items() if "serve web" in line)
    os.kill(web, signal.SIGKILL)
    assert httpx2.get(f"{server.url}/healthz", timeout=120, trust_env=False).status_code == 200
    children = descendants(server.process.pid)
    assert server.stop() == 0
    wait_for(lambda: not any(map(is_alive, children)), "the children to end", 20)
    assert "Traceback" not in server.log


def publish_suite(page, pack_text):
    page.get_by_role("link", name="Curate").click()
    page.get_by_role("link", name="Upload a TaskPack").click()
    file = {"name": "mine.json", "mimeType": "application/json", "buffer": pack_text.encode()}
    page.get_by_label("TaskPack").set_input_files(file)
    page.get_by_role("button", name="Upload").click()
    expect(page.locator("[data-oracle]")).to_have_text("passed", timeout=SLOW)
    page.get_by_role("button", name="Approve").click()
    page.get_by_label("Curation").get_by_role("link", name="Tasks").click()
    page.get_by_label("GUIDE-red-mug v1").check()
    page.get_by_label("Suite's title").fill("Mine")
    page.get_by_role("button", name="Publish the ticked tasks").click()
    expect(page.get_by_role("status")).to_contain_text("Mine is published")


class ScriptedModel:
    """Says its next line whenever the wearer has spoken, and waits where the test must look."""

    def __init__(self, lines):
        self.lines, self.said = lines, 0
        self.is_thinking, self.go_on = threading.Event(), threading.Event()
        self.is_finishing, self.finish = threading.Event(), threading.Event()

    def __call__(self, call):
        if call.role == "check":
            return "OK"
        if self.said:
            self.is_thinking.set()
            self.go_on.wait(SLOW / 1000)
        if self.said and "Wearer:" not in call.turns[-1].text:
            return "$silent$"
        if self.said == len(self.lines):
            self.is_finishing.set()
            self.finish.wait(SLOW / 1000)
            return "$done$"
        self.said += 1
        return f"$interrupt${self.lines[self.said - 1]}"
