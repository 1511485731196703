// Telling the reviewer how things stand: what is saved, what clashed, and how much is left.

import { byId, make } from "./dom.js";
import { FIRST_ERROR, inWords } from "./sheet.js";

export function say(words) {
  byId("message").textContent = words;
}

/** A gold result or a late warning stays until the next submission. Any other passes. */
export function showReceipt({ task }, { outcome, message }) {
  const stays = ["gold", "late"].includes(outcome);
  const box = byId("receipt");
  const dismiss = make("button.small", { onclick: () => box.replaceChildren() }, "Dismiss");
  const style = `div.notice.row.${outcome === "late" ? "warning" : "success"}`;
  box.replaceChildren(stays ? make(style, {}, make("span", {}, `${task}: ${message}`), dismiss) : "");
  say(stays ? "" : `The last episode is submitted. ${message}`);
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
    const mine = change.body;
    const clash = `${what} is saved as ${inWords(sheet.entry(change.key))} from another tab. Here you entered ${inWords(mine)}.`;
    if (sheet.isFinished) return notice(`${clash} ${change.refusal}`, button("Dismiss"));
    return notice(clash, button("Keep what is saved"), button("Use mine", () => sheet.change(change.key, mine)));
  });
  const box = byId("refusals");
  // Left alone while nothing differs, so that a button keeps the focus.
  const shown = JSON.stringify([outbox.refused.map(({ name }) => name), sheet?.id, notices.map((each) => each.textContent)]);
  if (box.dataset.shown !== shown) box.replaceChildren(...notices);
  box.dataset.shown = shown;
}
