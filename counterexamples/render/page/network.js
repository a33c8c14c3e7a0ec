
// The network after the current step: nodes, their states, and the messages on the links.

const nodeLanes = lanes.flatMap((lane, i) => (lane.shared ? [] : [i]));
const sharedLane = lanes.findIndex((lane) => lane.shared);
const letterWidth = 0.61; // Of a monospaced font, as a share of its size.
const mostCards = 12;
const mostChips = 40;

function cardLines(step, lane, most, letters) {
  const names = lanes[lane].shared ? varying[lane] : varyingInNodes;
  let fields = fieldsAt(step, lane).filter((field) => names.size === 0 || names.has(field.name));
  const more = fields.length - most;
  if (more > 0) {
    const kept = [...fields].sort((a, b) => b.changed - a.changed).slice(0, most - 1);
    fields = fields.filter((field) => kept.includes(field));
  }
  const lines = fields.map(({ name, value, changed }) => {
    const start = name && clip(name, Math.max(letters - 2 - value.length, Math.ceil(letters / 2))) + "=";
    return { changed, text: clip((changed ? "*" : " ") + start + value, letters) };
  });
  return more > 0 ? [...lines, { text: ` … ${more + 1} more` }] : lines;
}

// The size of the nodes' cards is fixed for the whole run, so that the picture holds still.
const widestField = run.states.reduce((widest, fields) => fields.reduce((most, [name, value]) =>
  (varyingInNodes.has(name) || varyingInNodes.size === 0 ? Math.max(most, name.length + value.length + 2) : most), widest), 4);

function measureNetwork(withoutCards) {
  const { clientWidth: width, clientHeight: height } = byId("network-box");
  const n = nodeLanes.length;
  const font = Math.min(rem() * (n > 6 ? 0.75 : 0.85), width / 34);
  const card = { lines: 0, letters: 0, width: 0, height: 0 };
  if (n > 0 && n <= mostCards && !withoutCards) {
    card.lines = Math.min(varyingInNodes.size || fieldsAt(0, 0).length, n <= 4 ? 7 : n <= 6 ? 5 : 3);
    card.letters = Math.min(widestField, Math.floor(width / 4.2 / (font * letterWidth)));
    card.width = (card.letters + 1) * font * letterWidth;
    card.height = card.lines && (card.lines * 1.25 + 0.5) * font;
  }
  const extent = (axis) => nodeLanes.reduce((most, i) => Math.max(most, lanes[i][axis]), 0);
  const [spanX, spanY] = [extent("x"), extent("y")];
  const flat = spanY === 0;
  const most = rem() * 1.35;
  const corner = flat || run.round ? 0 : 0.5; // Cards to the lower right of their nodes need room on those sides only.
  const padX = most + 8 + (flat ? Math.max(card.width / 2 - most, 0) : card.width * (1 - corner));
  const padY = most + 10 + (flat ? card.height : card.height / 2);
  let [scaleX, scaleY] = [(width - 2 * padX) / (spanX || 1), (height - 2 * padY) / (spanY || 1)];
  if (!flat) [scaleX, scaleY] = [Math.min(scaleX, scaleY * (run.round ? 1.15 : 1.7)), Math.min(scaleY, scaleX * 1.5)];
  if (corner && Math.min(scaleX - card.width, scaleY - card.height) < most && !withoutCards) return measureNetwork(true);
  const unit = flat ? scaleX : Math.min(scaleX, scaleY);
  const row = run.machine && flat ? -height / 8 : 0;
  const at = lanes.map((lane) => (lane.shared
    ? { x: width / 2, y: flat && n > 0 ? height * 0.72 : height / 2 }
    : {
      x: width / 2 - corner * card.width + (lane.x - spanX / 2) * scaleX,
      y: height / 2 - corner * card.height + row + (lane.y - spanY / 2) * scaleY,
    }));
  const radius = clamp(unit * (run.round ? 0.33 : 0.24), 2, most);
  return { width, height, font, card, at, flat, unit, radius, claim: claimer() };
}

// Each link bends to its own left, and parallel ones further, so that every message has a place of its own.
const parallels = new Map();
const ordinal = links.map(({ from, to }) => {
  const key = `${from} ${to}`;
  parallels.set(key, (parallels.get(key) ?? 0) + 1);
  return parallels.get(key);
});

