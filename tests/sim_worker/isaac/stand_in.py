"""Stands in for InteractiveWorld's two launchers, as its documentation and source describe them.

It takes their flags, refuses what they refuse, probes and calls both models over HTTP, and writes
the run directory as it goes. Like them it has no SIGTERM handler. It simulates nothing: the Human
does whatever command its model names, and Isaac Sim's work is a sleep.

`behaviour.json` in the checkout gives those sleeps (`start_s`, `switch_s`, `tick_s`), and makes it
go wrong: in every task, or `only` in one.

    stand_in.py CHECKOUT interactiveworld|run_taskpack FLAG…
"""

import argparse
import base64
import hashlib
import json
import os
import signal
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[3]))

from tests.release_run.writer import RunWriter, evidence_digest, fingerprint

CHECKOUT, LAUNCHER = Path(sys.argv[1]), sys.argv[2]
BEHAVIOUR = json.loads((CHECKOUT / "behaviour.json").read_text())
REQUIRED = ["ISAAC_PYTHON", "INTERACTIVEWORLD_BEHAVIOR_DATA", "INTERACTIVEWORLD_WALK_CLIP"]


def parse_flags():
    parser = argparse.ArgumentParser(allow_abbrev=False)
    controls = ("model", "silent", "oracle-verbal")
    if LAUNCHER == "interactiveworld":
        parser.add_argument("--task-id", action="append", default=[])
        parser.add_argument("--resume", action="store_true")
        parser.add_argument("--adjudication", type=Path)
        parser.add_argument("--gpus", default="0")
        parser.add_argument("--run-id", default="run")
        parser.add_argument("--assistant-control", choices=controls, dest="control")
    else:
        parser.add_argument("--taskpack", type=Path, required=True)
        parser.add_argument("--taskpack-sha256", required=True)
        parser.add_argument("--active-gpu", dest="gpus", default="0")
        parser.add_argument("--tag-prefix", dest="run_id", default="TP")
        parser.add_argument("--assistant", choices=controls, dest="control", required=True)
    parser.add_argument("--output-dir", type=Path, required=True)
    for flag in ("seed", "max-ticks", "frame-max-side", "assistant-frame-cap"):
        parser.add_argument(f"--{flag}", type=int, default=0)
    for role in ("assistant", "human"):
        parser.add_argument(f"--{role}-provider", choices=["http-json"])
        parser.add_argument(f"--{role}-timeout-s", type=float)
        for flag in ("model", "base-url", "api-key-env"):
            parser.add_argument(f"--{role}-{flag}", default="")
    return parser.parse_args(sys.argv[3:])


def refuse(reason):
    sys.stderr.write(f"error: {reason}\n")
    sys.exit(2)


def leave_trace(name, **facts):
    traces = CHECKOUT.parent / "traces"
    (traces / f"{name}.part").write_text(json.dumps(facts))
    (traces / f"{name}.part").rename(traces / f"{name}-{os.getpid()}.json")


def run_supervisor(flags):
    if "CUDA_VISIBLE_DEVICES" in os.environ or not all(map(os.environ.get, REQUIRED)):
        refuse("the environment is not as the install guide gives it")
    if flags.output_dir.is_relative_to(CHECKOUT) or (flags.output_dir / "workers").exists():
        refuse("the output directory is not fresh and outside the checkout")
    if BEHAVIOUR.get("refuse"):
        refuse("the preflight failed")
    run = open_run(flags, opening=True)
    workers = []
    for index in range(len(run.gpus)):
        with (run.folder(index) / "runner.log").open("ab") as log:
            workers.append(
                subprocess.Popen(
                    [sys.executable, *sys.argv],
                    env=os.environ | {"WORKER": str(index)},
                    stdout=log,
                    stderr=subprocess.STDOUT,
                )
            )
    try:
        failed = max(abs(isaac.wait()) for isaac in workers) or BEHAVIOUR.get("void")
    except KeyboardInterrupt:
        leave_trace("interrupted")
        for isaac in workers:
            isaac.terminate()
            isaac.wait()
        run.close("INTERRUPTED")
        return 130
    run.close("FAILED" if failed else "COMPLETED")
    return BEHAVIOUR.get("exit", 1 if failed else 0)


def adjudicate(flags):
    """`--resume --adjudication FILE`, on a machine that can play nothing."""
    manifest = json.loads((flags.output_dir / "run_manifest.json").read_text())
    settings, pins = manifest["configuration"], frozen_pins()
    selected = [task for task in pins if task in settings["tasks"]["ids"]]
    identity = {"tasks": [{"task_id": task, "taskpack_sha256": pins[task]} for task in selected]}
    if fingerprint(settings, identity) != manifest["execution_fingerprint"]:
        refuse("the settings are not those of the manifest")
    digests = {
        row["task_id"]: evidence_digest(results.parent, row["tag"])
        for results in flags.output_dir.glob("workers/*/results.jsonl")
        for row in map(json.loads, results.read_text().splitlines())
    }
    if digests.keys() != set(selected):
        refuse("some selected tasks would have to be played")
    evidence = json.loads(flags.adjudication.read_text())
    if {evidence["task_id"]: evidence["run_evidence_sha256"]} != digests:
        refuse("the evidence is not that of the selected tasks")
    return 0


def open_run(flags, *, opening=False):
    return RunWriter(
        flags.output_dir,
        run_id=flags.run_id,
        gpus=flags.gpus.split(","),
        control=flags.control,
        assistant_model=flags.assistant_model,
        human_model=flags.human_model,
        custom=LAUNCHER == "run_taskpack",
        tasks=find_tasks(flags),
        opening=opening,
        seed=flags.seed,
    )


