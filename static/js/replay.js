// Each transcript follows its video, and a click on a step seeks it.

function link(video, list) {
  const steps = [...list.querySelectorAll("[data-start]")];
  // A hair past the start, so that rounding never lands on the step before.
  const seek = (step) => (video.currentTime = Number(step.dataset.start) + 0.01);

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

  function followHash() {
    const linked = steps.find((step) => `#${step.id}` === location.hash);
    if (linked) seek(linked);
  }
  addEventListener("hashchange", followHash);
  followHash();
}

const videos = document.querySelectorAll(".stage video");
for (const video of videos) link(video, video.closest(".stage").querySelector(".steps"));

document.querySelector("[data-play-all]")?.addEventListener("click", () => {
  for (const video of videos) {
    video.currentTime = 0;
    video.play();
  }
});
