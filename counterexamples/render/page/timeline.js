
// The space-time diagram: a lane for each node, with time running to the right. Only the columns in sight are drawn,
// so that a long run costs no more than a short one.

const timelineBox = byId("timeline-box");
const longestLabel = lanes.reduce((most, lane) => Math.max(most, [...lane.label].length), 1);

// The column of a step. A hidden step falls into the column of the next one shown.
function columnOf(step) {
  let [low, high] = [0, view.shown.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (view.shown[middle] < step) low = middle + 1;
    else high = middle;
  }
  return low;
}

function measureTimeline() {
  const { clientWidth: width, clientHeight } = timelineBox;
  const top = rem() * (run.loopStart === null ? 1.6 : 2.7);
  const gap = clamp((clientHeight - top - 4) / lanes.length, 9, rem() * 7);
  const font = Math.min(rem() * 0.9, gap);
  const margin = (Math.min(longestLabel, 10) * 0.65 + 1.6) * font;
  const columns = view.shown.length + 0.3;
  const pitch = clamp((width - margin) / columns, rem() * 2.3, rem() * 9);
  return {
    width, top, gap, font, margin, pitch,
    height: Math.max(Math.floor(top + gap * lanes.length), clientHeight - 4),
    extent: Math.floor(margin + pitch * columns),
    x: (column) => margin + (column + 0.5) * pitch - timelineBox.scrollLeft,
    y: (lane) => top + (lane + 0.5) * gap,
  };
}

function columnAt(g, offset) {
  return clamp(Math.floor((offset + timelineBox.scrollLeft - g.margin) / g.pitch), 0, view.shown.length - 1);
}

function drawFlight(g, f, labelled) {
  const lockStep = steps[f.sent].lockStep;
  const [x1, y1] = [g.x(columnOf(f.sent) - (lockStep ? 1 : 0)), g.y(f.from)];
  let [x2, y2] = [g.x(Math.min(columnOf(f.ended), view.shown.length - 0.4)), g.y(f.to)];
  if (f.fate !== "delivered") {
    x2 = Math.max(lockStep ? x1 + (x2 - x1) * 0.65 : x2, x1 + g.pitch * 0.4);
    y2 = y1 + (y2 - y1) * 0.65;
  }
  const arch = f.from === f.to ? g.gap * 0.5 : 0;
  const [dx, dy] = [(x2 - x1) / 2, (y2 - y1) / 2 + arch];
  const short = (f.fate === "delivered" ? Math.min(g.gap / 4, 6) : 0) / (Math.hypot(dx, dy) || 1);
  const current = f.ended === view.step;
  const kind = classes({ flight: true, [f.fate]: true, current, future: f.sent > view.step, outside: f.outside });
  return shape("g", { class: kind },
    shape("title", {}, `${lanes[f.from].label}→${lanes[f.to].label}: ${f.text}`),
    shape("path", { class: "shaft", d: `M${x1} ${y1}Q${x2 - dx} ${y2 - dy} ${x2 - dx * short} ${y2 - dy * short}` }),
    f.fate === "lost"
      ? label(x2, y2, g.font * 1.2, "halo", "✕")
      : shape("path", { d: arrowhead(x2 - dx * short, y2 - dy * short, dx, dy, Math.min(g.gap / 3, 7)) }),
    (labelled || (current && !lockStep)) && label(x1 + (x2 - x1) * 0.32, y1 + (y2 - y1) * 0.32 - arch * 0.5, g.font * 0.9, "halo",
      clip(f.short, current && !lockStep ? 20 : Math.max(Math.floor(g.pitch / g.font / 0.55), 6))));
}