def frozen_pins():
    manifest = json.loads((CHECKOUT / "benchmark/tasks/manifest.json").read_text())
    return {row["task_id"]: row["taskpack_sha256"] for row in manifest["tasks"]}


def find_tasks(flags):
    """In the manifest's order, whatever the flags' is."""
    if LAUNCHER == "interactiveworld":
        pins = frozen_pins()
        if set(flags.task_id) - pins.keys() or len(set(flags.task_id)) < len(flags.task_id):
            refuse("a task is unknown or repeated")
        return [row for row in pins.items() if row[0] in (flags.task_id or pins)]
    data = flags.taskpack.read_bytes()
    if f"sha256:{hashlib.sha256(data).hexdigest()}" != flags.taskpack_sha256:
        sys.exit("the TaskPack is not the one that was pinned")
    return [(json.loads(data)["task_id"], flags.taskpack_sha256)]


def call(flags, role, messages, **options):
    """One try, as InteractiveWorld gives the Assistant. None if it fails."""
    setting = vars(flags)
    body = {"system": "", "messages": messages, "temperature": 0.0, "do_sample": False, **options}
    request = urllib.request.Request(
        setting[f"{role}_base_url"],
        json.dumps(body).encode(),
        {"Authorization": f"Bearer {os.environ[setting[f'{role}_api_key_env']]}"},
    )
    try:
        with urllib.request.urlopen(request, timeout=setting[f"{role}_timeout_s"]) as response:
            reply = json.load(response)
    except OSError:
        return None
    return reply["text"] if reply["ok"] is True else None


def turn(text, pngs=()):
    return {
        "role": "user",
        "text": text,
        "images_b64": [base64.b64encode(p).decode() for p in pngs],
    }


def run_isaac(flags):
    if BEHAVIOUR.get("deaf"):
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        signal.signal(signal.SIGINT, signal.SIG_IGN)
    sleeper = [sys.executable, "-S", "-c", "import time; time.sleep(120)"]
    daemon = subprocess.Popen(sleeper, start_new_session=True)
    labels = Path(os.environ.get("INTERACTIVEWORLD_LABEL_ASSET_ROOT", CHECKOUT / "none"))
    leave_trace(
        "started",
        pids=[os.getppid(), os.getpid(), daemon.pid],
        arguments=sys.argv[2:],
        environment=dict(os.environ),
        labels={path.name: path.read_text() for path in labels.glob("*")},
    )
    roles = {"model": ["human", "assistant"], "silent": ["human"], "oracle-verbal": []}
    for role in roles[flags.control]:
        if not call(flags, role, [turn("Say OK.")], max_new_tokens=8):
            sys.exit(f"the {role}'s probe failed")
    if BEHAVIOUR.get("no_start"):
        sys.exit("Vulkan found no device")
    run, worker, code = open_run(flags), int(os.environ.get("WORKER", 0)), 0
    for number, (task_id, pin) in enumerate(find_tasks(flags)[worker :: len(run.gpus)]):
        time.sleep(BEHAVIOUR.get("switch_s" if number else "start_s", 0))
        behaviour = BEHAVIOUR if BEHAVIOUR.get("only", task_id) == task_id else {}
        code |= play_task(flags, run.episode(task_id, pin, worker=worker), behaviour)
    return code


def play_task(flags, episode, behaviour):
    failed_checks = list(behaviour.get("void", []))
    play(flags, episode, failed_checks, behaviour)
    if behaviour.get("raise"):
        sys.stderr.write("Traceback: the scene broke\n")
        print_row(episode.crash())
        return 1
    # A watch task's score starts once its opening is over, which here takes one tick.
    opened = not (episode.task_id.startswith("WATCH") and episode.done and episode.tick == 0)
    row = episode.finish(
        success=episode.done and opened,
        failed_checks=failed_checks + ["simulator_ok"] * (not opened),
        counters={"score_baseline_captured": opened},
        tamper=behaviour.get("tamper"),
    )
    print_row(row)
    return 0


def print_row(row):
    """A real row holds every prompt of its episode."""
    sys.stdout.write(json.dumps(row | {"transcript": ["A prompt."] * 20_000}) + "\n")


def play(flags, episode, failed_checks, behaviour):
    episode.say("Where should this mug go?")
    episode.act("[Walk] <table> (1)")
    history = []
    for tick in range(flags.max_ticks or 4):
        time.sleep(BEHAVIOUR.get("tick_s", 0))
        frames = episode.request()
        history.append(turn(f"What now, in {episode.task_id}?", frames))
        if flags.control == "model":
            reply = call(flags, "assistant", history)
        else:
            reply = "$silent$" if flags.control == "silent" else ["Take it.", "$done$"][tick]
        if reply is None:
            failed_checks.append("assistant_transport_ok")
        episode.reply(reply or "")
        history.append({"role": "assistant", "text": reply or ""})
        if episode.done:
            return
        if flags.control == "oracle-verbal":
            episode.act("[Grab] <mug> (1)")
        elif command := call(flags, "human", [turn(reply or "", frames)], max_new_tokens=320):
            episode.act(command)
        else:
            failed_checks.append("human_executor_ok")
        if behaviour.get("signal"):
            os.kill(os.getpid(), behaviour["signal"])
        while "wait_for" in behaviour and not Path(behaviour["wait_for"]).exists():
            time.sleep(0.02)


if __name__ == "__main__":
    given = parse_flags()
    if LAUNCHER == "run_taskpack" or "WORKER" in os.environ:
        sys.exit(run_isaac(given))
    sys.exit(adjudicate(given) if given.resume else run_supervisor(given))
