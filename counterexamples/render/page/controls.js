
// Moving through the run: buttons, slider, keys, play, and the address of a step.

let playing = null;
let addressing = null;

function roundSummary(step) {
  const count = (n, noun) => `${n || "no"} ${noun}${n === 1 ? "" : "s"}`;
  const changes = count(nodeLanes.filter((lane) => changedAt(step, lane)).length, "node") + " changed";
  return run.messaging ? `: ${count(flights.filter((f) => f.sent === step).length, "message")} sent, ${changes}` : `: ${changes}`;
}

function drawCaption() {
  const { step } = view;
  const badge = (kind, text) => tag("span", { class: `badge ${kind}` }, text);
  build(byId("position"), { href: address() }, [`Step ${step} of ${lastStep}`]);
  byId("action").textContent = steps[step].words + (steps[step].lockStep ? roundSummary(step) : "");
  fill(byId("badges"), [
    steps[step].fault && badge("alarm", "↯ fault"),
    inLoop(step) && badge("loop", step === lastStep ? `↻ same state as step ${run.loopStart}` : "↻ in the loop"),
    run.violated && step === lastStep && badge("alarm", "! violation"),
    steps[step].outside && badge("", "outside the causal slice"),
  ]);
  Object.assign(byId("slider"), { max: view.shown.length - 1, value: columnOf(step) });
  byId("slider").setAttribute("aria-valuetext", `Step ${step}`);
}

const address = () => `#step=${view.step}${view.sliced ? "&slice=1" : ""}`;

function draw() {
  drawCaption();
  drawNetwork();
  followStep();
  drawTimeline();
  drawChanges();
  drawMessages();
  drawStates();
}

function show(column) {
  view.step = view.shown[clamp(column, 0, view.shown.length - 1)];
  draw();
  // Browsers limit how often the address may change.
  clearTimeout(addressing);
  addressing = setTimeout(() => history.replaceState(null, "", address()), 150);
}

// The last state of a lasso is the one before its loop, so the step after it is the loop's first.
const nextColumn = () => (view.step === lastStep && run.loopStart !== null ? columnOf(run.loopStart + 1) : columnOf(view.step) + 1);

function pause() {
  clearTimeout(playing);
  playing = null;
  byId("play").textContent = "Play";
}

function play(column) {
  show(column);
  if (nextColumn() >= view.shown.length) return pause();
  byId("play").textContent = "Pause";
  playing = setTimeout(() => play(nextColumn()), Number(byId("speed").value));
}

function jump(column) {
  pause();
  show(column);
}

const inSlice = steps.flatMap((step, i) => (step.outside ? [] : [i]));
const canSlice = inSlice.length < steps.length || steps.some((step, i) => step.lockStep && lanes.some((lane) => lane.until < i));

function setSliced(sliced) {
  view.sliced = byId("slice").checked = sliced && canSlice;
  view.shown = view.sliced ? inSlice : steps.map((_, i) => i);
}

function readAddress() {
  const query = new URLSearchParams(location.hash.slice(1));
  setSliced(query.has("step") ? query.has("slice") : run.sliced);
  view.step = view.shown[clamp(columnOf(parseInt(query.get("step"), 10) || 0), 0, view.shown.length - 1)];
  pause();
  draw();
}

const commands = {
  first: () => jump(0),
  back: () => jump(columnOf(view.step) - 1),
  next: () => jump(nextColumn()),
  last: () => jump(view.shown.length - 1),
  play: () => (playing ? pause() : play(nextColumn() % view.shown.length)),
};
// Page Up and Page Down are what a presenter's remote control sends.
const keys = { Home: "first", ArrowLeft: "back", PageUp: "back", ArrowRight: "next", PageDown: "next", End: "last", " ": "play" };

for (const [id, command] of Object.entries(commands)) byId(id).addEventListener("click", command);
document.addEventListener("keydown", (event) => {
  const taken = event.target.matches?.(event.key === " " ? "button, select, #slice" : "select");
  if (!Object.hasOwn(keys, event.key) || taken || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  commands[keys[event.key]]();
});
byId("slider").addEventListener("input", (event) => jump(Number(event.target.value)));
byId("slice").addEventListener("change", (event) => {
  setSliced(event.target.checked);
  jump(columnOf(view.step));
});
byId("timeline").addEventListener("click", (event) => {
  jump(columnAt(measureTimeline(), event.clientX - byId("timeline").getBoundingClientRect().left));
});
timelineBox.addEventListener("scroll", drawTimeline);
window.addEventListener("hashchange", readAddress);
window.addEventListener("resize", draw);

byId("verdict").classList.toggle("violated", run.violated);
byId("verdict").classList.toggle("ended", run.ended);
document.body.classList.toggle("crowded", lanes.length > 20);
byId("slicing").hidden = !canSlice;
byId("slice-label").textContent = "Only the causal slice" +
  (inSlice.length < steps.length ? ` (${inSlice.length - 1} of ${lastStep} steps)` : "");
readAddress();
