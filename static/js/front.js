// The front page's episode plays by itself, with its dialogue in step.

function play(showcase) {
  const video = showcase?.querySelector("video");
  if (!video) return;
  const lines = [...showcase.querySelectorAll("[data-start]")];
  video.addEventListener("timeupdate", () => {
    lines.forEach((line, n) => (line.hidden = n > 0 && Number(line.dataset.start) > video.currentTime));
  });
  // A video that htmx has swapped in loses its `muted`, and a browser plays no other unasked.
  video.muted = true;
  if (!matchMedia("(prefers-reduced-motion: reduce)").matches) video.play().catch(() => {});
}

document.addEventListener("htmx:afterSettle", () => play(document.getElementById("showcase")));
play(document.getElementById("showcase"));
