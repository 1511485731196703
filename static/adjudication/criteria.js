// The criteria, their answers, and the note on the one in hand.

import { byId, make } from "./dom.js";
import { FIRST_ERROR } from "./sheet.js";

const NOTE_SAVES_AFTER_MS = 1500;
const STATUS = {
  saved: ["✓", "Saved"],
  saving: ["…", "Not saved yet"],
  conflict: ["!", "Not saved: changed elsewhere"],
  "": ["", ""],
};

/** Events: `select`, with the criterion now in hand. */
export class Criteria extends EventTarget {
  #list = byId("criteria");
  #note = byId("note");
  #player;
  #sheet;
  #rows = [];
  #index = 0;
  #noteTimer = null;

  constructor(player) {
    super();
    this.#player = player;
    this.#note.addEventListener("input", () => {
      clearTimeout(this.#noteTimer);
      this.#noteTimer = setTimeout(() => this.saveNote(), NOTE_SAVES_AFTER_MS);
      this.dispatchEvent(new Event("typing"));
    });
    this.#note.addEventListener("blur", () => this.saveNote());
    this.#note.addEventListener("keydown", (event) => {
      if (["Enter", "Escape"].includes(event.key) && !event.isComposing) this.focus();
    });
    addEventListener("pagehide", () => this.saveNote());
  }

  get current() {
    return this.#sheet.criteria[this.#index];
  }

  get isTyping() {
    return this.#noteTimer !== null;
  }

  show(sheet, earlier) {
    this.saveNote();
    this.#sheet = sheet;
    this.#rows = sheet.criteria.map((criterion, index) => {
      const opinions = earlier?.opinions.filter((each) => each.criterion === criterion.key) ?? [];
      return this.#row(criterion, index, opinions);
    });
    this.#list.replaceChildren(...this.#rows);
    byId("cant-tell-hint").hidden = sheet.assignment.must_decide;
    byId("half-hint").hidden = !sheet.criteria.some(({ graded }) => graded);
    this.select(Math.max(0, sheet.firstGap));
    // On a phone the page scrolls, and an episode starts with its video.
    scrollTo(0, 0);
  }

  select(index) {
    this.#mark(index);
    this.focus();
  }

  move(by) {
    this.select(this.#index + by);
  }

  focus() {
    this.#rows[this.#index]?.focus();
  }

  /** Answer, and go on to the next that has no answer. Returns why not, if it can't be given. */
  answer(answer, credit = null) {
    const { criteria, assignment } = this.#sheet;
    if (this.#sheet.isFinished) return "This review is submitted, so it can’t change.";
    if (credit && !this.current.graded) return "This criterion takes no partial credit.";
    if (answer === "cant-tell" && assignment.must_decide) {
      return "Nobody comes after you: decide, or press B if the episode is broken.";
    }
    this.#sheet.change(this.current.key, { answer, credit });
    const isOpen = ({ key }, index) => index > this.#index && !this.#sheet.entry(key).answer;
    const next = [criteria.findIndex(isOpen), this.#sheet.firstGap].find((index) => index >= 0);
    this.select(next ?? this.#index);
    return "";
  }

  cite(step) {
    const { key } = this.current;
    this.#sheet.change(key, { step: this.#sheet.entry(key).step === step ? null : step });
  }

  undo() {
    const key = this.#sheet.undo();
    if (key && key !== FIRST_ERROR) {
      this.select(this.#sheet.criteria.findIndex((criterion) => criterion.key === key));
    }
    return Boolean(key);
  }

  editNote() {
    this.#note.focus();
  }

  saveNote() {
    if (!this.isTyping) return;
    clearTimeout(this.#noteTimer);
    this.#noteTimer = null;
    this.#sheet.change(this.current.key, { note: this.#note.value });
    this.dispatchEvent(new Event("typing"));
  }

  render() {
    this.#rows.forEach((row, index) => this.#renderRow(row, index));
    if (!this.isTyping) this.#note.value = this.#sheet.entry(this.current.key).note;
    this.#note.disabled = this.#sheet.isFinished;
    this.#note.placeholder = `Note on criterion ${this.#index + 1} (M)`;
  }

  #mark(index) {
    this.saveNote();
    this.#index = Math.max(0, Math.min(this.#rows.length - 1, index));
    this.render();
    this.dispatchEvent(new CustomEvent("select", { detail: this.current }));
  }

  #row(criterion, index, opinions) {
    const answer = (...given) => {
      this.#mark(index);
      this.answer(...given);
    };
    const choice = (value, label, sign = label) =>
      make("button.small", { ariaLabel: label, title: label, dataset: { answer: value }, onclick: () => answer(value) }, sign);
    const credit = make(
      "select",
      { ariaLabel: "Partial credit", onchange: () => credit.value && answer("partial", Number(credit.value)) },
      make("option", { value: "" }, "Part"),
      [1, 2, 3, 4, 5, 6, 7, 8, 9].map((n) => make("option", { value: n / 10 }, `${n}0%`)),
    );
    const words = make(
      "div.words",
      { id: `criterion-${index}` },
      criterion.text,
      !criterion.required && make("span.muted", {}, " Optional."),
      criterion.appeal && make("div.aside", {}, `Appeal: ${criterion.appeal}`),
      opinions.map((opinion) => this.#opinion(opinion)),
      make("div.aside.given"),
    );
    const answers = make(
      "div.answers",
      { role: "group" },
      criterion.graded && credit,
      choice("yes", "Yes"),
      choice("no", "No"),
      !this.#sheet.assignment.must_decide && choice("cant-tell", "Can’t tell", "?"),
    );
    const row = make("li", { tabIndex: -1, dataset: { key: criterion.key } }, words, answers, make("span.status"));
    for (const element of [row, answers]) element.setAttribute("aria-labelledby", words.id);
    row.addEventListener("focusin", () => index !== this.#index && this.#mark(index));
    return row;
  }

  #opinion({ author, answer, step, note }) {
    const who = author === "Another" ? "Another reviewer" : author;
    return make("div.aside", {}, `${who} said `, make("strong", {}, answer), " ", this.#player.link(step), note && ` ${note}`);
  }

  #renderRow(row, index) {
    const entry = this.#sheet.entry(row.dataset.key);
    const status = this.isTyping && index === this.#index ? "saving" : this.#sheet.status(row.dataset.key);
    row.ariaCurrent = index === this.#index ? "true" : null;
    Object.assign(row.dataset, { answer: entry.answer, status });
    for (const control of row.querySelectorAll(".answers > *")) {
      control.disabled = this.#sheet.isFinished;
      if (control.dataset.answer) control.ariaPressed = control.dataset.answer === entry.answer;
      else control.value = entry.credit ?? "";
    }
    const [sign, words] = STATUS[status];
    const mark = row.querySelector(".status");
    mark.title = words;
    mark.replaceChildren(make("span", { ariaHidden: true }, sign), make("span.visually-hidden", {}, words));
    const given = row.querySelector(".given");
    if (given.dataset.revision !== `${entry.revision} ${status}`) {
      given.dataset.revision = `${entry.revision} ${status}`;
      given.replaceChildren(...[this.#player.link(entry.step), entry.note && ` ${entry.note}`].filter(Boolean));
    }
  }
}
