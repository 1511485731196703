// One assignment's entries: what the server has, under what is still on its way there.

export const FIRST_ERROR = "first-error";

const NO_VERDICT = { revision: 0, answer: "", credit: null, step: null, note: "" };
const NO_TAG = { revision: 0, kind: "", step: null };
const ANSWER_WORDS = { yes: "yes", no: "no", "cant-tell": "can’t tell", "": "no answer" };

export function inWords(entry) {
  const answer = entry.credit ? `${Math.round(entry.credit * 100)}%` : ANSWER_WORDS[entry.answer];
  const step = entry.step === null ? "" : `, step ${entry.step}`;
  return `${answer ?? (entry.kind || "no tag")}${step}${entry.note ? `, “${entry.note}”` : ""}`;
}

// Not `randomUUID`, which a site served over plain HTTP lacks.
const newId = () => [...crypto.getRandomValues(new Uint32Array(4))].map((n) => n.toString(36)).join("");

export class Sheet {
  #outbox;
  #confirmed = new Map();
  #history = [];

  constructor(work, outbox) {
    this.#outbox = outbox;
    this.criteria = work.case.criteria;
    this.takeIn(work.sheet);
  }

  get id() {
    return this.assignment.id;
  }

  get isFinished() {
    const ending = this.#pending.some((change) => !change.key);
    return ending || this.assignment.submitted_at !== null;
  }

  get conflicts() {
    return this.#outbox.refused.filter((change) => change.assignment === this.id && change.key);
  }

  get isUntouched() {
    return !this.#confirmed.size && !this.#pending.length;
  }

  /** The position of the first criterion that must be answered and is not, or -1. */
  get firstGap() {
    return this.criteria.findIndex(({ key, required }) => required && !this.entry(key).answer);
  }

  entry(key) {
    const pending = this.#pending.findLast((change) => change.key === key);
    return pending?.body ?? this.#confirmed.get(key) ?? (key === FIRST_ERROR ? NO_TAG : NO_VERDICT);
  }

  status(key) {
    if (this.conflicts.some((change) => change.key === key)) return "conflict";
    if (this.#pending.some((change) => change.key === key)) return "saving";
    return this.#confirmed.has(key) ? "saved" : "";
  }

  change(key, fields) {
    if (this.isFinished) return;
    const before = this.entry(key);
    if (Object.keys(fields).some((name) => fields[name] !== before[name])) this.#history.push({ key, before });
    // Sent even if it looks the same here, since the server may hold something newer.
    this.#revise(key, fields);
  }

  /** Returns the key of what it changed back, if there was anything. */
  undo() {
    const last = this.isFinished ? null : this.#history.pop();
    if (last) this.#revise(last.key, last.before);
    return last?.key;
  }

  submit() {
    const revisions = this.criteria.map(({ key }) => [key, this.entry(key).revision]);
    this.finish("submit", { revisions: Object.fromEntries(revisions.filter(([, n]) => n)) });
  }

  finish(route, body = {}) {
    this.#send({ route, body });
  }

  confirm(key, entry) {
    const isNewer = entry.revision > (this.#confirmed.get(key)?.revision ?? 0);
    if (isNewer) this.#confirmed.set(key, entry);
    return isNewer;
  }

  /** Take in the server's sheet. Returns whether that shows a change made somewhere else. */
  takeIn({ assignment, verdicts, first_error: tag }) {
    this.assignment = assignment;
    const entries = verdicts.map((verdict) => [verdict.criterion, verdict]);
    if (tag) entries.push([FIRST_ERROR, tag]);
    return entries.filter(([key, entry]) => this.confirm(key, entry) && this.status(key) === "saved")
      .length > 0;
  }

  get #pending() {
    return this.#outbox.pending.filter((change) => change.assignment === this.id);
  }

  #revise(key, fields) {
    const shown = this.entry(key);
    const { created_at: _, ...body } = { ...shown, ...fields };
    Object.assign(body, { revision: shown.revision + 1, change_id: newId(), follows: shown.change_id ?? "" });
    if (key === FIRST_ERROR) this.#send({ key, route: FIRST_ERROR, body });
    else this.#send({ key, route: "verdicts", body: { ...body, criterion: key } });
  }

  #send(change) {
    this.#outbox.add({ ...change, assignment: this.id, task: this.assignment.task });
  }
}