// Returns the function from a share of the way along a link to a point.
function course(g, index) {
  const { from, to } = links[index];
  const [a, b] = [g.at[from], g.at[to]];
  if (from === to) {
    const size = g.radius * (0.6 + 0.7 * ordinal[index]);
    return (t) => {
      const angle = 2 * Math.PI * (0.12 + 0.76 * t);
      return { x: a.x + size * Math.sin(angle), y: a.y + size * (1 - Math.cos(angle)) + g.radius * 0.3 };
    };
  }
  const length = Math.hypot(b.x - a.x, b.y - a.y) || 1;
  const [ux, uy] = [(b.x - a.x) / length, (b.y - a.y) / length];
  const crowd = run.directed ? parallels.has(`${to} ${from}`) : parallels.get(`${from} ${to}`) > 1;
  const ring = run.directed && run.round && links.length === nodeLanes.length;
  let bend = crowd ? g.font * 1.9 * (ordinal[index] - 0.4) : 0;
  if (ring) bend = length * Math.min(Math.tan(Math.PI / 2 / nodeLanes.length) / 2, 0.2);
  const clear = Math.min((g.radius + 2) / length, 0.45);
  return (share) => {
    const t = clear + share * (1 - 2 * clear);
    const lift = 4 * t * (1 - t) * bend;
    return { x: a.x + ux * length * t + uy * lift, y: a.y + uy * length * t - ux * lift };
  };
}

function drawLink(g, index, severed) {
  const { from, to, weight } = links[index];
  if (!run.directed && from > to && parallels.get(`${from} ${to}`) === 1) return null;
  const along = course(g, index);
  const points = Array.from({ length: 17 }, (_, i) => along(i / 16));
  const [tip, behind, middle] = [points[16], points[15], points[8]];
  const kind = classes({ link: true, severed: severed.has(index), thin: links.length > 200 });
  return [
    shape("path", { class: kind, d: "M" + points.map(({ x, y }) => `${x.toFixed(1)} ${y.toFixed(1)}`).join("L") }),
    (run.directed || parallels.get(`${from} ${to}`) > 1) && shape("path", {
      class: "head", d: arrowhead(tip.x, tip.y, tip.x - behind.x, tip.y - behind.y, clamp(g.unit / 5, 3, 11)),
    }),
    weight && g.unit > 50 && label(middle.x, middle.y, g.font * 0.9, "quiet halo", weight),
  ];
}

// One chip stands for a link's messages, and another for the one that arrives or is lost in this step.
function drawChip(g, group) {
  const [first] = group;
  const ends = first.ended === view.step;
  const lost = ends && first.fate === "lost";
  const along = course(g, first.link);
  const oneWay = run.directed && first.from !== first.to;
  const share = steps[view.step].lockStep ? (oneWay ? 0.5 : 0.7) : ends ? 0.78 : oneWay ? 0.4 : 0.28;
  const [p, ahead] = [along(share), along(share + 0.02)];
  const [dx, dy] = [ahead.x - p.x, ahead.y - p.y];
  const kind = classes({ chip: true, lost, arriving: ends && !lost });
  const tooltip = shape("title", {}, group.map((f) => f.text).join("\n"));
  if (g.unit < g.font * 5 || links.length > mostChips) {
    return shape("g", { class: `${kind} dot` }, tooltip,
      shape("rect", { x: p.x - 4.5, y: p.y - 4.5, width: 9, height: 9, rx: lost ? 0 : 4.5 }));
  }
  const pointer = "→↘↓↙←↖↑↗"[(Math.round(Math.atan2(dy, dx) / (Math.PI / 4)) + 8) % 8];
  const letters = clamp(Math.floor(g.unit / 2.3 / (g.font * letterWidth)), 5, 18);
  const text = (lost ? "✕" : pointer) + " " + clip(first.short, letters) + (group.length > 1 ? ` +${group.length - 1}` : "");
  const [width, height] = [([...text].length + 1.2) * g.font * letterWidth, g.font * 1.45];
  // The two directions of one line keep to their own sides of it.
  const aside = run.directed || parallels.get(`${first.from} ${first.to}`) > 1 ? 0 : (height * 0.55) / Math.hypot(dx, dy);
  const places = [1, 3, -1].flatMap((side) => [0, 1, -1, 2, -2].map((shift) => {
    const on = along(clamp(share + shift * (share > 0.5 ? -0.12 : 0.12), 0.1, 0.9));
    return { x: on.x + dy * aside * side, y: on.y - dx * aside * side };
  }));
  const { x, y } = g.claim(places, width, height) ?? places[0];
  return shape("g", { class: kind }, tooltip,
    shape("rect", { x: x - width / 2, y: y - height / 2, width, height, rx: height / 2 }), label(x, y, g.font, "", text));
}

