// Changes on their way to the server, in order. Each stays in the browser's storage until the
// server confirms it, so it outlives a reload. All tabs share the one outbox: each sees what the
// others have entered, and any may send it, since the server knows a repeat by its `change_id`.

import { Refused, insist } from "./api.js";

// Then a tab sends what another has left, which may have been closed.
const TAKE_OVER_AFTER_MS = 3000;

/**
 * A change is `{assignment, task, route, key, body}`. `key` names the entry that it revises, and is
 * absent where the change ends the assignment. Events: `change`, `confirmed` and `refused`.
 */
export class Outbox extends EventTarget {
  trouble = "";
  #prefix;
  #changes = new Map();
  #sending = null;
  #takeOver = null;

  constructor(user) {
    super();
    this.#prefix = `egoboard.review.${user}.`;
    this.#load();
    addEventListener("storage", ({ key, newValue }) => key?.startsWith(this.#prefix) && this.#follow(key, newValue));
    // A page that comes back from the browser's history has missed those events.
    addEventListener("pageshow", ({ persisted }) => persisted && (this.#load(), this.drain(), this.#tell("change")));
  }

  get pending() {
    return this.#inOrder.filter((change) => !change.refusal);
  }

  /** Kept until the reviewer has said what to do with them. */
  get refused() {
    return this.#inOrder.filter((change) => change.refusal);
  }

  add(change) {
    // After all that is here, whatever the clock says.
    const latest = parseInt(this.#inOrder.at(-1)?.name.slice(this.#prefix.length) ?? 0);
    this.#store({ ...change, name: `${this.#prefix}${Math.max(Date.now(), latest + 1)}.${Math.random()}` });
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

  get #inOrder() {
    return [...this.#changes.keys()].sort().map((name) => this.#changes.get(name));
  }

  #load() {
    const names = Object.keys(localStorage).filter((name) => name.startsWith(this.#prefix));
    const stored = names.map((name) => JSON.parse(localStorage.getItem(name))).filter(Boolean);
    this.#changes = new Map(stored.map((change) => [change.name, change]));
  }

  /** Take in what another tab did to one change. */
  #follow(name, text) {
    const change = JSON.parse(text);
    if (!change || "reply" in change) this.#changes.delete(name);
    else this.#changes.set(name, change);
    if (change?.refusal) this.#tell("refused", { change });
    else if (change && "reply" in change) this.#tell("confirmed", { change, reply: change.reply });
    clearTimeout(this.#takeOver);
    this.#takeOver = setTimeout(() => this.drain(), TAKE_OVER_AFTER_MS);
    this.#tell("change");
  }

  async #sendAll() {
    for (let change; (change = this.pending[0]); ) {
      const isOpen = () => this.pending.some(({ name }) => name === change.name);
      try {
        const reply = await insist(`${change.assignment}/${change.route}/`, change.body, (why) => {
          this.trouble = why;
          this.#tell("change");
        });
        if (isOpen()) this.#confirm(change, reply);
      } catch (error) {
        if (!(error instanceof Refused)) throw error;
        if (isOpen()) this.#setAside(change, error.message);
      }
      this.trouble = "";
      this.#tell("change");
    }
    this.#sending = null;
  }

  #confirm(change, reply) {
    // Written for a moment, which is how the other tabs hear the reply.
    this.#store({ ...change, reply });
    this.#remove(change);
    this.#tell("confirmed", { change, reply });
  }

  /** The server also refuses what follows a refused change, so the last word is what is kept. */
  #setAside(change, refusal) {
    const related = this.#inOrder.filter((each) => each.assignment === change.assignment && each.name !== change.name);
    for (const each of related) if (each.route === "submit") this.#remove(each);
    const id = change.body.change_id;
    if (id && related.some((each) => each.body.follows === id)) return this.#remove(change);
    this.#store({ ...change, refusal });
    this.#tell("refused", { change });
  }

  #store(change) {
    this.#changes.set(change.name, change);
    try {
      localStorage.setItem(change.name, JSON.stringify(change));
    } catch {
      // Storage is full. The change is still sent, and the page warns before it closes.
    }
  }

  #remove({ name }) {
    this.#changes.delete(name);
    localStorage.removeItem(name);
  }

  #tell(type, detail) {
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }
}
