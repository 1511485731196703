// Dialogue and actions in one list, which follows the video and seeks it.

import { byId, make } from "./dom.js";

const SPEAKERS = { assistant: "Assistant", silence: "Assistant", done: "Assistant", human: "Human" };

function withSilencesJoined(steps) {
  const runs = [];
  for (const step of steps) {
    if (step.kind === "silence" && runs.at(-1)?.[0].kind === "silence") runs.at(-1).push(step);
    else runs.push([step]);
  }
  return runs;
}

export class Transcript {
  #list = byId("steps");
  #rows = new Map();
  #player;
  #onFrames;

  constructor(player, onFrames) {
    this.#player = player;
    this.#onFrames = onFrames;
    player.addEventListener("step", ({ detail: step }) => this.#follow(step));
  }

  show(steps) {
    this.#rows = new Map();
    const firstTurn = steps.find((step) => !step.in_opening);
    const rows = withSilencesJoined(steps).flatMap((run, index) => {
      const row = this.#row(run[0], run.length);
      for (const step of run) this.#rows.set(step.step, row);
      return [
        index === 0 && run[0].in_opening && make("li.divider", {}, "Scripted opening"),
        run[0] === firstTurn && make("li.divider", {}, "The Assistant joins"),
        row,
      ];
    });
    this.#list.replaceChildren(...rows.filter(Boolean));
    // The Assistant's part is what is judged, so it comes into sight with the line before it.
    const lead = this.#rows.get(steps.findLast((step) => step.in_opening)?.step);
    this.#list.scrollTop = lead ? lead.offsetTop - 48 : 0;
  }

  /** Mark the steps that touched an object. */
  highlight(numbers) {
    for (const [number, row] of this.#rows) row.classList.toggle("touches", numbers.includes(number));
  }

  #row(step, turns) {
    const words = make(
      "div.words",
      {},
      step.kind in SPEAKERS && make("strong", {}, `${SPEAKERS[step.kind]} `),
      step.text,
      turns > 1 && ` for ${turns} turns`,
      step.failure && make("strong", {}, ` Failed: ${step.failure}`),
      step.remarks.length > 0 && make("div.aside", {}, step.remarks.join(" · ")),
      step.visible && make("div.aside.in-view", {}, `In view before it: ${step.visible.join(", ") || "nothing"}`),
    );
    const frames = make(
      "button.link",
      { ariaLabel: `Frames sent at step ${step.step}`, tabIndex: -1, onclick: () => this.#onFrames(step) },
      "frames",
    );
    const number = make("button.number", { ariaLabel: `Go to step ${step.step}`, tabIndex: -1 }, String(step.step));
    const row = make(`li.${step.kind}`, { dataset: { step: step.step } }, number, words, step.frames.length > 0 && frames);
    row.classList.toggle("failed", Boolean(step.failure));
    row.addEventListener("click", () => this.#player.toStep(step.step));
    return row;
  }

  #follow(step) {
    const row = this.#rows.get(step.step);
    this.#list.querySelector("[aria-current]")?.removeAttribute("aria-current");
    row.ariaCurrent = "step";
    byId("caption").textContent = step.kind in SPEAKERS ? `${SPEAKERS[step.kind]}: ${step.text}` : step.text;
    const [box, place] = [this.#list, row].map((element) => element.getBoundingClientRect());
    // The list holds still while the row is in sight, so that it can be read and clicked.
    if (place.top < box.top || place.bottom > box.bottom) {
      this.#list.scrollTop += place.top - box.top - box.height / 4;
    }
  }
}
