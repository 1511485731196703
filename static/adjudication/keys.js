// Keys and buttons run the same named commands. The help dialog's rows say which key is which.

import { byId } from "./dom.js";

const SHORTCUTS_OFF = "egoboard.shortcuts-off";
// Holding a key down must never answer a run of criteria unseen.
const MAY_REPEAT = /^(frame|step|criterion)-/;

export function listen(commands, isReady) {
  const bound = new Map();
  for (const key of byId("help").querySelectorAll("[data-run]")) {
    for (const name of key.dataset.keys.split("|")) bound.set(name, key.dataset.run);
  }

  const enabled = byId("shortcuts");
  enabled.checked = !localStorage.getItem(SHORTCUTS_OFF);
  enabled.onchange = () => localStorage.setItem(SHORTCUTS_OFF, enabled.checked ? "" : "yes");

  addEventListener("keydown", (event) => {
    const command = bound.get(nameOf(event));
    if (!command || !isReady() || belongsToControl(event)) return;
    if (!enabled.checked && nameOf(event).length === 1) return;
    event.preventDefault();
    if (!event.repeat || MAY_REPEAT.test(command)) commands[command](event.key);
  });

  byId("workbench").addEventListener("click", (event) => {
    if (!isReady() || event.target.closest("dialog")) return;
    // After a mouse click Enter should still submit, and not press that button again.
    if (event.detail && event.target.closest("button")) commands.refocus();
    commands[event.target.closest("[data-command]")?.dataset.command]?.();
  });
}

function nameOf({ key, ctrlKey, metaKey, altKey }) {
  const name = key.length === 1 ? key.toLowerCase() : key;
  // Many layouts need AltGr or Option for brackets.
  if (altKey) return "[]".includes(key) ? key : "";
  return ctrlKey || metaKey ? `Ctrl+${name}` : name;
}

function belongsToControl({ target, key }) {
  if (target.closest("dialog, textarea, input[type=text]")) return true;
  if (target.matches("button, a")) return key === "Enter" || key === " ";
  const moves = /^(Arrow|Home|End)/.test(key);
  if (target.matches("select")) return moves || key === " " || key === "Enter";
  return moves && (target.matches("input") || (target.matches("[tabindex='0']") && /Up|Down/.test(key)));
}
