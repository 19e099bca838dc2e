"use strict";
// Only one page of each list is ever in the document, and transcripts only ever become text nodes.
const KINDS = ["uncorrected", "mismatch", "wrong_aircraft", "no_readback", "incomplete", "corrected", "similar_callsigns", "uncertain"];
const PAGE = { findings: 8, aircraft: 10, log: 100 };
const TICKS = 150;
const filters = document.getElementById("filters").elements;
const rows = [], findings = [], byLine = new Map();
let chosen = null;

for (const [fields, found] of JSON.parse(document.getElementById("data").textContent)) {
  if (fields) {
    const [line, time, recording, role, flights, phases, text, intents, verdict, spans] = fields;
    rows.push({ index: rows.length, line, time, recording, role, flights, phases, text, intents, verdict, spans, kinds: [] });
    byLine.set(line, rows.at(-1));
  }
  for (const [kind, callsign, message, lines] of found) {
    const quoted = lines.map(line => byLine.get(line));
    // What became of a wrong readback goes on that readback's card.
    const card = (kind.endsWith("corrected") && quoted[1].card) || { kinds: [] };
    if (card.kinds.push(kind) === 1) findings.push(card);
    if (kind === "mismatch" || kind === "wrong_aircraft") quoted[1].card = card;
    Object.assign(card, { kind, callsign, message, rows: quoted });
    quoted.at(-1).kinds.push(kind);
  }
}
document.getElementById("data").remove();
findings.sort((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind));

const words = name => name.replaceAll("_", " ");
const figure = number => number.toLocaleString("en");
const badge = kind => make("span", { className: `badge ${kind}` }, words(kind));
const link = (text, onclick) => make("button", { className: "link", onclick }, text);
const meta = text => make("span", { className: "meta" }, text);
const filterLink = (name, value, text) => link(text, () => { filters[name].value = value; draw(); });

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function grouped(items, keysOf) {
  const groups = new Map();
  for (const item of items) for (const key of keysOf(item)) (groups.get(key) ?? groups.set(key, []).get(key)).push(item);
  return [...groups];
}

function highlighted(row) {
  // Spans count code points, and JavaScript's strings do not.
  const characters = [...row.text], painted = characters.map(() => null), parts = [];
  for (const span of row.spans) painted.fill(span, span[0], span[1]);
  for (let start = 0, stop = 1; start < characters.length; stop++) {
    if (painted[stop] === painted[start]) continue;
    const text = characters.slice(start, stop).join(""), span = painted[start];
    parts.push(span ? make("mark", { className: span[2], title: words(span[3]) }, text) : text);
    start = stop;
  }
  return make("span", { lang: /\p{Script=Han}/u.test(row.text) ? "zh-Hans" : "en" }, ...parts);
}

function clock(seconds) {
  const date = new Date(seconds * 1000);
  return seconds === null || isNaN(date) ? "" : date.toISOString().slice(-13, -5);
}

function paged(id, items, render, page = 0) {
  const size = PAGE[id], pages = Math.ceil(items.length / size), turn = to => paged(id, items, render, to);
  page = Math.max(0, Math.min(page, pages - 1));
  const shown = items.slice(page * size, (page + 1) * size);
  document.querySelector(`#${id} > div`).replaceChildren(...(shown.length ? shown.map(render) : [meta("None.")]));
  document.querySelector(`#${id} > nav`).replaceChildren(...(pages < 2 ? [] : [
    `${figure(page * size + 1)}–${figure(page * size + shown.length)} of ${figure(items.length)}`,
    make("button", { disabled: page === 0, ariaLabel: "Previous page", onclick: () => turn(page - 1) }, "‹"),
    make("input", { type: "number", value: page + 1, ariaLabel: "Page", onchange: event => turn(Math.trunc(event.target.value) - 1) }),
    make("button", { disabled: page === pages - 1, ariaLabel: "Next page", onclick: () => turn(page + 1) }, "›"),
  ]));
}

function findingView({ kind, kinds, callsign, message, rows }) {
  const quotes = rows.map(row => make("div", { className: "quote" }, link(row.line, () => jumpTo(row)), highlighted(row)));
  return make("article", { className: kind }, ...kinds.map(badge), make("b", {}, callsign ?? ""), message, ...quotes);
}

