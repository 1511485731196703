// Any page sends the review work that this browser still holds, and says how that stands.

import { byId, make } from "./dom.js";
import { Outbox } from "./outbox.js";

const box = byId("unsent");
const outbox = new Outbox(box.dataset.user);
const wasLeft = outbox.pending.length > 0;
const receipts = [];

function render() {
  const notice = (style, ...content) => make(`p.notice.${style}`, {}, ...content);
  const count = outbox.pending.length;
  const unfinished = new Map(outbox.refused.map((change) => [change.assignment, change]));
  const notices = [
    count > 0 && (wasLeft || outbox.trouble) && notice("warning", waiting(count)),
    wasLeft && !count && !unfinished.size && notice("success", ["The review work kept in this browser has been sent.", ...receipts].join("\n")),
    ...[...unfinished.values()].map(({ assignment, task, refusal }) => {
      const link = make("a", { href: `${box.dataset.queue}assignments/${assignment}/` }, "Open it");
      return notice("warning", `Your review of ${task} is not finished. ${refusal} `, link);
    }),
  ];
  box.replaceChildren(...notices.filter(Boolean));
}

function waiting(count) {
  const what = count === 1 ? "1 change to your reviews is" : `${count} changes to your reviews are`;
  return `${what} kept in this browser, and not sent yet. ${outbox.trouble || "Sending"}.`;
}

outbox.addEventListener("change", render);
outbox.addEventListener("confirmed", ({ detail: { change, reply } }) => {
  if (wasLeft && change.route === "submit") receipts.push(`${change.task}: ${reply.message}`);
});
render();
await outbox.drain();
// The queue's figures were counted before that work arrived.
if (wasLeft && byId("queue")) htmx.ajax("GET", location.href, { target: "#queue", select: "#queue", swap: "outerHTML" });
