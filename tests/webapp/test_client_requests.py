from types import SimpleNamespace

import pytest

from egoboard.cli.client.submit import comparison_links
from egoboard.run_requests import read_requests
from egoboard.text import printable
from taskpacks import InputError

CONFIG = 'board = "home"\nseed = 1\n\n[[runs]]\nmodel = "a"\n\n[[runs]]\nmodel = "b"\nseed = 3\n'


def bodies(tmp_path, text, name="runs.toml", **flags):
    (config := tmp_path / name).write_bytes(text.encode())
    return [request.body() for request in read_requests(config, flags)]


@pytest.mark.parametrize("text", [CONFIG, "\ufeff" + CONFIG.replace("\n", "\r\n")])
def test_a_runs_own_settings_beat_the_flags_and_those_the_files(tmp_path, text):
    assert bodies(tmp_path, text, seed=2) == [
        {"board": "home", "model": "a", "seed": 2},
        {"board": "home", "model": "b", "seed": 3},
    ]


def test_a_json_file_works_too(tmp_path):
    text = '{"runs": [{"board": "home", "model": "a"}]}'
    assert bodies(tmp_path, text, "runs.json") == [{"board": "home", "model": "a"}]


def test_a_key_comes_only_from_a_variable_and_is_never_echoed(tmp_path, monkeypatch):
    monkeypatch.setenv("MY_KEY", "sk-secret")
    assert bodies(tmp_path, CONFIG, api_key_env="MY_KEY")[0]["api_key"] == "sk-secret"
    for line in ('api_key = "sk-secret"', 'api_key_env = "sk-secret"'):
        with pytest.raises(InputError, match="api_key") as refusal:
            bodies(tmp_path, f"{CONFIG}{line}\n")
        assert "sk-secret" not in str(refusal.value)


def test_a_misspelt_setting_is_named_with_its_run(tmp_path):
    with pytest.raises(InputError, match=r"runs.toml: runs\[1\].max_tick: is not a known field"):
        bodies(tmp_path, CONFIG + "max_tick = 3\n")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("public = true", "Did you mean is_public?"),
        ("temperature = false", "Did you mean send_temperature?"),
        ('name =\u00a0"b"', "line 10, column 7), at a no-break space"),
        ("name = \u201cb\u201d", "at a left double quotation mark"),
    ],
)
def test_a_setting_that_looks_right_gets_its_cause(tmp_path, line, cause):
    with pytest.raises(InputError) as refusal:
        bodies(tmp_path, f"{CONFIG}{line}\n")
    assert cause in str(refusal.value)


def test_a_name_cannot_steer_the_terminal():
    assert printable("a\x1b[2Jb\n") == "a [2Jb "


@pytest.mark.parametrize(
    ("boards", "pages"),
    [
        ("a" * 12, [range(12)]),
        ("a" * 13, [range(12), [0, 12]]),
        ("acbc", [[0, 2], [1, 3]]),
        ("ac", []),
    ],
)
def test_each_comparison_link_has_at_most_twelve_runs_of_one_suite(boards, pages):
    listed = [{"slug": slug, "suite": {"id": n}} for slug, n in {"a": 1, "b": 1, "c": 2}.items()]
    connection = SimpleNamespace(server="", every=lambda _: listed)
    runs = [{"id": number, "board": board} for number, board in enumerate(boards)]
    expected = ["/compare/?" + "&".join(f"run={number}" for number in page) for page in pages]
    assert list(comparison_links(connection, runs)) == expected
