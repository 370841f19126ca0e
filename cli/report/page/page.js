// Draws the report that cli/report/html.cpp embeds in the page. The only state is `chosen`: the
// finding that is open, and the step of its timeline that is shown.
//
// The report holds names from the user's files. They are inserted only as text nodes, so markup in
// them has no effect. They are looked up only in arrays and Maps, so a name such as __proto__ has
// no special meaning.
"use strict";

const LANES = ["Cluster", "Informers", "Event handlers", "Scheduling cycle", "Binding cycle",
  "Preemption", "Timers"];

// The width of a step on the timeline, in grid columns.
const SPAN = { small: 1, plain: 5, withEffects: 7, failing: 9 };

const GOOD = { sign: "✓", tone: "good" };
const BAD = { sign: "✗", tone: "bad" };
const STYLES = new Map([
  ["holds", GOOD], ["violated", BAD], ["inconclusive", { sign: "?", tone: "warn" }],
  ["Success", GOOD], ["Skip", { sign: "–", tone: "quiet" }],
]);

const report = JSON.parse(byId("report").textContent);
const chosen = { finding: -1, step: 0 };
let hashTimer = 0;
let isFollowingHash = false;

// Helpers that build elements

function byId(id) {
  return document.getElementById(id);
}

// Creates an element. A child that is a string becomes a text node, and a falsy child is left out.
function make(name, className, ...children) {
  const element = document.createElement(name);
  if (className) element.className = className;
  element.append(...children.filter(Boolean));
  return element;
}

function fill(id, ...children) {
  byId(id).replaceChildren(...children.filter(Boolean));
}

function button(className, onClick, ...children) {
  const element = make("button", className, ...children);
  element.type = "button";
  element.addEventListener("click", onClick);
  return element;
}

function list(className, items) {
  return make("ul", className, ...items.map((item) => make("li", "", item)));
}

function heading(scope, content) {
  const cell = make("th", "", content);
  cell.scope = scope;
  return cell;
}

function headings(contents) {
  return make("thead", "", make("tr", "", ...contents.map((one) => heading("col", one))));
}

function tag(tone, text) {
  return make("span", "", " ", make("span", `tag ${tone}`, text));
}

// Shows a name, and highlights it if it is the one that the finding is about.
function named(name, subject) {
  return make(name === subject ? "mark" : "span", "", name);
}

