import base64
import json

import pyarrow.parquet as pq
import pytest
from typer.testing import CliRunner

import egoboard
from egobench.assistant.factory import make_episode
from egobench.assistant.scenarios import SMOKE
from egobench.assistant.scenarios.compiler import compile_pack
from egobench.assistant.settings import EpisodeSettings
from egoboard.cli import app
from egoboard.cli.output import CommandFailed
from egoboard.data.episodes import sources
from egoboard.data.format import ExportRequest
from sim_worker.gateway.wire import openai_messages
from tests.egoboard.agents import turn_of

TASK = next(draft for draft in SMOKE.drafts() if draft.scenario.family == "ASK")
DRAWN = ("--suite", "smoke", "--scenario", TASK.scenario.name, "--count", 1, "--frame-cap", 1)
REPLIES = ("Pick up the right one.\n$note$Be vague.", "$done$")


def command(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def export(out, name, *flags):
    command("data", "export", "--format", name, "--out", out, "--jobs", 1, *flags)
    return pq.read_table(out / "data").to_pylist()


def text_of(messages):
    return messages[0]["content"][0]["text"]


def vague(messages):
    return REPLIES[turn_of(messages)]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    out = tmp_path_factory.mktemp("run")
    flags = ("--suite", "smoke", "--task-id", TASK.task_id, "--assistant-frame-cap", 1)
    command("evaluate", *flags, "--no-render", "--agent", f"{__name__}:vague", "--output-dir", out)
    return out


def test_a_preference_pairs_the_models_reply_with_the_oracles_on_a_boards_request(run, tmp_path):
    first, second = export(tmp_path, "preference", "--from", run)
    assert [text_of(row["rejected"]) for row in (first, second)] == list(REPLIES)
    assert (first["error"], second["error"]) == ("vague", "stops_early")
    assert "Pick up the" in text_of(second["chosen"])

    episode = make_episode(compile_pack(TASK), EpisodeSettings(frame_cap=1))
    episode.reset()
    episode.step(REPLIES[0])
    sent = openai_messages(episode.request())
    episode.close()
    assert [it["role"] for it in second["prompt"]] == [it["role"] for it in sent]
    assert "$note$Be vague." in text_of(second["prompt"][2:]) == sent[2]["content"]
    assert [part["type"] for part in second["prompt"][1]["content"]] == ["text", "image"]
    image = base64.b64encode(second["images"][0]["bytes"]).decode()
    assert sent[1]["content"][1]["image_url"]["url"].endswith(image)


def test_rewards_are_given_for_each_turn_and_level(run, tmp_path):
    first, second = export(tmp_path, "rewards", "--from", run)
    assert (first["label"], first["grades"]["L4"], first["grades"]["L1"]) == (False, 0, None)
    assert first["rewards"]["L4"] < first["reward"] < first["rewards"]["L1"] == 0
    assert second["outcome"] == "collapse"


def test_a_runs_sft_rows_are_the_oracles_replies_on_to_the_end(run, tmp_path):
    rows = export(tmp_path, "sft", "--from", run)
    assert [row["recovery"] for row in rows[:2]] == [False, True]
    assert text_of(rows[-1]["completion"]) == "$done$"
    assert not {text_of(row["completion"]) for row in rows} & {REPLIES[0]}


def test_a_drawn_export_never_teaches_its_mistake_and_can_be_taken_up_again(tmp_path):
    rows = export(tmp_path, "sft", *DRAWN, "--mistakes", 1, "--seed", 2)
    ticks = [row["tick"] for row in rows]
    assert ticks != list(range(len(rows))) and rows[-1]["recovery"]
    assert rows[0]["task_id"] != TASK.task_id
    card = (tmp_path / "README.md").read_text()
    assert f"{len(rows)} rows from 1 episodes" in card and "path: data/*.parquet" in card

    (file,) = (tmp_path / "data").iterdir()
    written = file.stat().st_mtime_ns
    assert export(tmp_path, "sft", *DRAWN, "--mistakes", 1, "--seed", 2) == rows
    assert file.stat().st_mtime_ns == written
    with pytest.raises(egoboard.InputError, match="other options"):
        export(tmp_path, "sft", *DRAWN)


def test_a_larger_count_only_adds_episodes():
    few, many = (sources(ExportRequest(format="sft", suite="home", count=n), 0) for n in (3, 200))
    assert few.items() <= many.items() and len(set(many.values())) == 200


def test_an_export_with_no_rows_fails_and_says_so(tmp_path):
    with pytest.raises(CommandFailed, match="no data set"):
        export(tmp_path, "preference", *DRAWN, "--mistakes", 0)


def test_only_our_generated_suites_are_exported(run, tmp_path, short_suite):
    other = tmp_path / "run"
    (other / "episodes").mkdir(parents=True)
    (other / "episodes" / TASK.task_id).symlink_to(run / "episodes" / TASK.task_id)
    manifest = json.loads((run / "run_manifest.json").read_text())
    manifest["configuration"]["suite"] = str(short_suite)
    (other / "run_manifest.json").write_text(json.dumps(manifest))
    for flags in (("--suite", short_suite), ("--from", other)):
        with pytest.raises(egoboard.InputError, match="hidden suite's tasks or InteractiveWorld's"):
            export(tmp_path / "out", "sft", *flags)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("flags", "problem"),
    [
        ((), "either --from"),
        (("--suite", "home", "--level", 6), "no level 6"),
        (("--suite", "home", "--frame-cap", 0), "--frame-cap"),
        (("--from", ".", "--count", 2), "leave the others out"),
        (("--suite", "home"), "holds other files"),
    ],
)
def test_bad_input_is_refused_and_loses_nothing(tmp_path, flags, problem):
    (tmp_path / "README.md").write_text("Mine")
    with pytest.raises(egoboard.InputError, match=problem):
        export(tmp_path, "sft", *flags)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["Mine"]
