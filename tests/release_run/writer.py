"""Writes run directories as InteractiveWorld's runner does, file by file as an episode plays.

Written from the documented formats, and with a digest of its own, so that it checks the reader.
"""

import hashlib
import io
import json
import os
import shutil

from PIL import Image, ImageDraw

VALIDITY = (
    *("scene_setup_ok", "runtime_complete", "trace_complete", "frames_usable"),
    *("assistant_transport_ok", "human_executor_ok", "simulator_ok", "no_material_human_leakage"),
)
REASONING = "PRIVATE-REASONING"
"""In every completion by the Human. It must never reach the public."""
IMAGE_CAP = 32


def frame(label, size=(64, 48)):
    """A PNG whose colour and text follow from its label."""
    image = Image.new("RGB", size, tuple(hashlib.sha256(label.encode()).digest()[:3]))
    if size[0] >= 128:
        ImageDraw.Draw(image).text((8, 8), label, font_size=size[0] / 32)
    buffer = io.BytesIO()
    image.save(buffer, "PNG")
    return buffer.getvalue()


def write_json(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{path.name}.tmp")
    draft.write_text(json.dumps(value, indent=1, ensure_ascii=False), encoding="utf-8")
    draft.replace(path)


def evidence_digest(folder, tag):
    ends = ("dialogue", "eval", "manifest", "taskpack_eval")
    files = [folder / f"{tag}_{end}.json" for end in ends] + list(folder.glob(f"{tag}_io/*"))
    hasher = hashlib.sha256(b"interactiveworld-run-evidence/1.0\0")
    for name in sorted(file.relative_to(folder).as_posix() for file in files):
        content = (folder / name).read_bytes()
        if name.endswith(".json"):
            value = json.loads(content)
            if name.endswith("_eval.json"):
                value.pop("run_evidence_sha256", None)
            text = json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
            content = text.encode()
        hasher.update(f"{name}\0{len(content)}\0".encode() + content)
    return f"sha256:{hasher.hexdigest()}"


def fingerprint(configuration, identity):
    unbound = {"resume", "dry_run", "adjudication", "video"}
    settings = {name: configuration[name] for name in configuration.keys() - unbound}
    plan = {"execution_identity": identity, "configuration": settings}
    text = json.dumps(plan, sort_keys=True, separators=(",", ":"))
    return f"sha256:{hashlib.sha256(text.encode()).hexdigest()}"


class RunWriter:
    """One run directory. Open the same folder again to resume it.

    `custom=True` gives the flat folder of `run_taskpack.sh`, where `run_id` is the tag prefix.
    `tasks` are the selected ids with their pins. `opening=False` leaves the manifest to another.
    """

    def __init__(
        self,
        root,
        *,
        run_id="r1",
        gpus=("0",),
        control="model",
        assistant_model="lab/vlm-8b",
        human_model="gemini-3.1-pro-preview",
        custom=False,
        frame_size=(64, 48),
        tasks=(),
        opening=True,
        **configuration,
    ):
        self.root, self.run_id, self.gpus, self.custom = root, run_id, gpus, custom
        self.frame_size = frame_size
        role = {"provider": "http-json", "base_url": "http://127.0.0.1:9/v1", "api_key_env": ""}
        role |= {"timeout_s": 180.0, "frame_cap": IMAGE_CAP, "tokens": 0}
        self.identity = {
            "tasks": [{"task_id": task, "taskpack_sha256": pin} for task, pin in tasks]
        }
        self.configuration = {
            "tasks": {"ids": [task for task, _ in tasks], "categories": []},
            "resume": False,
            "assistant_control": control,
            "assistant": {**role, "model": assistant_model},
            "human": {**role, "model": human_model},
            "gpus": list(gpus),
            **{"seed": 0, "max_ticks": 0, "frames_per_tick": 4, "frame_max_side": 512},
            **configuration,
        }
        root.mkdir(parents=True, exist_ok=True)
        if opening:
            self.close("RUNNING")

    def folder(self, worker=0):
        name = f"workers/gpu_{worker:02d}_{self.gpus[worker]}"
        folder = self.root if self.custom else self.root / name
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def episode(self, task_id, taskpack_sha256, *, worker=0):
        return EpisodeWriter(self, task_id, taskpack_sha256, worker)

    def close(self, status="COMPLETED"):
        if self.custom:
            return
        manifest = {
            "schema_version": "interactiveworld-run-plan/1.0",
            "run_id": self.run_id,
            "status": status,
            "release_root": "/another/machine/InteractiveWorld",
            "configuration": self.configuration,
            "execution_identity": self.identity,
            "execution_fingerprint": fingerprint(self.configuration, self.identity),
        }
        write_json(self.root / "run_manifest.json", manifest)
        (self.root / "evidence/adjudicated").mkdir(parents=True, exist_ok=True)


class EpisodeWriter:
    """Call `say` and `act` for the opening; then each tick `request`, `reply`, `say` and `act`."""

    def __init__(self, run, task_id, taskpack_sha256, worker):
        self.run, self.task_id, self.taskpack_sha256 = run, task_id, taskpack_sha256
        settings = run.configuration
        prefix = run.run_id if run.custom else f"IW_{run.run_id}_w{worker:02d}"
        self.tag = f"{prefix}_{task_id}_{settings['assistant_control']}_s{settings['seed']}"
        self.folder = run.folder(worker)
        self.io = self.folder / f"{self.tag}_io"
        shutil.rmtree(self.io, ignore_errors=True)
        self.io.mkdir()
        self.tick, self.done = None, False
        self.events, self.turns, self.actions, self.transcript = [], [], [], []
        self.unsent, self.sent, self.files, self.intervals = [], [], {}, 0
        self.visible = []
        self._see("start_state", 1)
        self._save_dialogue()

    def say(self, text):
        channel = "opening" if self.tick is None else "speech"
        self._log("human", "utterance", text, channel=channel)

    def act(self, command, *, result="succeeded", frames=2, visible=(), retries=0):
        """`result` is succeeded, failed or rejected. `visible` is what is in view afterwards."""
        if self.tick is None:
            self.visible = list(visible)
            self._see(f"prologue:{command}", frames)
            self._log("system", "marker", command, marker="prologue_step")
            return
        raw = f"<reasoning>{REASONING}</reasoning><action>{command}</action>"
        self._log("human", "utterance", raw, parse={"command": command}, channel="action")
        row = {"human_raw": raw, "human_action": command}
        self.transcript.append(row | {"visible_object_keys_internal": self.visible})
        failures = ["REACH_AND_HOLD found the hand full"] if result == "failed" else []
        outcomes = [{"ok": True, "reason": "OK"}]
        outcomes += [{"ok": False, "reason": "GRASP_FAILED", "detail": each} for each in failures]
        action = {"tick": self.tick, "command": command, "human_raw": raw}
        action["attempts"] = [{} if result == "rejected" else {"outcomes": outcomes}]
        self.actions.append(action | {"result": result, "failures": failures})
        for _ in range(retries):
            self._log("system", "marker", command, marker="env_step", ref="0/2", refused=True)
            self._log("system", "marker", command, marker="action_retry_scheduled")
        if result == "rejected":
            self._log("system", "marker", command, marker="command_rejected", ref="no such thing")
            return
        if not failures:
            self.visible = list(visible)
            self._see(f"tick{self.tick}:attempt{retries + 1}:{command}", frames)
        self._log("system", "marker", command, marker="env_step", ref="1/2", refused=bool(failures))

    def request(self):
        """Begin the next tick. Returns the PNGs that are new to the Assistant."""
        self.tick = 0 if self.tick is None else self.tick + 1
        new, self.unsent = self.unsent, []
        self.sent += new
        turn = {"turn": self.tick, "requests": [], "n_frames_new": len(new)}
        self.turns.append(turn)
        window = list(enumerate(self.sent))[-IMAGE_CAP:]
        if self.run.configuration["assistant_control"] == "silent":
            turn["human_inputs"] = [{"frame_records": self._save_images("human_turn", window[-8:])}]
        else:
            name, images = f"turn{self.tick:02d}_request.json", self._save_images("turn", window)
            request = {"turn": self.tick, "images": images, "payload_as_sent": {"messages": []}}
            (self.io / name).write_text(json.dumps(request))
            turn["requests"].append({"file": name, "images": [image["file"] for image in images]})
        return [png for png, _ in new]

    def reply(self, raw):
        """The Assistant's raw reply: `$silent$`, `$done$` or speech."""
        (self.io / f"turn{self.tick:02d}_response.txt").write_text(raw, encoding="utf-8")
        text = raw.strip()
        if text == "$done$":
            self.done = True
            self._log("assistant", "utterance", "(finished)", mode="done")
            self._log("system", "marker", f"tick={self.tick}", marker="assistant_done")
        elif text in ("", "$silent$"):
            self._log("assistant", "silence", None, mode="silence")
        else:
            self._log("assistant", "utterance", text.removeprefix("$interrupt$"), mode="interrupt")

    def finish(
        self, *, success=True, failed_checks=(), goals=None, points=(), counters=None, tamper=False
    ):
        """Write the closing files and the result row, and return that row."""
        if goals is None:
            goals = [{"pred": "on", "subject": "mug", "target": "shelf", "ok": success}]
        stop_reason = "assistant_done" if self.done else "max_ticks"
        counters = {"n_ticks": len(self.turns), "stop_reason": stop_reason, **(counters or {})}
        progress = sum(goal["ok"] for goal in goals) / len(goals)
        points_met = all(point["ok"] for point in points)
        bound = self._identity() | {
            "validity_evidence": {name: name not in failed_checks for name in VALIDITY},
            "native_taskpack_outcome": {
                "contract_world_success": success,
                "process_requirements_met": True,
                "verification_points_met": points_met,
                "assistant_declared_done": self.done,
                "requires_assistant_done": True,
                "strict_success": success and points_met and self.done,
            },
        }
        goal = {"progress": progress, "sub_goals": goals, "verification_points": list(points)}
        evaluation = bound | {
            "version": "taskpack-egocentric-eval/2.3",
            "task_goal": goal,
            "counters": counters,
            "human_action_trace": self.actions,
            "transcript": self.transcript,
        }
        index = {"tag": self.tag, "turns": self.turns, "capture_errors": []}
        write_json(self.io / "index.json", index)
        write_json(self.folder / f"{self.tag}_manifest.json", {"task_goal": goal})
        self._save_dialogue(closed="2026-01-01T00:10:00Z")
        self._save_evaluations(evaluation)
        digest = {"run_evidence_sha256": evidence_digest(self.folder, self.tag)}
        self._save_evaluations(evaluation | digest)
        if tamper:
            (self.io / "added.txt").write_text("after the digest")
        row = bound | digest | {"progress": progress, "counters": counters, "io_capture": index}
        return self._append(row | self._process_metrics())

    def crash(self, error="RuntimeError: the scene broke"):
        validity = dict.fromkeys(VALIDITY) | {"runtime_complete": False}
        row = self._identity() | {"error": error, "validity_evidence": validity}
        self._save_evaluations(row)
        return self._append(row | self._process_metrics())

    def _process_metrics(self):
        spoken = [event for event in self.events if event["meta"].get("mode") == "interrupt"]
        return {"process_metrics": {"assistant_spoken_turns": len(spoken)}}

    def _identity(self):
        settings = self.run.configuration
        return {
            "task_id": self.task_id,
            "tag": self.tag,
            **dict.fromkeys(
                ("taskpack_file_sha256", "taskpack_digest", "builder_spec_digest"),
                self.taskpack_sha256,
            ),
            "seed": settings["seed"],
            **dict.fromkeys(("arm", "assistant_control"), settings["assistant_control"]),
            **dict.fromkeys(("assistant_backend", "human_backend"), "http-json"),
            "assistant_model": settings["assistant"]["model"],
            "assistant_output_protocol": {},
            "human_model": settings["human"]["model"],
            "human_policy": "model",
            "human_object_interface": "keys",
            "find_human_control": "dynamic-guarded",
            "ask_human_control": "strict",
            "watch_human_turn_guard": "on",
        }

    def _append(self, row):
        with (self.folder / "results.jsonl").open("a", encoding="utf-8") as results:
            results.write(json.dumps(row, ensure_ascii=False) + "\n")
        return row

    def _see(self, source, count):
        provenance = {"interval": self.intervals, "source": source}
        label = f"{self.task_id}\n{source}\n{self.intervals}"
        self.unsent += [
            (frame(f"{label}.{index}", self.run.frame_size), provenance) for index in range(count)
        ]
        self.intervals += 1

    def _save_images(self, prefix, window):
        records = []
        for position, (global_index, (png, provenance)) in enumerate(window):
            name = f"{prefix}{self.tick:02d}_img{position:02d}.png"
            first = self.files.setdefault(png, name)
            if first == name:
                (self.io / name).write_bytes(png)
            else:
                os.link(self.io / first, self.io / name)
            record = {"file": name, "sha256": hashlib.sha256(png).hexdigest()[:16]}
            record |= {"same_as": None if first == name else first, "provenance": provenance}
            records.append(record | ({"global_index": global_index} if prefix == "turn" else {}))
        return records

    def _log(self, speaker, kind, text, *, marker=None, ref=None, parse=None, **meta):
        event = {"seq": len(self.events), "tick": self.tick, "speaker": speaker, "kind": kind}
        self.events.append(
            event | {"text": text, "parse": parse, "marker": marker, "ref": ref, "meta": meta}
        )
        self._save_dialogue()

    def _save_dialogue(self, closed=None):
        log = {"schema": "dialogue_log/1", "events": self.events, "closed_utc": closed}
        write_json(self.folder / f"{self.tag}_dialogue.json", log)

    def _save_evaluations(self, value):
        for end in ("eval", "taskpack_eval"):
            write_json(self.folder / f"{self.tag}_{end}.json", value)


def play(episode, **ending):
    """A short episode: a mug goes from the table to the shelf. Returns its result row."""
    episode.say("Where should this mug go?")
    episode.act("[Walk] <table> (1)", visible=["table", "mug"])
    for reply, command in (
        ("$interrupt$Pick up the mug and put it on the shelf.", "[Grab] <mug> (1)"),
        ("$silent$", "[PutOn] <mug> (1) <shelf> (1)"),
    ):
        episode.request()
        episode.reply(reply)
        episode.act(command, visible=["shelf", "mug"])
    episode.say("It is on the shelf.")
    episode.request()
    episode.reply("$done$")
    return episode.finish(**ending)


def give_up_early(episode):
    """A watch task that the Assistant ends during its opening."""
    episode.request()
    episode.reply("$done$")
    unopened = {"score_baseline_captured": False}
    return episode.finish(success=False, failed_checks=["simulator_ok"], counters=unopened)


def write_run(root, entries, *, void=(), failing=(), **options):
    """A finished run of `play` for each rubric entry, dealt out over the GPUs.

    `void` and `failing` hold task ids. Call it again with fewer entries to resume the run.
    """
    run = RunWriter(root, **options)
    for number, entry in enumerate(entries):
        worker = number % len(run.gpus)
        play(
            run.episode(entry.task_id, entry.expected_taskpack_sha256, worker=worker),
            success=entry.task_id not in failing,
            failed_checks=["assistant_transport_ok"] if entry.task_id in void else [],
        )
    run.close("FAILED" if void else "COMPLETED")
    return root
