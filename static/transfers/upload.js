// Shows how much of a large file has been sent, and refuses one that the server would.

const megabytes = (bytes) => Math.round(bytes / 2 ** 20).toLocaleString("en");

function show(text, share) {
  const sending = document.getElementById("sending");
  sending.hidden = false;
  sending.querySelector("progress").value = share;
  sending.querySelector("span").textContent = text;
}

document.addEventListener("change", ({ target }) => {
  if (!target.dataset.maxBytes) return;
  const limit = Number(target.dataset.maxBytes);
  const tooLarge = target.files[0]?.size > limit;
  target.setCustomValidity(tooLarge ? `The limit is ${limit / 2 ** 30} GB.` : "");
  target.reportValidity();
});

document.addEventListener("htmx:xhr:progress", ({ detail: { loaded, total } }) => {
  // The event also fires for the short answer.
  if (total > 2 ** 20) show(`Sent ${megabytes(loaded)} of ${megabytes(total)} MB`, loaded / total);
});

document.addEventListener("htmx:sendError", () => show("The connection was lost. Try again.", 0));
document.addEventListener("htmx:responseError", ({ detail: { xhr } }) =>
  show(`The server refused the upload (${xhr.status}). Reload the page and try again.`, 0),
);
