// Changes on their way to the server, in order. Each stays in the browser's storage until the
// server confirms it, so it outlives a reload. The server takes a repeat for the same change, so
// two tabs may both send it.

import { Refused, insist } from "./api.js";

/**
 * A change is `{assignment, task, route, key, body}`. `key` names the entry that it revises, and is
 * absent where the change ends the assignment. Events: `change`, `confirmed` and `refused`.
 */
export class Outbox extends EventTarget {
  trouble = "";
  #prefix;
  #changes;
  #sending = null;
  #count = 0;

  constructor(user) {
    super();
    this.#prefix = `egoboard.review.${user}.`;
    this.#changes = Object.keys(localStorage)
      .filter((name) => name.startsWith(this.#prefix))
      .sort()
      .map((name) => JSON.parse(localStorage.getItem(name)));
  }

  get pending() {
    return this.#changes.filter((change) => !change.refusal);
  }

  /** Kept until the reviewer has said what to do with them. */
  get refused() {
    return this.#changes.filter((change) => change.refusal);
  }

  add(change) {
    const order = String(this.#count++).padStart(6, "0");
    const kept = { ...change, name: `${this.#prefix}${Date.now()}.${order}.${Math.random()}` };
    this.#changes.push(kept);
    this.#store(kept);
    this.drain();
    this.#tell("change");
  }

  forget(change) {
    this.#remove(change);
    this.#tell("change");
  }

  /** Resolves when nothing is left to send. */
  drain() {
    if (!this.#sending && this.pending.length) this.#sending = this.#sendAll();
    return this.#sending;
  }

  async #sendAll() {
    for (let change; (change = this.pending[0]); ) {
      try {
        const reply = await insist(`${change.assignment}/${change.route}/`, change.body, (why) => {
          this.trouble = why;
          this.#tell("change");
        });
        this.#remove(change);
        this.#tell("confirmed", { change, reply });
      } catch (error) {
        if (!(error instanceof Refused)) throw error;
        this.#setAside(change, error.message);
      }
      this.trouble = "";
      this.#tell("change");
    }
    this.#sending = null;
  }

  /** What was built on a refused change must not be sent either. The last word is what is kept. */
  #setAside(change, refusal) {
    const related = this.pending.filter((each) => each.assignment === change.assignment);
    const revisions = related.filter((each) => each.key === change.key);
    const last = revisions.at(-1);
    for (const each of related) {
      if (each !== last && (revisions.includes(each) || each.route === "submit")) this.#remove(each);
    }
    last.refusal = refusal;
    this.#store(last);
    this.#tell("refused", { change: last });
  }

  #store(change) {
    try {
      localStorage.setItem(change.name, JSON.stringify(change));
    } catch {
      // Storage is full. The change is still sent, and the page warns before it closes.
    }
  }

  #remove(change) {
    this.#changes = this.#changes.filter((each) => each !== change);
    localStorage.removeItem(change.name);
  }

  #tell(type, detail) {
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }
}