function counted(count, noun) {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

function styleOf(word) {
  return STYLES.get(word) ?? BAD;
}

function byName(items, name) {
  return items?.find((item) => item.name === name);
}

function markCurrent(elements, index, value) {
  elements.forEach((element, i) => {
    if (i === index) element.setAttribute("aria-current", value);
    else element.removeAttribute("aria-current");
  });
}

// The run and the list of findings

function drawRun() {
  // `hunt` holds if it finds every bug, which would be a strange thing to show above them.
  const isHunt = report.command === "hunt" && report.verdict === "holds";
  const { sign, tone } = isHunt ? { sign: "•", tone: "quiet" } : styleOf(report.verdict);
  const verdict = isHunt ? `${counted(report.findings.length, "bug")} found` : report.verdict;
  document.title = `schedcheck ${report.command}: ${verdict}`;
  fill("title", `schedcheck ${report.command} ${report.inputs}`.trim());
  fill("verdict", `${sign} ${verdict}`);
  byId("verdict").className = tone;
  fill("version", `version ${report.version}`);
  fill("summary", report.summary.trimEnd());
  byId("run").classList.toggle("alone", report.findings.length === 0);
}

function drawList() {
  const notes = report.findings.filter((finding) => finding.note).length;
  const findings = counted(report.findings.length - notes, "finding");
  fill("count", notes ? `${findings}, ${counted(notes, "note")}` : findings);
  fill("findings", ...report.findings.map(listEntry));
}

// Most headlines start with the same property, so the rest, which tells them apart, gets its own
// line.
function listEntry(finding, index) {
  const split = finding.headline.indexOf(": ") + 1;
  const words = make("span", "",
    split > 0 && make("span", "property quiet", finding.headline.slice(0, split)),
    finding.headline.slice(split), finding.note && tag("warn", "note"));
  const open = () => {
    show(index);
    byId("headline").focus();
  };
  return make("li", "", button("", open, make("span", "number quiet", `${index + 1}`), words));
}

// With several releases, a table has a row for each finding and a column for each release.
function drawReleases() {
  const compared = report.findings.filter((finding) => finding.releases);
  byId("releases").hidden = compared.length === 0;
  if (compared.length === 0) return;
  const rows = compared.map((finding) => {
    const open = () => {
      show(report.findings.indexOf(finding));
      byId("headline").focus();
    };
    return make("tr", "", heading("row", button("", open, finding.headline)),
      ...finding.releases.map(releaseCell));
  });
  fill("comparison", make("table", "",
    headings(["Finding", ...compared[0].releases.map((one) => one.release)]),
    make("tbody", "", ...rows)));
}

function releaseCell({ outcome, defects }) {
  if (outcome === "pass") return make("td", "good", "✓ absent");
  if (outcome !== "fail") return make("td", "warn", `? ${outcome}`);
  return make("td", "bad", `✗ ${defects.join(", ") || "present"}`);
}

// A finding

function timelineOf(finding) {
  return finding.timeline?.frames.length ? finding.timeline : null;
}

function drawFinding(finding) {
  const timeline = timelineOf(finding);
  fill("headline", finding.headline,
    finding.release && make("span", "quiet", `, release ${finding.release}`));
  fill("outcome", finding.summary);
  fill("note", finding.note && make("b", "", "A note, not a failure: "), finding.note);
  fill("annotations", ...finding.annotations.map((line) => make("li", "", line)));
  fill("trace",
    ...finding.trace.map((one) => make("li", "", one.step, list("quiet", one.effects))));
  byId("steps").hidden = finding.trace.length === 0;
  byId("steps").open = !timeline;
  byId("scenario").hidden = !finding.scenario;
  fill("json", finding.scenario && JSON.stringify(finding.scenario, null, 2));
  byId("player").hidden = !timeline;
  if (timeline) drawTimeline(timeline);
}

// The timeline

function spanOf(timeline, index) {
  const frame = timeline.frames[index];
  if (index === timeline.failingStep) return SPAN.failing;
  if (frame.effects.length > 0) return SPAN.withEffects;
  return frame.lane === "Cluster" ? SPAN.plain : SPAN.small;
}

// Assigns each step its row and columns. The left edges are in the order of the steps, but steps in
// different lanes may overlap, so that a whole trace fits on about one screen.
function layOutSteps(timeline, lanes) {
  const free = lanes.map(() => 0);
  let column = 1;
  return timeline.frames.map((frame, index) => {
    const lane = lanes.indexOf(frame.lane);
    const span = spanOf(timeline, index);
    column = Math.max(column + 1, free[lane]);
    free[lane] = column + span;
    return { row: lane + 1, column, span };
  });
}

function positioned(element, row, column) {
  element.style.gridRow = row;
  element.style.gridColumn = column;
  return element;
}

function frameButton(timeline, index, { row, column, span }) {
  const frame = timeline.frames[index];
  const isFailing = index === timeline.failingStep;
  const choose = () => showStep(index);
  const number = make("b", "", `${isFailing ? "✗ " : ""}${frame.number} `);
  const element = span === SPAN.small
    ? button("frame small", choose, frame.number)
    : button("frame card", choose, make("span", "words", number, frame.step),
      make("span", "words quiet", frame.effects.join("; ")));
  const label = `Step ${frame.number}${isFailing ? ", failing" : ""}, ${frame.lane}: ${frame.step}`;
  element.classList.toggle("failing", isFailing);
  element.setAttribute("aria-label", label);
  element.title = [frame.step, ...frame.effects].join("\n");
  return positioned(element, row, `${column} / span ${span}`);
}

// The lane's heading is hidden from screen readers, since each step's label names its lane.
function laneRow(lane, index) {
  const element = make("div", "lane", make("span", "", lane));
  element.setAttribute("aria-hidden", "true");
  return positioned(element, index + 1, "");
}

function loopText({ loop, frames }) {
  if (!Number.isInteger(loop)) return "";
  if (loop >= frames.length) return "↻ After the last step, nothing changes for ever.";
  if (loop === frames.length - 1) return `↻ Step ${frames[loop].number} repeats for ever.`;
  return `↻ Steps ${frames[loop].number} to ${frames.at(-1).number} repeat for ever.`;
}

function drawTimeline(timeline) {
  const occurring = new Set(timeline.frames.map((frame) => frame.lane));
  const lanes = [...new Set([...LANES, ...occurring])].filter((lane) => occurring.has(lane));
  const places = layOutSteps(timeline, lanes);
  const allRows = `1 / span ${lanes.length}`;
  const loop = places[timeline.loop];
  const cursor = positioned(make("div"), allRows, "");
  cursor.id = "cursor";
  const end = Math.max(...places.map((place) => place.column + place.span));
  byId("timeline").style.setProperty("--columns", end - 2);
  fill("timeline", ...lanes.map(laneRow),
    loop && positioned(make("div", "repeats"), allRows, `${loop.column} / -1`), cursor,
    ...places.map((place, index) => frameButton(timeline, index, place)));
  byId("timeline").scrollLeft = 0;
  fill("loop", loopText(timeline));
  const failing = timeline.frames[timeline.failingStep];
  fill("failure", make("b", "bad", `✗ Step ${failing?.number}: `), timeline.failure);
  for (const id of ["failure", "failing"]) byId(id).hidden = timeline.failingStep === undefined;
}

// Scrolls the timeline sideways until the step is visible. scrollIntoView would also scroll the
// page, away from the tables that the user is reading.
function revealFrame(element) {
  const timeline = byId("timeline");
  const box = element.getBoundingClientRect();
  const left = timeline.querySelector(".lane span").getBoundingClientRect().right;
  const right = timeline.getBoundingClientRect().right;
  const margin = Math.min(100, Math.max(4, (right - left - box.width) / 2));
  const shift = Math.max(0, box.right + margin - right);
  timeline.scrollLeft += Math.min(shift, box.left - margin - left);
}

// Marks the current step. Only that step can be reached with Tab, so that the timeline is a single
// tab stop however many steps it has.
function moveCursor(index) {
  const frames = [...byId("timeline").querySelectorAll(".frame")];
  markCurrent(frames, index, "step");
  frames.forEach((frame, i) => { frame.tabIndex = i === index ? 0 : -1; });
  byId("cursor").style.gridColumn = frames[index].style.gridColumnStart;
  if (byId("timeline").contains(document.activeElement)) {
    frames[index].focus({ preventScroll: true });
  }
  revealFrame(frames[index]);
}

// The chosen step

function drawStep(timeline, index) {
  const frame = timeline.frames[index];
  const before = timeline.frames[index - 1];
  const isFailing = index === timeline.failingStep;
  const place = `Step ${frame.number}, ${frame.lane}: `;
  fill("step",
    make("h3", "", make("span", "quiet", place), frame.step,
      isFailing && tag("bad", "✗ failing step"), index >= timeline.loop && tag("warn", "repeats"),
      index === timeline.loop && tag("warn", "the loop starts"),
      index >= timeline.loop && index === timeline.frames.length - 1 &&
        tag("warn",
          `the loop ends, and goes back to step ${timeline.frames[timeline.loop].number}`)),
    list("", frame.effects),
    frame.hints.length > 0 && hintTable(frame.hints, timeline, isFailing));
  fill("queues", make("table", "", make("tbody", "",
    ...frame.queues.map((queue) =>
      queueRow(queue, byName(before?.queues, queue.name), timeline)))));
  fillOr("nodes", "No node exists.", frame.nodes.map((node) => nodeCard(node, timeline)));
  fillOr("verdicts", "No pod is pending.", frame.verdicts.map((verdict) =>
    verdictTable(verdict, before?.verdicts.find((one) => one.pod === verdict.pod), timeline)));
  for (const id of ["first", "previous"]) byId(id).setAttribute("aria-disabled", index === 0);
  for (const id of ["next", "last"]) {
    byId(id).setAttribute("aria-disabled", index === timeline.frames.length - 1);
  }
  moveCursor(index);
}

function fillOr(id, otherwise, children) {
  fill(id, ...children, children.length === 0 && make("p", "quiet", otherwise));
}

// In this function and the next few, `about` has the finding's pod, node and plugin, and `before`
// is the same item in the previous frame, from which changes are marked.
function hintTable(hints, about, isFailing) {
  const rows = hints.map((hint) => {
    const failed = isFailing && hint.pod === about.pod && hint.plugin === about.plugin &&
      hint.answer !== "Queue";
    const cells = [hint.event, named(hint.pod, about.pod), named(hint.plugin, about.plugin),
      failed ? make("b", "bad", `✗ ${hint.answer}`) : hint.answer];
    return make("tr", failed ? "failed" : "", ...cells.map((cell) => make("td", "", cell)));
  });
  return make("table", "", headings(["Event", "Pod", "Plugin", "Hint"]),
    make("tbody", "", ...rows));
}

function queueRow(queue, before, about) {
  const pods = queue.pods.map((pod) => make("div", "", named(pod.name, about.pod),
    before && !byName(before.pods, pod.name) && tag("changed", "entered"),
    pod.rejectors.length > 0 &&
      make("span", "detail quiet", `rejected by ${pod.rejectors.join(", ")}`)));
  return make("tr", "", heading("row", queue.name), make("td", "", ...pods));
}

function nodeCard(node, about) {
  const pods = node.pods.map((pod) => make("span", "", named(pod.name, about.pod),
    tag(pod.state === "bound" ? "quiet" : "warn", pod.state)));
  const facts = [["pods", pods.length > 0 ? pods : ["none"]], ["labels", node.labels],
    ["taints", node.taints], ["allocatable", node.allocatable]];
  return make("div", "node",
    make("h4", "", named(node.name, about.node), node.cordoned && tag("bad", "cordoned"),
      node.stale && tag("warn", "scheduler's cache is behind")),
    make("dl", "", ...facts.filter(([, items]) => items.length > 0).flatMap(([term, items]) =>
      [make("dt", "", term), make("dd", "", list("", items))])));
}

function verdictCell(cell, before) {
  const { sign, tone } = styleOf(cell.code);
  const changed = before && (before.code !== cell.code || before.rule !== cell.rule);
  const was = changed && `was ${before.code}${before.rule ? ` (${before.rule})` : ""}`;
  return make("td", changed ? `${tone} changed` : tone, `${sign} ${cell.code}`,
    changed && tag("", "changed"), cell.rule && make("span", "detail", cell.rule),
    changed && make("span", "detail quiet", was));
}

function fitCell(node) {
  const fits = node.cells.every((cell) => styleOf(cell.code) !== BAD);
  return fits ? make("td", "good", "✓ fits") : make("td", "bad", "✗ does not fit");
}

// Plugins are the rows, since a shrunk finding has more of them than nodes.
function verdictTable(verdict, before, about) {
  const pod = named(verdict.pod, about.pod);
  if (verdict.nodes.length === 0) return make("p", "", pod, " has no node to try.");
  const rows = verdict.plugins.map((plugin, i) => make("tr", "",
    heading("row", named(plugin, about.plugin)),
    ...verdict.nodes.map((node) => verdictCell(node.cells[i],
      byName(before?.nodes, node.name)?.cells[before.plugins.indexOf(plugin)]))));
  const region = make("div", "scrolls", make("table", "",
    headings([pod, ...verdict.nodes.map((node) => named(node.name, about.node))]),
    make("tbody", "", ...rows),
    make("tfoot", "", make("tr", "", heading("row", "All"), ...verdict.nodes.map(fitCell)))));
  region.tabIndex = 0;
  region.setAttribute("role", "region");
  region.setAttribute("aria-label", `Filter results for ${verdict.pod}`);
  return region;
}

// Navigation

function clamp(index, count) {
  return Math.max(0, Math.min(index, count - 1));
}

// Opens a finding at the given step or, if none is given, at its failing step.
function show(index, step) {
  const finding = clamp(index, report.findings.length);
  if (finding !== chosen.finding) {
    chosen.finding = finding;
    keepingFocus(() => drawFinding(report.findings[finding]));
    selectEntry(finding);
  }
  showStep(step);
}

function showStep(step) {
  isFollowingHash = false;
  const timeline = timelineOf(report.findings[chosen.finding]);
  if (timeline) {
    chosen.step = clamp(step ?? timeline.failingStep ?? Infinity, timeline.frames.length);
    keepingFocus(() => drawStep(timeline, chosen.step));
  }
  // The URL is updated after a delay, since browsers refuse updates at the rate of a held key.
  clearTimeout(hashTimer);
  const number = timeline?.frames[chosen.step].number;
  const hash = `#finding=${chosen.finding + 1}${timeline ? `&step=${number}` : ""}`;
  hashTimer = setTimeout(() => remember(hash), 150);
}

// Each step that the user has stopped at is an entry of the history, so Back returns to it.
function remember(hash) {
  if (location.hash === hash) return;
  if (isFollowingHash) history.replaceState(null, "", hash);
  else history.pushState(null, "", hash);
}

function download() {
  const { scenario } = report.findings[chosen.finding];
  const link = make("a");
  link.href = URL.createObjectURL(new Blob([JSON.stringify(scenario, null, 2)]));
  link.download = `${scenario.name}.json`;
  link.click();
  URL.revokeObjectURL(link.href);
}

// Drawing can remove the focused element, and Tab would then start over at the top of the page.
function keepingFocus(draw) {
  const focused = document.activeElement;
  const panel = focused.closest("#timeline, #verdicts");
  draw();
  if (focused.isConnected || document.activeElement !== document.body) return;
  const successor = byId("player").hidden ? null : panel?.querySelector("button, .scrolls");
  (successor ?? byId("headline")).focus({ preventScroll: true });
}

function selectEntry(index) {
  const findings = byId("findings");
  const entries = [...findings.querySelectorAll("button")];
  markCurrent(entries, index, "true");
  if (findings.contains(document.activeElement)) entries[index].focus({ preventScroll: true });
  const entry = entries[index].getBoundingClientRect();
  const view = findings.getBoundingClientRect();
  const bottom = Math.min(view.bottom, Math.max(innerHeight, view.top + entry.height));
  findings.scrollTop += Math.min(Math.max(0, entry.bottom + 4 - bottom), entry.top - 4 - view.top);
}

function followHash() {
  const fields = new URLSearchParams(location.hash.slice(1));
  const wanted = /^\d+$/.test(fields.get("finding")) ? fields.get("finding") - 1 : 0;
  const finding = clamp(wanted, report.findings.length);
  const step = timelineOf(report.findings[finding])?.frames
    .findIndex((frame) => frame.number === fields.get("step"));
  show(finding, step >= 0 ? step : undefined);
  isFollowingHash = true;
}

const STEP_MOVES = [
  { id: "first", key: "Home", move: () => showStep(0) },
  { id: "previous", key: "ArrowLeft", move: () => showStep(chosen.step - 1) },
  { id: "next", key: "ArrowRight", move: () => showStep(chosen.step + 1) },
  { id: "last", key: "End", move: () => showStep(Infinity) },
  { id: "failing", key: "f", move: () => showStep() },
];

// Whether the key would scroll the focused element, in which case it must not change the step.
function scrollsWith(key, element) {
  if (!element.matches(".scrolls")) return false;
  if (key === "Home" || key === "End") return element.scrollHeight > element.clientHeight;
  return key.startsWith("Arrow") && element.scrollWidth > element.clientWidth;
}

// Returns the action for a key, if it has one. Up and down choose a finding only while the focus is
// in the list, and otherwise scroll the page.
function moveFor(key, target) {
  const inList = byId("findings").contains(target);
  if (key === "j" || (inList && key === "ArrowDown")) return () => show(chosen.finding + 1);
  if (key === "k" || (inList && key === "ArrowUp")) return () => show(chosen.finding - 1);
  if (byId("player").hidden || scrollsWith(key, target)) return undefined;
  return STEP_MOVES.find((one) => one.key === key)?.move;
}

function onKey(event) {
  if (event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
  const move = moveFor(event.key, document.activeElement);
  if (!move) return;
  event.preventDefault();
  move();
}

function start() {
  drawRun();
  if (report.findings.length === 0) return;
  for (const id of ["keys", "list", "finding"]) byId(id).hidden = false;
  drawList();
  drawReleases();
  for (const { id, move } of STEP_MOVES) byId(id).addEventListener("click", move);
  byId("select").addEventListener("click", () => getSelection().selectAllChildren(byId("json")));
  byId("download").addEventListener("click", download);
  document.addEventListener("keydown", onKey);
  window.addEventListener("hashchange", followHash);
  followHash();
}

start();
