
// The tables of changes, messages and states.

const mostRows = 500;

function fillTable(id, titles, rows, empty) {
  const note = (text) => tag("tr", {}, tag("td", { class: "none", colspan: titles.length }, text));
  fill(byId(id), [
    rows.length > 0 && tag("thead", {}, tag("tr", {}, titles.map((title) => tag("th", { scope: "col" }, title)))),
    tag("tbody", {}, rows.slice(0, mostRows).map((row) => row()),
      rows.length === 0 && empty && note(empty),
      rows.length > mostRows && note(`… and ${rows.length - mostRows} more`)),
  ]);
}

function laneHeading(lane) {
  const blamed = atFault(view.step, lane);
  const standing = standingAt(view.step, lane);
  const remarks = [standing && `${signs[standing]} ${standing}`, blamed && "! at fault"].filter(Boolean);
  return tag("th", { scope: "row", class: classes({ blamed }) }, [lanes[lane].label, ...remarks].join(" "));
}

const valueCell = ({ value, changed }) => tag("td", { class: classes({ changed }) }, (changed ? "*" : "") + value);

function drawChanges() {
  const { step } = view;
  const changed = lanes.map((_, lane) => lane).filter((lane) => changedAt(step, lane) && !(view.sliced && outsideAt(step, lane)));
  const rows = changed.flatMap((lane) => fieldsAt(step, lane).filter((field) => field.changed).map((field) => () =>
    tag("tr", { class: classes({ outside: outsideAt(step, lane) }) },
      tag("th", { scope: "row" }, lanes[lane].label), tag("td", {}, field.name || "state"), tag("td", {}, field.was),
      tag("td", { class: "changed" }, field.value))));
  fillTable("changes", ["node", "field", "before", "after"], rows, step === 0 ? "This is the start." : "No state changed.");
}

function drawMessages() {
  const { step } = view;
  const status = (f) => {
    if (f.ended === step) return f.fate === "lost" ? "✕ lost" : "received";
    if (f.born === step) return f.sent === step ? "just sent" : "duplicated";
    return `in flight since step ${f.sent}`;
  };
  const urgency = (f) => (f.ended === step ? 0 : f.born === step ? 1 : 2);
  const rows = flightsAt(step).sort((a, b) => urgency(a) - urgency(b)).map((f) => () =>
    tag("tr", {}, tag("th", { scope: "row" }, `${lanes[f.from].label} → ${lanes[f.to].label}`),
      tag("td", {}, f.text), tag("td", {}, status(f))));
  byId("messages-title").textContent = run.messaging ? "Messages" : "";
  fillTable("messages", ["link", "message", "status"], rows, run.messaging && "None.");
}

function drawStates() {
  const { step } = view;
  const names = nodeLanes.length > 0 ? fieldsAt(step, 0).map((field) => field.name || "state") : [];
  fillTable("states", ["node", ...names], nodeLanes.map((lane) => () =>
    tag("tr", { class: classes({ outside: view.sliced && step > lanes[lane].until }) },
      laneHeading(lane), fieldsAt(step, lane).map(valueCell))));
  fillTable("shared", [lanes[sharedLane]?.label, "value"], (sharedLane < 0 ? [] : fieldsAt(step, sharedLane)).map((field) => () =>
    tag("tr", {}, tag("th", { scope: "row" }, field.name || "state"), valueCell(field))));
}
