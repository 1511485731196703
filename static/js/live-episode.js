// The episode page while the episode runs. When it ends, the page reloads as the replay.

import { followEpisode } from "./episode-socket.js";

const STATUS = {
  waiting: "Waiting for the endpoint check",
  queued: "Queued",
  paused: "Paused, with its run",
  running: "Live",
};
const stage = document.querySelector("[data-live-episode]");
const steps = stage.querySelector(".steps");
const status = stage.querySelector("[data-status]");
const ticks = stage.querySelector("progress");

function wordsOf({ kind, mode, text }) {
  if (kind !== "assistant" || mode === "speech") return text;
  return mode === "done" ? "Says that the task is done" : "Says nothing";
}

function addStep(event) {
  const row = document.getElementById("step-row").content.firstElementChild.cloneNode(true);
  row.classList.add(event.kind, event.mode ?? (event.ok === false ? "failed" : "ok"));
  row.dataset.step = event.step;
  row.querySelector(".when").textContent = event.tick === null ? "" : `tick ${event.tick}`;
  row.querySelector(".who").textContent = { assistant: "Assistant", human: "Human", decision: "Planner" }[event.kind] ?? "";
  row.querySelector(".words").textContent = wordsOf(event) + (event.ok === false ? " (failed)" : "");

  const following = steps.scrollHeight - steps.scrollTop - steps.clientHeight < 60;
  steps.append(row);
  if (following) steps.scrollTop = steps.scrollHeight;
  if (event.tick !== null) showTick(event.tick + 1);
}

function showTick(tick) {
  ticks.value = tick;
  stage.querySelector("[data-tick]").textContent = tick;
}

followEpisode(stage.dataset.liveEpisode, stage.querySelector("canvas"), {
  onAttempt() {
    steps.replaceChildren();
    showTick(0);
  },
  onEvent: addStep,
  onState(state, settled) {
    if (settled) location.reload();
    else status.textContent = STATUS[state];
  },
  onShutOut: () => location.reload(),
  onDrop: () => (status.textContent = "Reconnecting…"),
});
