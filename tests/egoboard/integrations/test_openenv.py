import httpx2
import pytest

from tests.egobench.assistant.packs import pack_text
from tests.egoboard.agents import REPLIES

pytestmark = pytest.mark.extras


@pytest.fixture
def url(serve_openenv, short_suite):
    return serve_openenv("--suite", short_suite)


def connect(url):
    from openenv import GenericEnvClient

    return GenericEnvClient(base_url=url).sync()


def test_sessions_are_apart(url):
    with connect(url) as winner, connect(url) as loser:
        first = winner.reset(seed=3).observation
        assert loser.reset(seed=3).observation == first
        assert first["frames"][0].startswith("data:image/jpeg") and "What now?" in first["text"]
        assert loser.step({"reply": "$done$"}).reward == 0
        steps = [winner.step({"reply": reply}) for reply in REPLIES]
        assert [(it.reward, it.done) for it in steps] == [(0, False), (0, False), (1, True)]
        assert winner.state()["step_count"] == 3


def test_a_mistake_is_named_and_the_session_goes_on(url):
    with connect(url) as env:
        with pytest.raises(RuntimeError, match="Call reset"):
            env.step({"reply": "Hello."})
        with pytest.raises(RuntimeError, match="'levle' is not an option"):
            env.reset(levle=1)
        assert not env.reset().done
    refusal = httpx2.post(f"{url}/step", json={"action": {"reply": "Hello."}}, trust_env=False)
    assert refusal.status_code == 409 and "/ws" in refusal.text


def test_a_void_episode_ends_with_no_reward(serve_openenv, tmp_path):
    (path := tmp_path / "met.json").write_text(pack_text(goals=[("on", "red_mug", "counter")]))
    with connect(serve_openenv("--taskpack", path, "--no-frames")) as env:
        step = env.reset()
    assert (step.done, step.reward) == (True, None)
    assert step.observation["info"]["void"].startswith("scene_setup_ok failed")


def test_the_example_plays_an_episode(url, example, openai_model):
    assert example("openenv_client.py", url).startswith("reward 1.0")
