// Small behaviours that any page may ask for with a data attribute.

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !window.confirm(question)) event.preventDefault();
});

document.addEventListener("change", (event) => {
  if (event.target.form && "autosubmit" in event.target.form.dataset) {
    event.target.form.requestSubmit();
  }
});

document.addEventListener("click", async (event) => {
  const button = event.target.closest("[data-copy]");
  if (!button) return;
  const source = document.getElementById(button.dataset.copy);
  // Over plain HTTP a page has no clipboard, so the text is selected for the user to copy.
  if (!navigator.clipboard) return getSelection().selectAllChildren(source);
  await navigator.clipboard.writeText(source.textContent);
  button.textContent = "Copied";
});

document.addEventListener("change", ({ target }) => {
  if (!target.dataset.tickAll) return;
  for (const box of document.getElementsByName(target.dataset.tickAll)) box.checked = target.checked;
});

// The server can't tell a stranger's second click from their first, and would say that the
// name which they have just signed up with is taken.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest(".auth form button")) event.preventDefault();
});

// A browser can't point at a bad value inside a closed panel, and then says nothing at all.
function reveal(element) {
  for (let panel = element; (panel = panel.parentElement?.closest("details")); ) panel.open = true;
}
document.addEventListener("invalid", ({ target }) => reveal(target), true);
document.querySelectorAll(".errorlist").forEach(reveal);
document.querySelector("[aria-invalid=true]")?.focus();

// A page that keeps itself current outdates the message that it opened with.
const MESSAGES_LAST_MS = 5000;
document.addEventListener("htmx:beforeOnLoad", (event) => {
  const { xhr, requestConfig } = event.detail;
  if (!requestConfig.headers["Page-Version"]) return;
  if (xhr.status === 200) {
    const messages = document.querySelectorAll("main > .notice.success");
    const unread = MESSAGES_LAST_MS - performance.now();
    setTimeout(() => messages.forEach((message) => message.remove()), unread);
  }
  // What the page shows was withdrawn or deleted.
  if (xhr.status === 404) {
    event.preventDefault();
    location.reload();
  }
});

// What a ticked box makes needless is not sent either: it may be a key.
for (const fields of document.querySelectorAll("[data-disabled-by]")) {
  const box = document.getElementById(fields.dataset.disabledBy);
  const follow = () => (fields.disabled = box.checked);
  box.addEventListener("change", follow);
  follow();
}
