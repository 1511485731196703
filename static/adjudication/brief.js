// What the task is, and one right way to do it.

import { byId, make } from "./dom.js";

const STAGES = { "second-look": "Second look", "tie-break": "Tie-break", appeal: "Appeal" };

export function showBrief({ task, earlier, admin_notes: notes, oracle_video_url: oracle }, assignment) {
  document.title = `${task.name} · Review · Egoboard`;
  byId("task-name").textContent = task.name;
  byId("task-category").textContent = task.category;
  byId("stage").textContent = STAGES[assignment.stage] ?? "";
  byId("stage").hidden = !(assignment.stage in STAGES);
  byId("watch-oracle").hidden = !oracle && !task.oracle_steps.length;

  const fact = (name, ...content) => content[0] && [make("dt", {}, name), make("dd", {}, ...content)];
  const steps = () => make("ol", {}, task.oracle_steps.map((step) => make("li", {}, step)));
  const facts = [
    ...notes.map((note) => fact("An admin says", note)),
    earlier && fact("Machine", ...machineReading(earlier)),
    fact("Task", task.summary !== task.premise && task.summary),
    fact("Success", task.success),
    fact("Premise", task.premise),
    fact("Oracle", task.oracle_steps.length > 0 && steps()),
  ];
  byId("brief").replaceChildren(...facts.flat().filter(Boolean));
  byId("brief").parentElement.scrollTop = 0;
}

function machineReading({ goals_met: met, goals }) {
  const row = ({ ok, text }) => make("li", {}, make(`strong.${ok ? "good" : "bad"}`, {}, ok ? "Met " : "Not met "), text);
  return [
    `The world’s goals were ${met ? "met" : "not met"}. You have the last word.`,
    make("ul", {}, goals.toSorted((a, b) => a.ok - b.ok).map(row)),
  ];
}
