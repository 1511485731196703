// The video, its timeline, and which step it is at.

import { byId, clock, make } from "./dom.js";

const SPEEDS = [0.5, 1, 1.5, 2, 3, 4];
const SPEED_SETTING = "egoboard.speed";

/** An element that has begun to fetch its video, ready for `show`. */
export function preload(footage) {
  if (!footage) return null;
  return make("video", { src: footage.url, preload: "auto", muted: true, playsInline: true, ariaLabel: "The episode" });
}

/** Events: `step`, with the step now in view. */
export class Player extends EventTarget {
  step = null;
  #steps = [];
  #footage = null;
  #video = null;
  #slider = byId("position");
  #speed = byId("speed");

  constructor() {
    super();
    this.#speed.append(...SPEEDS.map((speed) => make("option", { value: speed }, `${speed}×`)));
    this.#speed.value = localStorage.getItem(SPEED_SETTING) ?? 2;
    this.#speed.addEventListener("change", () => this.changeSpeed(0));
    this.#slider.addEventListener("input", () => this.#showFrame(Number(this.#slider.value)));
  }

  show({ steps, video: footage, filming }, video) {
    this.stop();
    [this.#steps, this.#footage, this.#video, this.step] = [steps, footage, video, null];
    const missing = (words) => byId("screen").replaceChildren(make("p", {}, words));
    byId("transport").hidden = !video;
    // The opening is the same in every episode of a task, so play starts at its last step.
    const first = steps.findLast((step) => step.in_opening) ?? steps[0];
    this.#setStep(first);
    if (filming) return this.showFilming(filming);
    if (!video) return missing("This episode has no video. Judge it from the trace.");

    byId("screen").replaceChildren(video);
    this.#slider.max = this.#lastFrame;
    this.#drawMarks();
    video.onclick = () => this.toggle();
    video.onplay = video.onpause = video.ontimeupdate = () => this.#follow();
    video.onerror = () => missing("The video did not load. Reload the page, or flag the episode.");
    // It may have been loaded ahead while the connection was down.
    if (video.error) video.load();
    this.changeSpeed(0);
    this.#showFrame(this.#frameAt(first?.start_s ?? 0));
    if (!matchMedia("(prefers-reduced-motion: reduce)").matches) this.toggle();
  }

  showFilming({ state, done }) {
    const words = {
      queued: "The video is next in line for a worker.",
      filming: `Making the video: ${Math.round(100 * done)}%`,
      failed: "The video could not be made, and will be tried again. Skip the episode for now.",
    }[state];
    const bar = make("progress", { ariaLabel: "Making the video", hidden: state === "failed" });
    if (done) bar.value = done;
    byId("screen").replaceChildren(make("p", {}, words, bar));
  }

  /** Let go of the video, which would otherwise keep its decoder and its connection. */
  stop() {
    const video = this.#video;
    if (!video) return;
    video.onplay = video.onpause = video.ontimeupdate = video.onerror = this.#video = null;
    video.removeAttribute("src");
    video.load();
  }

  toggle() {
    // Playing is refused when a seek or the next episode interrupts it, which is no fault.
    if (this.#video?.paused) this.#video.play().catch(() => {});
    else this.pause();
  }

  pause() {
    this.#video?.pause();
  }

  changeSpeed(by) {
    const index = Math.max(0, Math.min(SPEEDS.length - 1, this.#speed.selectedIndex + by));
    this.#speed.selectedIndex = index;
    localStorage.setItem(SPEED_SETTING, SPEEDS[index]);
    if (this.#video) this.#video.defaultPlaybackRate = this.#video.playbackRate = SPEEDS[index];
  }

  moveFrames(by) {
    this.pause();
    if (this.#video) this.#showFrame(this.#frame + by);
  }

  toStart() {
    this.#showFrame(0);
    this.#setStep(this.#steps[0]);
  }

  toEnd() {
    this.pause();
    this.#setStep(this.#steps.at(-1));
    if (this.#video) this.#showFrame(this.#lastFrame);
  }

  /** To the next or previous step at which something happened, stopping on its result. */
  moveSteps(by) {
    const eventful = this.#steps.filter(({ kind }) => kind !== "silence").map(({ step }) => step);
    this.moveAmong(eventful, by);
  }

  moveAmong(numbers, by, { around = false } = {}) {
    const ordered = by > 0 ? numbers : numbers.toReversed();
    const next = ordered.find((number) => Math.sign(number - this.step?.step) === by);
    this.toResultOf(next ?? (around ? ordered[0] : undefined));
  }

  toStep(number) {
    this.#go(number, (step) => this.#frameAt(step.start_s));
  }

  toResultOf(number) {
    this.pause();
    this.#go(number, (step) => Math.max(this.#frameAt(step.start_s), this.#frameAt(step.end_s) - 1));
  }

  /** A button that shows what a step led to. Nothing, for no step. */
  link(number, label = `step ${number}`) {
    if (number === null) return null;
    return make("button.link", { ariaLabel: `step ${number}`, onclick: () => this.toResultOf(number) }, label);
  }

  #go(number, frameOf) {
    const step = this.#steps.find((each) => each.step === number);
    this.#setStep(step);
    if (this.#video && step && step.start_s !== null) this.#showFrame(frameOf(step));
  }

  get #frame() {
    return Math.min(this.#lastFrame, Math.floor(this.#video.currentTime * this.#footage.fps));
  }

  get #lastFrame() {
    return Math.max(0, this.#frameAt(this.#footage.duration_s) - 1);
  }

  #frameAt(seconds) {
    return Math.round(seconds * this.#footage.fps);
  }

  #showFrame(frame) {
    if (!this.#video) return;
    // The middle of the frame, so that no decoder rounds to its neighbour.
    this.#video.currentTime = (Math.max(0, Math.min(this.#lastFrame, frame)) + 0.5) / this.#footage.fps;
    this.#follow();
  }

  #follow() {
    const frame = this.#frame;
    const time = `${clock(frame / this.#footage.fps)} / ${clock(this.#footage.duration_s)}`;
    this.#slider.value = frame;
    byId("time").textContent = this.#slider.ariaValueText = time;
    byId("play").textContent = this.#video.paused ? "Play" : "Pause";
    byId("caption").ariaLive = this.#video.paused ? "polite" : "off";
    const first = (step) => Math.min(this.#lastFrame, this.#frameAt(step.start_s));
    // Steps that take no time share a frame, so the one that was chosen stays while it fits.
    const fits = (step) => frame === first(step) || (frame > first(step) && frame < this.#frameAt(step.end_s));
    if (this.step && (this.step.start_s === null ? this.#video.paused : fits(this.step))) return;
    this.#setStep(this.#steps.findLast((step) => step.start_s !== null && first(step) <= frame));
  }

  #setStep(step) {
    if (!step || step === this.step) return;
    this.step = step;
    this.dispatchEvent(new CustomEvent("step", { detail: step }));
  }

  #drawMarks() {
    const share = (seconds) => `${(100 * seconds) / this.#footage.duration_s}%`;
    const placed = this.#steps.filter((step) => step.start_s !== null && step.kind !== "silence");
    const marks = placed.map((step) => {
      const mark = make(`span.${step.failure ? "failed" : step.kind}`, {
        title: `${step.step}: ${step.text}`,
        onclick: () => this.toStep(step.step),
      });
      mark.style.left = share(step.start_s);
      mark.style.width = share(step.end_s - step.start_s);
      return mark;
    });
    byId("marks").replaceChildren(...marks);
  }
}