function rowView(row) {
  const flag = row.kinds.includes("no_readback") ? "no_readback" : row.verdict;
  return make("div", { className: row === chosen ? "row chosen" : "row", title: row.recording ?? "" },
    meta(`${row.line} ${clock(row.time)}`), meta(row.role),
    make("span", {}, ...row.flights.flatMap(flight => [filterLink("aircraft", flight, flight), " "])),
    highlighted(row), meta(row.phases.length < 3 ? words(row.phases.join(" or ").replace("_", "/")) : ""),
    make("span", {}, flag ? badge(flag) : ""));
}

function laneView([callsign, own], first, last) {
  // A long log puts many transmissions on one spot, where the gravest is shown.
  const ticks = new Map(), gravity = row => Math.min(KINDS.length, ...row.kinds.map(kind => KINDS.indexOf(kind)));
  const place = row => Math.round(TICKS * (row.index - first) / Math.max(last - first, 1));
  for (const row of own) {
    const spot = `${place(row)} ${row.role === "controller"}`;
    if (!ticks.has(spot) || gravity(row) < gravity(ticks.get(spot))) ticks.set(spot, row);
  }
  const marks = [...ticks.values()].map(row => make("i", {
    className: `${row.role} ${KINDS[gravity(row)] ?? row.verdict}`, style: `left: ${100 * place(row) / TICKS}%`,
    title: `${row.line} ${clock(row.time)} ${row.text}`, onclick: () => jumpTo(row),
  }));
  return make("div", { className: "lane" },
    filterLink("aircraft", callsign, callsign), make("div", { className: "track" }, ...marks), meta(figure(own.length)));
}

function draw() {
  const { kind, intent, role } = filters;
  const search = filters.search.value.trim().toLowerCase(), aircraft = filters.aircraft.value.trim().toUpperCase();
  // A whole call sign must not bring up the longer ones that contain it.
  const named = callsigns.has(aircraft) ? flight => flight === aircraft : flight => flight.includes(aircraft);
  const fits = row => (!aircraft || row.flights.some(named)) && (!role.value || row.role === role.value)
    && (!intent.value || row.intents.includes(intent.value)) && (!search || row.text.toLowerCase().includes(search));
  const shown = rows.filter(row => (!kind.value || row.kinds.includes(kind.value)) && fits(row));
  paged("findings", findings.filter(found => (!kind.value || found.kinds.includes(kind.value)) && found.rows.some(fits)), findingView);
  paged("aircraft", grouped(shown, row => row.flights), lane => laneView(lane, shown[0].index, shown.at(-1).index));
  paged("log", shown, rowView, Math.floor(shown.indexOf(chosen) / PAGE.log));
  const intents = grouped(shown, row => row.intents).sort((a, b) => b[1].length - a[1].length);
  document.querySelector("#intents > div").replaceChildren(...intents.map(([name, { length }]) =>
    make("div", { className: "bar" }, filterLink("intent", name, words(name)),
      make("i", { style: `width: ${100 * length / intents[0][1].length}%` }), meta(figure(length)))));
}

function clear() {
  document.getElementById("filters").reset();
  draw();
}

function jumpTo(row) {
  chosen = row;
  clear();
  document.querySelector(".chosen").scrollIntoView({ block: "center" });
}

function offer(name, groups) {
  filters[name].append(...groups.map(([value, { length }]) => new Option(`${words(value)} (${figure(length)})`, value)));
}

const callsigns = new Set(rows.flatMap(row => row.flights));
const readbacks = rows.filter(row => row.verdict && row.verdict !== "error");
document.getElementById("summary").textContent = [
  `Transmissions: ${figure(rows.length)}`, `Aircraft: ${figure(callsigns.size)}`,
  `Readbacks: ${figure(readbacks.length)} (${figure(readbacks.filter(row => row.verdict === "ok").length)} ok)`,
  `Findings: ${figure(findings.length)}`,
].join(" · ");
offer("kind", grouped(findings, found => found.kinds));
offer("intent", grouped(rows, row => row.intents).sort((a, b) => a[0].localeCompare(b[0])));
offer("role", grouped(rows, row => [row.role]));
Object.assign(document.getElementById("filters"), { oninput: draw, onsubmit: () => false });
document.getElementById("clear").onclick = clear;
draw();
