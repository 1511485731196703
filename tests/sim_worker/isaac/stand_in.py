"""Stands in for the release's two launchers, as its documentation and source describe them.

It takes their flags, refuses what they refuse, probes and calls both models over HTTP, and writes
the run directory as it goes. Like them it has no SIGTERM handler. It simulates nothing: the Human
does whatever command its model names. `behaviour.json` in the checkout makes it go wrong.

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

from tests.release_run.writer import RunWriter

CHECKOUT, LAUNCHER = Path(sys.argv[1]), sys.argv[2]
BEHAVIOUR = json.loads((CHECKOUT / "behaviour.json").read_text())
REQUIRED = ["ISAAC_PYTHON", "INTERACTIVEWORLD_BEHAVIOR_DATA", "INTERACTIVEWORLD_WALK_CLIP"]


def parse_flags():
    parser = argparse.ArgumentParser(allow_abbrev=False)
    controls = ("model", "silent", "oracle-verbal")
    if LAUNCHER == "interactiveworld":
        parser.add_argument("--task-id", required=True)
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
    run = open_run(flags)
    with (run.folder() / "runner.log").open("ab") as log:
        isaac = subprocess.Popen(
            [sys.executable, *sys.argv],
            env=os.environ | {"IS_ISAAC": "1"},
            stdout=log,
            stderr=subprocess.STDOUT,
        )
    try:
        failed = isaac.wait() or BEHAVIOUR.get("void")
    except KeyboardInterrupt:
        leave_trace("interrupted")
        isaac.terminate()
        isaac.wait()
        run.close("INTERRUPTED")
        return 130
    run.close("FAILED" if failed else "COMPLETED")
    return BEHAVIOUR.get("exit", 1 if failed else 0)


def open_run(flags):
    return RunWriter(
        flags.output_dir,
        run_id=flags.run_id,
        gpus=(flags.gpus,),
        control=flags.control,
        assistant_model=flags.assistant_model,
        human_model=flags.human_model,
        custom=LAUNCHER == "run_taskpack",
        seed=flags.seed,
    )


def find_task(flags):
    if LAUNCHER == "interactiveworld":
        manifest = json.loads((CHECKOUT / "benchmark/tasks/manifest.json").read_text())
        (row,) = [row for row in manifest["tasks"] if row["task_id"] == flags.task_id]
        return row["task_id"], row["taskpack_sha256"]
    data = flags.taskpack.read_bytes()
    if f"sha256:{hashlib.sha256(data).hexdigest()}" != flags.taskpack_sha256:
        sys.exit("the TaskPack is not the one that was pinned")
    return json.loads(data)["task_id"], flags.taskpack_sha256


def call(flags, role, messages, **options):
    """One try, as the release gives the Assistant. None if it fails."""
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
    episode = open_run(flags).episode(*find_task(flags))
    failed_checks = list(BEHAVIOUR.get("void", []))
    play(flags, episode, failed_checks)
    if BEHAVIOUR.get("raise"):
        sys.stderr.write("Traceback: the scene broke\n")
        print_row(episode.crash())
        return 1
    print_row(episode.finish(success=episode.done, failed_checks=failed_checks))
    if BEHAVIOUR.get("tamper"):
        (episode.io / "added.txt").write_text("after the digest")
    return 0


def print_row(row):
    """A real row holds every prompt of its episode."""
    sys.stdout.write(json.dumps(row | {"transcript": ["A prompt."] * 20_000}) + "\n")


def play(flags, episode, failed_checks):
    episode.say("Where should this mug go?")
    episode.act("[Walk] <table> (1)")
    history = []
    for tick in range(flags.max_ticks or 4):
        frames = episode.request()
        history.append(turn("What now?", frames))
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
        if BEHAVIOUR.get("signal"):
            os.kill(os.getpid(), BEHAVIOUR["signal"])
        while "wait_for" in BEHAVIOUR and not Path(BEHAVIOUR["wait_for"]).exists():
            time.sleep(0.02)


if __name__ == "__main__":
    supervises = LAUNCHER == "interactiveworld" and "IS_ISAAC" not in os.environ
    sys.exit((run_supervisor if supervises else run_isaac)(parse_flags()))
