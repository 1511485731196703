// The transcript follows the video, and a step's time seeks it.

const video = document.querySelector(".stage video");
const list = document.querySelector(".stage .steps");
const steps = [...list.querySelectorAll("[data-start]")];

function seek(step) {
  // A hair past the start, so that rounding never lands on the step before.
  video.currentTime = Number(step.dataset.start) + 0.01;
}

list.addEventListener("click", (event) => {
  const step = event.target.closest("[data-start]");
  if (step && !event.target.closest("details")) seek(step);
});

video.addEventListener("timeupdate", () => {
  const current = steps.findLast((step) => Number(step.dataset.start) <= video.currentTime);
  if (!current || current.ariaCurrent) return;
  list.querySelector("[aria-current]")?.removeAttribute("aria-current");
  current.ariaCurrent = "step";
  if (!list.matches(":hover")) list.scrollTop = current.offsetTop - list.clientHeight / 3;
});

const linked = steps.find((step) => `#${step.id}` === location.hash);
if (linked) seek(linked);
