// Building elements. Text only ever goes in as text.

export const byId = (id) => document.getElementById(id);

/** `make("li.step", {title: "…"}, "words", child)`. Children that are not there are left out. */
export function make(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const { dataset = {}, ...rest } = properties;
  const element = Object.assign(document.createElement(tag), rest);
  element.classList.add(...classes);
  Object.assign(element.dataset, dataset);
  element.append(...children.flat().filter(Boolean));
  return element;
}

export function clock(seconds) {
  return `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
}
