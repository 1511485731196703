// The workbench: its parts joined up, and what each command does.

import { showBrief } from "./brief.js";
import { Criteria } from "./criteria.js";
import { askFirstError, askWhatIsBroken, showFrames, showOracle } from "./dialogs.js";
import { byId } from "./dom.js";
import { listen } from "./keys.js";
import { Outbox } from "./outbox.js";
import { Player } from "./player.js";
import { FIRST_ERROR } from "./sheet.js";
import { ReviewSession } from "./review-session.js";
import { say, showRefusals, showSaveState } from "./status.js";
import { Things } from "./things.js";
import { Transcript } from "./transcript.js";

const page = byId("workbench").dataset;
const outbox = new Outbox(page.user);
const session = new ReviewSession(outbox, page.board);
const player = new Player();
const transcript = new Transcript(player, openFrames);
const things = new Things(player, transcript);
const criteria = new Criteria(player);
let episode = null;

function render() {
  const { sheet } = session;
  showSaveState(outbox, criteria.isTyping);
  showRefusals(outbox, sheet, (id) => session.open(id));
  if (!sheet) return;
  criteria.render();
  const { kind, step } = sheet.entry(FIRST_ERROR);
  const tag = `${kind.replace("-", " ")}${step === null ? "" : `, step ${step}`}`;
  byId("first-error-words").textContent = kind ? `First error: ${tag}` : "First error";
  byId("submit-words").textContent = sheet.isFinished ? "Submitted. Next" : "Submit";
  byId("submit").classList.toggle("primary", sheet.firstGap < 0);
  for (const button of document.querySelectorAll("[data-edits]")) button.disabled = sheet.isFinished;
}

function showEpisode({ detail: { work, video } }) {
  const { assignment } = session.sheet;
  episode = work.case;
  Object.assign(page, { state: "ready", assignment: assignment.id, stage: assignment.stage });
  history.replaceState(null, "", assignment.url + location.search);
  showBrief(episode, assignment);
  byId("see-frames").hidden = !episode.frame_urls.length;
  byId("causal-review").hidden = !episode.requires_causal_review;
  transcript.show(episode.steps);
  things.show(episode);
  player.show(episode, video);
  criteria.show(session.sheet, episode.earlier);
  render();
}

function showFilming({ detail: { work, video } }) {
  if (work.case.filming) return player.showFilming(work.case.filming);
  episode = work.case;
  transcript.show(episode.steps);
  player.show(episode, video);
}

function showEmpty() {
  player.stop();
  Object.assign(page, { state: "empty", assignment: "", stage: "" });
  history.replaceState(null, "", page.next + location.search);
  byId("back-to-queue").focus();
  render();
}

function submit() {
  const { sheet } = session;
  criteria.saveNote();
  if (sheet.conflicts.length) {
    byId("refusals").querySelector("button").focus();
    return say("Settle the notice first.");
  }
  if (!sheet.isFinished) {
    if (sheet.firstGap >= 0) {
      criteria.select(sheet.firstGap);
      return say(`Criterion ${sheet.firstGap + 1} has no answer yet.`);
    }
    // An earlier submit that was refused is settled by this one.
    outbox.refused.filter((change) => change.assignment === sheet.id).forEach((change) => outbox.forget(change));
    sheet.submit();
  }
  session.advance();
}

function giveBack(route, body, words) {
  criteria.saveNote();
  if (!session.sheet.isFinished) {
    session.sheet.finish(route, body);
    say(`The last episode is ${words}`);
  }
  session.advance();
}

function openFrames(step) {
  player.pause();
  if (step) showFrames(step, episode.frame_urls);
  else say("No frames were recorded for this episode.");
}

/** The turn that first saw the present step, or else the last. */
function nearestTurn() {
  const turns = episode.steps.filter((step) => step.frames.length);
  return turns.find((turn) => turn.step >= player.step.step) ?? turns.at(-1);
}

function answer(...given) {
  const problem = criteria.answer(...given);
  if (problem) say(problem);
  else if (session.sheet.firstGap < 0) say("All answered. Enter submits.");
}

const commands = {
  yes: () => answer("yes"),
  no: () => answer("no"),
  half: () => answer("partial", 0.5),
  tenths: (digit) => answer("partial", digit / 10),
  "cant-tell": () => answer("cant-tell"),
  "criterion-up": () => criteria.move(-1),
  "criterion-down": () => criteria.move(1),
  undo: () => say(criteria.undo() ? "Undone." : "There is nothing to undo."),
  cite: () => criteria.cite(player.step?.step ?? null),
  note: () => criteria.editNote(),
  "first-error": () => {
    player.pause();
    askFirstError(player.step, (tag) => session.sheet.change(FIRST_ERROR, tag));
  },
  submit,
  skip: () => giveBack("skip", {}, "skipped. It returns when you have nothing else."),
  flag: () => askWhatIsBroken((reason) => giveBack("flag", { reason }, "flagged for an admin.")),
  play: () => player.toggle(),
  start: () => player.toStart(),
  end: () => player.toEnd(),
  "step-back": () => player.moveSteps(-1),
  "step-on": () => player.moveSteps(1),
  "frame-back": () => player.moveFrames(-1),
  "frame-on": () => player.moveFrames(1),
  slower: () => player.changeSpeed(-1),
  faster: () => player.changeSpeed(1),
  "next-object": () => things.chooseNext(1),
  "previous-object": () => things.chooseNext(-1),
  "touch-back": () => things.jump(-1),
  "touch-on": () => things.jump(1),
  frames: () => openFrames(nearestTurn()),
  oracle: () => {
    if (byId("watch-oracle").hidden) say("The oracle’s steps are in the TaskPack, which is missing.");
    else showOracle(episode.task.oracle_steps, episode.oracle_video_url);
  },
  help: () => byId("help").showModal(),
  refocus: () => criteria.focus(),
};

listen(commands, () => page.state === "ready");
outbox.addEventListener("change", render);
session.addEventListener("change", render);
session.addEventListener("episode", showEpisode);
session.addEventListener("filming", showFilming);
session.addEventListener("empty", showEmpty);
session.addEventListener("loading", () => (page.state = "loading"));
criteria.addEventListener("select", ({ detail: criterion }) => things.sortFor(criterion));
criteria.addEventListener("typing", render);
addEventListener("beforeunload", (event) => {
  criteria.saveNote();
  if (outbox.pending.length) event.preventDefault();
});

render();
if (page.assignment) session.open(page.assignment);
else session.advance();
