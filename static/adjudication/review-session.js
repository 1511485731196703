// One session: the episode in hand, its claim, and the next one loaded behind it.

import { Refused, Unreachable, call, insist } from "./api.js";
import { preload } from "./player.js";
import { Sheet } from "./sheet.js";
import { say, showProgress, showReceipt } from "./status.js";

const RENEW_EVERY_MS = 30_000;
const FILMING_EVERY_MS = 1000;
const AWAY_AFTER_MS = 5 * 60_000;

/** Events: `loading`, `episode` and `filming` (with `{work, video}`), `empty` and `change`. */
export class ReviewSession extends EventTarget {
  sheet = null;
  #outbox;
  #board;
  #next = null;
  #lastInput = Date.now();

  constructor(outbox, board) {
    super();
    this.#outbox = outbox;
    this.#board = board || null;
    outbox.addEventListener("confirmed", ({ detail: { change, reply } }) => {
      if (change.route === "submit") showReceipt(change, reply);
      if (change.assignment !== this.sheet?.id) return;
      if (change.key) this.sheet.confirm(change.key, reply);
      else this.#reread();
    });
    outbox.addEventListener("refused", () => this.#reread());
    for (const type of ["keydown", "pointerdown"]) addEventListener(type, () => (this.#lastInput = Date.now()));
    addEventListener("focus", () => this.#hold());
    // An unattended page lets its claim lapse.
    setInterval(() => {
      if (!document.hidden && Date.now() - this.#lastInput < AWAY_AFTER_MS) this.#hold();
    }, RENEW_EVERY_MS);
  }

  async open(id) {
    this.#leave();
    // What a reload interrupted goes first, so that the episode comes back with it.
    await this.#outbox.drain();
    try {
      this.#begin(withVideo(await insist(`${id}/`, undefined, say)));
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      say("That episode has been deleted.");
      await this.advance();
    }
  }

  async advance() {
    this.#leave();
    // Nothing was left a moment ago, but the last review may have led to a second look.
    const next = (await this.#next) ?? (await this.#claim({}));
    if (next) return this.#begin(next);
    this.#next = null;
    this.#updateProgress();
    this.dispatchEvent(new Event("empty"));
  }

  #leave() {
    this.sheet = null;
    this.dispatchEvent(new Event("loading"));
  }

  #begin(loaded) {
    const sheet = (this.sheet = new Sheet(loaded.work, this.#outbox));
    this.dispatchEvent(new CustomEvent("episode", { detail: loaded }));
    if (loaded.work.case.filming) this.#awaitVideo(sheet);
    const held = this.#hold();
    this.#next = held.then(() => this.#claim({ ahead: true, besides: [sheet.id] }));
    held.then((isOurs) => {
      if (!isOurs && sheet === this.sheet && sheet.isUntouched) this.advance();
      this.#updateProgress();
    });
  }

  /** Asking also keeps the video first in line. */
  async #awaitVideo(sheet) {
    while (sheet === this.sheet) {
      const work = await insist(`${sheet.id}/`).catch(() => null);
      if (!work || sheet !== this.sheet) return;
      this.dispatchEvent(new CustomEvent("filming", { detail: withVideo(work) }));
      if (!work.case.filming) return;
      await new Promise((resolve) => setTimeout(resolve, FILMING_EVERY_MS));
    }
  }

  async #claim(options) {
    await this.#outbox.drain();
    const work = await insist("", { board: this.#board, ...options }, options.ahead ? undefined : say);
    return work && withVideo(work);
  }

  /** Renews the claim and takes in other tabs' changes. False if the claim is lost. */
  async #hold() {
    const sheet = this.sheet;
    await this.#outbox.drain();
    if (!sheet || sheet !== this.sheet || sheet.isFinished) return true;
    try {
      this.#takeIn(sheet, (await call(`${sheet.id}/hold/`, {})).sheet);
    } catch (error) {
      if (error instanceof Unreachable) return true;
      if (!(error instanceof Refused)) throw error;
      if (sheet === this.sheet) say(error.message);
      await this.#reread();
      return false;
    }
    return true;
  }

  async #reread() {
    const sheet = this.sheet;
    if (sheet) this.#takeIn(sheet, (await insist(`${sheet.id}/`)).sheet);
  }

  #takeIn(sheet, saved) {
    if (sheet.takeIn(saved)) say("Verdicts from another tab are now shown here.");
    this.dispatchEvent(new Event("change"));
  }

  async #updateProgress() {
    const query = this.#board ? `?${new URLSearchParams({ board: this.#board })}` : "";
    showProgress(await insist(`progress/${query}`));
  }
}

function withVideo(work) {
  return { work, video: preload(work.case.video) };
}
