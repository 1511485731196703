// A game's page. The server renders each position, and this adds the pointer and the keyboard.

const one = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const hasKeyboard = matchMedia("(hover: hover)").matches;

let frame = -1;
let lastThing = "";
let wasInList = false;

// As the Assistant

function showFrame(index) {
  const frames = all("[data-frame]");
  if (!frames.length) return;
  frame = Math.max(0, Math.min(index, frames.length - 1));
  frames.forEach((image, n) => image.classList.toggle("chosen", n === frame));
  one("[data-viewer]").src = frames[frame].src;
  one("[data-frame-number]").textContent = frame + 1;
}

function stepFrame(by) {
  showFrame(frame + by);
  const [log, chosen] = [one("[data-log]"), one("[data-frame].chosen")];
  if (chosen) log.scrollTop = chosen.offsetTop - log.clientHeight / 2;
}

// As the wearer

function choose(number) {
  const list = one("[data-things]");
  list.value = number;
  lastThing = list.selectedOptions[0]?.text ?? lastThing;
  for (const group of all("[data-moves]")) group.hidden = group.dataset.moves !== number;
  for (const outline of all("[data-thing]")) outline.classList.toggle("chosen", outline.dataset.thing === number);
}

function openMenu({ clientX, clientY }) {
  const [menu, title] = [one("[data-menu]"), document.createElement("strong")];
  title.textContent = lastThing;
  menu.replaceChildren(title, ...movesOnOffer().map((button) => button.cloneNode(true)));
  menu.hidden = false;
  const within = menu.parentElement.getBoundingClientRect();
  const fit = (at, room) => `${Math.max(0, Math.min(at + 6, room))}px`;
  menu.style.left = fit(clientX - within.left, within.width - menu.offsetWidth);
  menu.style.top = fit(clientY - within.top, within.height - menu.offsetHeight);
  menu.querySelector("button")?.focus({ preventScroll: true });
}

const movesOnOffer = () => all("[data-moves]:not([hidden]) button");

function labelSayButton() {
  const button = one("[data-empty-label]");
  if (button) button.textContent = one("[name=words]").value.trim() ? "Say" : button.dataset.emptyLabel;
}

function onWearersKey(event) {
  const [list, words] = [one("[data-things]"), one("[name=words]")];
  if (event.key === "Escape") {
    one("[data-menu]").hidden = true;
    words.focus();
  } else if (event.target === words) {
    if (event.key !== "ArrowDown") return;
    choose(list.value || list.options[0].value);
    list.focus();
  } else if (/^[1-9]$/.test(event.key)) {
    movesOnOffer()[event.key - 1]?.click();
  } else if (event.target === list && event.key === "Enter") {
    movesOnOffer()[0]?.focus();
  } else {
    return;
  }
  event.preventDefault();
}

// Both

function arrive() {
  one("[data-news]").textContent = one("[data-latest]")?.innerText ?? "";
  const [log, list] = [one("[data-log]"), one("[data-things]")];
  if (!log) return;
  log.scrollTop = log.scrollHeight;
  showFrame(Infinity);
  labelSayButton();
  if (list) choose([...list.options].find((option) => option.text === lastThing)?.value ?? "");
  if (hasKeyboard) (list && wasInList ? list : one("[name=words]")).focus({ preventScroll: true });
}

document.addEventListener("click", (event) => {
  const { target } = event;
  if (one("[data-menu]") && !target.closest("[data-menu]")) one("[data-menu]").hidden = true;
  if (target.matches("[data-frame]")) showFrame(all("[data-frame]").indexOf(target));
  if (target.dataset.frameStep) stepFrame(Number(target.dataset.frameStep));
  if (target.dataset.thing && target.closest("fieldset:enabled")) {
    choose(target.dataset.thing);
    openMenu(event);
  }
});

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (one(".wearing:enabled") && event.target.closest(".wearing")) onWearersKey(event);
  const by = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (by && one("[data-viewer]") && event.target.closest("fieldset, .viewer")) {
    stepFrame(by);
    event.preventDefault();
  }
});

document.addEventListener("input", labelSayButton);

// Choosing by typing a name fires no "input".
document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-things]")) choose(target.value);
});

document.addEventListener("htmx:configRequest", ({ detail }) => {
  if (detail.verb === "post") wasInList = document.activeElement.closest(".acting") !== null;
});

document.addEventListener("htmx:afterRequest", ({ detail }) => {
  const trouble = one("[data-trouble]");
  trouble.hidden = !detail.failed && detail.xhr.status !== 0;
  trouble.textContent = "The server did not take that. Your game is kept: try again, or reload the page.";
});

document.addEventListener("htmx:afterSettle", arrive);
arrive();