function drawEvent(g, column, lane) {
  const step = view.shown[column];
  const { actor, lockStep } = steps[step];
  const outside = outsideAt(step, lane);
  const [x, y] = [g.x(column), g.y(lane)];
  const standing = standingAt(step, lane);
  const changed = changedAt(step, lane);
  const fresh = standing !== (step > 0 ? standingAt(step - 1, lane) : "");
  const mood = classes({ future: step > view.step, outside });
  return !(view.sliced && outside) && [
    (standing === "leader" || standing === "crashed") && column + 1 < view.shown.length &&
      shape("path", { class: `lane ${standing} ${mood}`, d: `M${x} ${y}h${g.pitch}` }),
    fresh && standing
      ? label(x, y, Math.max(g.font * 1.5, 12), `halo ${standing === "crashed" ? "alarm" : "sign"} ${mood}`, signs[standing])
      : (changed || actor === lane || step === 0 || (lockStep && standing !== "crashed")) && shape("circle", {
        class: `event ${changed ? "changed" : ""} ${mood}`, cx: x, cy: y, r: Math.min(g.gap / 4.5, 4.5),
      }),
  ];
}

function drawColumnHead(g, column) {
  const step = view.shown[column];
  const { fault, outside } = steps[step];
  const size = Math.min(rem() * 0.8, g.pitch / (String(step).length + (fault ? 1 : 0)) / 0.7);
  return [
    label(g.x(column), g.top - rem() * 0.7, size, classes({ alarm: fault, quiet: !fault, outside }), `${fault ? "↯" : ""}${step}`),
    fault && shape("path", { class: "strike", d: `M${g.x(column)} ${g.top}V${g.height}` }),
  ];
}

function drawLoopBand(g) {
  const left = g.x(columnOf(run.loopStart) + 0.15);
  const [x, right] = [Math.max(left, -5), Math.min(g.x(view.shown.length - 0.5), g.width + 5)];
  const text = `↻ repeats for ever`;
  return right > x && [
    shape("rect", { class: "loop-band", x, y: 1, width: right - x, height: g.height - 2, rx: 6 }),
    label(clamp(x + 6, g.margin + 4, g.width - text.length * rem() * 0.45), rem() * 0.75, rem() * 0.8, "loop-label halo", text),
  ];
}

function drawTimeline() {
  const g = measureTimeline();
  byId("timeline-extent").style.width = `${Math.max(g.extent, g.width)}px`;
  const [first, last] = [columnAt(g, g.margin - g.pitch), columnAt(g, g.width + g.pitch)];
  const columns = Array.from({ length: last - first + 1 }, (_, i) => first + i);
  let inSight = flights.filter((f) => f.sent <= view.shown[last] && f.ended >= view.shown[first] && !(view.sliced && f.outside));
  // Past this many, arrows are a blur: keep those of the current step.
  if (inSight.length > 2500) inSight = inSight.filter((f) => f.ended === view.step || f.sent === view.step);
  const labelled = inSight.length <= 48 && g.gap > rem() * 2;
  build(byId("timeline"), { width: g.width, height: g.height }, [
    run.loopStart !== null && drawLoopBand(g),
    shape("rect", {
      class: "cursor", x: g.x(columnOf(view.step)) - rem(), y: g.top - rem() * 1.35, width: 2 * rem(), height: g.height, rx: 6,
    }),
    lanes.map((_, lane) => shape("path", { class: "lane", d: `M${g.margin} ${g.y(lane)}H${g.width}` })),
    columns.map((column) => drawColumnHead(g, column)),
    inSight.map((f) => drawFlight(g, f, labelled)),
    columns.map((column) => lanes.map((_, lane) => drawEvent(g, column, lane))),
    shape("rect", { class: "margin", width: g.margin, height: g.height }),
    lanes.map(({ label: name, blamed }, lane) =>
      label(g.margin - 6, g.y(lane), g.font, classes({ name: true, alarm: blamed }), (blamed ? "! " : "") + clip(name, 10))),
  ]);
}

// Scrolls just enough to keep the current step, and a little of what surrounds it, in sight.
function followStep() {
  const g = measureTimeline();
  byId("timeline-extent").style.width = `${Math.max(g.extent, g.width)}px`;
  const x = g.x(columnOf(view.step));
  const room = (g.width - g.margin) / 4;
  timelineBox.scrollLeft += x - clamp(x, g.margin + room, g.width - room);
}