function drawCard(g, lines, x, y, width) {
  const height = (lines.length * 1.25 + 0.5) * g.font;
  const [left, top] = [clamp(x - width / 2, 1, g.width - width - 1), clamp(y - height / 2, 1, g.height - height - 1)];
  return lines.length > 0 && shape("g", { class: "card" },
    shape("rect", { x: left, y: top, width, height, rx: 4 }),
    lines.map(({ text, changed }, i) => label(left + g.font * (text[0] === " " ? 0.25 + letterWidth : 0.25),
      top + (i * 1.25 + 0.9) * g.font, g.font, classes({ changed }), text)));
}

// On a circle, a card goes on the side of its node that faces away from the links.
function drawNodeCard(g, lane) {
  const { x, y } = g.at[lane];
  const lines = cardLines(view.step, lane, g.card.lines, g.card.letters);
  const gap = g.radius + 7;
  if (g.flat) {
    const below = g.unit < g.card.width + 4 && lane % 2 === 1 && nodeLanes.length > 1;
    return drawCard(g, lines, x, y + (below ? 1 : -1) * (gap + g.font + g.card.height / 2), g.card.width);
  }
  if (!run.round) return drawCard(g, lines, x + g.radius * 0.6 + g.card.width / 2, y + gap * 0.6 + g.card.height / 2, g.card.width);
  const side = x < g.width / 2 - 1 ? -1 : 1;
  const central = Math.abs(x - g.width / 2) < g.card.width / 2;
  const outward = central ? Math.sign(y - g.height / 2) * g.card.height * 0.4 : 0;
  return drawCard(g, lines, x + side * (gap + g.card.width / 2), y + outward, g.card.width);
}

function drawShared(g) {
  const { x, y } = g.at[sharedLane];
  const room = g.flat ? g.width * 0.9 : Math.max(g.width - 2 * g.card.width - 6 * g.radius, 90) * 0.8;
  const lines = [{ text: "shared" }, ...cardLines(view.step, sharedLane, 7, Math.floor(room / (g.font * letterWidth)))];
  return drawCard(g, lines, x, y, (Math.max(...lines.map(({ text }) => text.length)) + 1) * g.font * letterWidth);
}

function drawNode(g, lane) {
  const { step } = view;
  const { x, y } = g.at[lane];
  const standing = standingAt(step, lane);
  const name = clip(lanes[lane].label, 9);
  const size = Math.min(g.radius * 1.05, (g.radius * 2.9) / [...name].length);
  const signSize = Math.max(g.radius * 0.95, 12);
  const kind = classes({
    node: true, [standing]: true, changed: changedAt(step, lane), acting: steps[step].actor === lane,
    blamed: atFault(step, lane), outside: view.sliced && step > lanes[lane].until,
  });
  const fields = fieldsAt(step, lane).map(({ name, value }) => (name ? `${name}=${value}` : value));
  return shape("g", { class: kind },
    shape("title", {}, [`node ${lanes[lane].label}`, ...fields].join("\n")),
    shape("circle", { cx: x, cy: y, r: g.radius }),
    atFault(step, lane) && [
      shape("circle", { class: "blame", cx: x, cy: y, r: g.radius + 4 }),
      label(x - g.radius - 3, y - g.radius - 3, signSize * 1.2, "alarm halo", "!"),
    ],
    size >= 6 ? label(x, y, size, "", name) : g.unit > 45 && label(x, y + g.radius + 7, 10, "halo", name),
    standing && label(x + g.radius * 0.85, y - g.radius * 0.9, signSize,
      standing === "crashed" ? "alarm halo" : "sign halo", signs[standing]));
}

function drawNetwork() {
  const g = measureNetwork();
  const severed = new Set(steps[view.step].severed);
  const groups = new Map();
  for (const f of flightsAt(view.step)) {
    const key = 2 * f.link + (f.ended === view.step);
    groups.set(key, [...(groups.get(key) ?? []), f]);
  }
  if (groups.size > 0 && links.length <= mostChips) for (const lane of nodeLanes) g.claim([g.at[lane]], 2 * g.radius, 2 * g.radius);
  const spoke = (lane) => shape("path", {
    class: "link", d: `M${g.at[lane].x} ${g.at[lane].y}L${g.at[sharedLane].x} ${g.at[sharedLane].y}`,
  });
  build(byId("network"), { width: g.width, height: g.height }, [
    links.map((_, index) => drawLink(g, index, severed)),
    run.machine && sharedLane >= 0 && [nodeLanes.map(spoke), drawShared(g)],
    g.card.lines > 0 && nodeLanes.map((lane) => drawNodeCard(g, lane)),
    nodeLanes.map((lane) => drawNode(g, lane)),
    [...groups.values()].map((group) => drawChip(g, group)),
  ]);
}
