// The model's frames at full size, the oracle's video, the first error and the flag.

import { byId, make } from "./dom.js";

/** The frames of one request, starting at the newest. The arrow keys go through them. */
export function showFrames(step, urls) {
  const dialog = byId("frames");
  const buttons = step.frames.map((number, index) =>
    make(
      "button",
      { ariaLabel: `Frame ${index + 1}`, onclick: () => choose(index) },
      make("img", { src: urls[number], alt: "", loading: "lazy" }),
    ),
  );
  let chosen;
  function choose(index) {
    chosen = Math.max(0, Math.min(buttons.length - 1, index));
    const words = `Frame ${chosen + 1} of ${buttons.length} sent at step ${step.step}`;
    byId("frames-title").textContent = words;
    byId("frame").replaceChildren(make("img", { src: urls[step.frames[chosen]], alt: words }));
    buttons.forEach((button, each) => (button.ariaPressed = each === chosen));
    buttons[chosen].focus();
  }
  byId("frame-strip").replaceChildren(...buttons);
  dialog.onkeydown = ({ key }) => {
    if (key === "ArrowLeft" || key === "ArrowRight") choose(chosen + (key === "ArrowLeft" ? -1 : 1));
  };
  dialog.showModal();
  choose(buttons.length - 1);
}

export function showOracle(steps, url) {
  byId("oracle-steps").replaceChildren(...steps.map((step) => make("li", {}, step)));
  const video = url && make("video", { src: url, controls: true, muted: true, autoplay: true, ariaLabel: "The oracle" });
  if (video) video.defaultPlaybackRate = video.playbackRate = Number(byId("speed").value);
  byId("oracle-screen").replaceChildren(video ?? "");
  byId("oracle").onclose = () => video?.remove();
  byId("oracle").showModal();
}

/** A digit picks a kind. */
export function askFirstError(step, onChoice) {
  const dialog = byId("first-error");
  byId("first-error-step").textContent = step ? `At step ${step.step}: ${step.text}` : "";
  dialog.onkeydown = (event) => {
    const button = [...dialog.querySelectorAll("[data-digit]")].find((each) => each.dataset.digit === event.key);
    button?.click();
  };
  dialog.onclick = ({ target }) => {
    const button = target.closest("[data-digit]");
    if (!button) return;
    dialog.close();
    onChoice({ kind: button.value, step: button.value && step ? step.step : null });
  };
  dialog.showModal();
}

export function askWhatIsBroken(onReason) {
  const form = byId("flag-form");
  form.onsubmit = (event) => {
    event.preventDefault();
    const reason = form.elements.reason.value.trim();
    if (!reason) return;
    form.reset();
    byId("flag").close();
    onReason(reason);
  };
  byId("flag").showModal();
}
