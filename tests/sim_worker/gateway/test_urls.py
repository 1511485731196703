import pytest
from hypothesis import given
from hypothesis import strategies as st

from sim_worker.gateway import normalise_base_url
from taskpacks.errors import InputError
from tests.sim_worker.gateway.fake_endpoint import PROVIDERS


@pytest.mark.parametrize(
    ("provider", "pasted", "stored"),
    [
        ("openai-compatible", " https://lab.example/v1/ \r\n", "https://lab.example/v1"),
        ("openai-compatible", "\ufeffhttps://lab.example/v1\u200b\xa0", "https://lab.example/v1"),
        ("openai-compatible", '"https://lab.example/v1"', "https://lab.example/v1"),
        ("openai-compatible", "HTTPS://Lab.Example/v1/chat/completions/", "https://lab.example/v1"),
        ("openai-compatible", "http://0.0.0.0:8000/v1", "http://127.0.0.1:8000/v1"),
        ("openai-compatible", "http://[::1]:8000/Proxy/v1", "http://[::1]:8000/Proxy/v1"),
        ("openai", "https://api.openai.com", "https://api.openai.com/v1"),
        ("openai", "  ", ""),
        ("openai", "https://api.openai.com/v1/responses", "https://api.openai.com/v1"),
        ("openai", "https://a.openai.azure.com/", "https://a.openai.azure.com/openai/v1"),
        (
            "openai-compatible",
            "https://a.example/openai/deployments/m/chat/completions?api-version=preview",
            "https://a.example/openai/deployments/m?api-version=preview",
        ),
        (
            "openai",
            "https://a.example/openai/deployments/m/",
            "https://a.example/openai/deployments/m?api-version=2024-10-21",
        ),
        ("anthropic", "https://lab.example/v1/messages", "https://lab.example/v1"),
        ("gemini", "https://a.example/v1beta/models/m:generateContent", "https://a.example/v1beta"),
        ("http-json", " https://lab.example/generate/", "https://lab.example/generate/"),
    ],
)
def test_a_url_works_as_people_paste_it(provider, pasted, stored):
    assert normalise_base_url(provider, pasted) == stored


@pytest.mark.parametrize(
    ("pasted", "cause"),
    [
        ("", "needs a URL"),
        ("lab.example/v1/hunter2", "must start with https://"),
        ("file:///hunter2", "must start with https://"),
        ("https://me:hunter2@lab.example/v1", "user name or password"),
        ("https://lab.example/v1?key=hunter2", "query"),
        ("https://lab.example/v1?api-version=1&api-key=hunter2", "query"),
        ("https://lab.example/v1#hunter2", "fragment"),
        ("https://lab.example/v1 hunter2", "space"),
        ("https://lab.example/v1\r\nX: hunter2", "invisible"),
        ("https://lab.example:hunter2/v1", "host or port"),
        ("https://lab..example/v1", "host or port"),
        ("https:///v1", "host or port"),
        ("https://lab.example/" + "a" * 2000, "longer than"),
    ],
)
def test_a_bad_url_is_refused_by_cause_and_never_quoted(pasted, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        normalise_base_url("openai-compatible", pasted)

    assert "hunter2" not in str(refusal.value)


@given(
    st.sampled_from(PROVIDERS),
    st.lists(st.sampled_from(["/", "/v1", "/models", "/messages", ":8", "[", "é", "%", ".", "a"])),
)
def test_normalising_twice_changes_nothing(provider, pieces):
    try:
        once = normalise_base_url(provider, "https://lab" + "".join(pieces))
    except InputError:
        return
    assert normalise_base_url(provider, once) == once
