// Telling the reviewer how things stand: what is saved, what clashed, and how much is left.

import { byId, make } from "./dom.js";
import { FIRST_ERROR, inWords } from "./sheet.js";

export function say(words) {
  byId("message").textContent = byId("message").title = words;
}

export function showSaveState(outbox, isTyping) {
  const count = outbox.pending.length;
  let [state, words] = ["saved", "All saved"];
  if (count || isTyping) [state, words] = ["saving", "Saving…"];
  if (outbox.refused.length) [state, words] = ["conflict", "Not saved: see the notice"];
  if (outbox.trouble) {
    [state, words] = ["offline", `${outbox.trouble}. ${count} not saved yet, kept in this browser`];
  }
  byId("save-state").dataset.state = state;
  byId("save-state").textContent = words;
  // A screen reader hears of trouble, and not of every save.
  const alarm = state === "offline" ? `${outbox.trouble}. Your changes are not saved yet.` : "";
  if (byId("alarm").textContent !== alarm) byId("alarm").textContent = alarm;
}

export function showProgress({ done, left, seconds_left: seconds }) {
  const minutes = Math.ceil(seconds / 60);
  const time = minutes < 90 ? `${minutes} min` : `${(minutes / 60).toFixed(1)} h`;
  byId("progress-words").textContent = `${done} done · ${left} left${seconds ? ` · about ${time}` : ""}`;
  Object.assign(byId("progress"), { max: done + left || 1, value: done });
}

/** A notice for each refused change, which stays until the reviewer settles it. */
export function showRefusals(outbox, sheet, open) {
  const notices = outbox.refused.map((change) => {
    const button = (label, then = () => {}) =>
      make("button.small", { onclick: () => (outbox.forget(change), then()) }, label);
    const notice = (words, ...buttons) => make("div.notice.warning.row", {}, make("span", {}, words), ...buttons);

    if (change.assignment !== sheet?.id) {
      const show = make("button.small", { onclick: () => open(change.assignment) }, "Open it");
      return notice(`${change.task} is not finished. ${change.refusal}`, show, button("Dismiss"));
    }
    if (!change.key) return notice(change.refusal, button("Dismiss"));

    const position = sheet.criteria.findIndex(({ key }) => key === change.key) + 1;
    const what = change.key === FIRST_ERROR ? "The first error" : `Criterion ${position}`;
    const { revision: _, ...mine } = change.body;
    const clash = `${what} is saved as ${inWords(sheet.entry(change.key))} from another tab. Here you entered ${inWords(mine)}.`;
    if (sheet.isFinished) return notice(`${clash} ${change.refusal}`, button("Dismiss"));
    return notice(clash, button("Keep what is saved"), button("Use mine", () => sheet.change(change.key, mine)));
  });
  const box = byId("refusals");
  if (box.textContent !== notices.map((notice) => notice.textContent).join("")) box.replaceChildren(...notices);
}
