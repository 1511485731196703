// Each object's last known place. Those that the criterion in hand speaks of come first.

import { byId, make } from "./dom.js";

const FILLERS = new Set(["the", "a", "of", "in", "on", "marked"]);

function wordsOf(text) {
  const words = text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  return words.filter((word) => !FILLERS.has(word)).map((word) => word.replace(/e?s$|e$/, ""));
}

/** From 0 to 1: how much of a thing's name, or of its key, a text has. */
function mention(thing, text) {
  const said = new Set(wordsOf(text));
  const share = (name) => wordsOf(name).filter((word) => said.has(word)).length / wordsOf(name).length || 0;
  return Math.max(share(thing.name), share(thing.key));
}

export class Things {
  #list = byId("things");
  #player;
  #transcript;
  #rows = new Map();
  #order = [];
  #success = "";
  #chosen = null;

  constructor(player, transcript) {
    this.#player = player;
    this.#transcript = transcript;
  }

  show({ things, task }) {
    this.#success = task.success;
    this.#rows = new Map(things.map((thing) => [thing, this.#row(thing)]));
  }

  sortFor(criterion) {
    const weights = new Map();
    for (const [thing, row] of this.#rows) {
      const named = mention(thing, criterion.text);
      row.classList.toggle("named", named > 0.5);
      // A criterion is about where a movable thing ended up more often than about the furniture.
      const changed = thing.moved_at !== null || thing.states.length > 0;
      const weight = (named > 0.5 ? 12 : 0) + 3 * named + (changed ? 2.5 : 0) + (thing.place ? 2 : 0);
      weights.set(thing, weight + mention(thing, this.#success));
    }
    this.#order = [...weights.keys()].sort((a, b) => weights.get(b) - weights.get(a));
    const rows = this.#order.map((thing) => this.#rows.get(thing));
    this.#list.replaceChildren(...(rows.length ? rows : [make("li.muted", {}, "No action names an object.")]));
    this.#list.scrollTop = 0;
    this.#choose(this.#order[0]);
  }

  chooseNext(by) {
    const count = this.#order.length;
    this.#choose(this.#order[(this.#order.indexOf(this.#chosen) + by + count) % count]);
    this.#rows.get(this.#chosen)?.scrollIntoView({ block: "nearest" });
  }

  /** To the next or previous step that touched the chosen object. */
  jump(by) {
    if (this.#chosen) this.#player.moveAmong(this.#chosen.steps, by, { around: true });
  }

  #choose(chosen) {
    this.#chosen = chosen;
    for (const [thing, row] of this.#rows) row.ariaCurrent = thing === chosen ? "true" : null;
    this.#transcript.highlight(chosen?.steps ?? []);
  }

  #row(thing) {
    const hasMoved = thing.moved_at !== null;
    const facts = [
      thing.place && (hasMoved ? thing.place : `not moved: ${thing.place}`),
      hasMoved && thing.started && (thing.started === thing.place ? "where it started" : `started ${thing.started}`),
      ...thing.states.map(({ text, step }) => `${text} (step ${step})`),
      thing.holds.length > 0 && `has ${thing.holds.length}: ${thing.holds.join(", ")}`,
      thing.is_bare && "has nothing",
    ].filter(Boolean);
    const [first = thing.steps.length ? "" : "not touched", ...rest] = facts;
    return make(
      "li",
      { onclick: () => this.#choose(thing) },
      make("div.words", {}, make("strong", {}, thing.name), ` ${first}`, rest.map((fact) => make("span.muted", {}, ` · ${fact}`))),
      make("div.touched", {}, thing.steps.map((step) => this.#player.link(step, String(step)))),
    );
  }
}
