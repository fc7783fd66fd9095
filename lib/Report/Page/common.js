"use strict";
// What all sections use. The program's text enters the page as text nodes only.

const report = JSON.parse(document.getElementById("data").textContent);
const colour = (name) => getComputedStyle(document.body).getPropertyValue("--" + name);

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity))
    if (child !== null && child !== false && child !== undefined) element.append(child);
  return element;
}

const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const section = (id, title, note, ...children) =>
  html("section", { id }, html("h2", {}, title), note && html("p", { class: "note" }, note), children);

const legend = (entries) =>
  html("div", { class: "legend" }, entries.map(([label, background]) =>
    html("span", {}, html("i", { style: `background: ${background}` }), label)));

/** The attributes of something that a click or the keyboard chooses. */
const chooses = (action) => ({
  tabindex: 0,
  onclick: action,
  onkeydown: (event) => event.key === "Enter" && action(),
});

const count = (number) => number.toLocaleString("en-US");
const percent = (share) => `${Math.round(100 * share)}%`;
const largest = (numbers) => numbers.reduce((a, b) => Math.max(a, b), 0);

/** An amount in nano-units, with the prefix that suits it. */
function scaled(amount, unit) {
  const prefixes = ["n", "µ", "m", ""];
  for (; amount >= 1000 && prefixes.length > 1; amount /= 1000) prefixes.shift();
  return `${Number(amount.toPrecision(3))} ${prefixes[0]}${unit}`;
}

const sourceText = ([file, line]) => report.sources[file].lines[line - 1];
const sourcePlace = ([file, line]) => `${report.sources[file].name}:${line}`;

/** The source, in which lines can be marked. A line is a pair of a file and a number. */
class SourceView {
  constructor(onChoose = () => {}) {
    this.rows = new Map();
    const listLines = (source, file) => source.lines.map((text, index) => {
      const line = [file, index + 1];
      const row = html("tr", { onclick: () => onChoose(line) },
        html("td", { class: "number" }, index + 1), html("td", {}, text));
      this.rows.set(String(line), row);
      return row;
    });
    this.element = html("div", { class: "panel listing source" }, html("table", {},
      report.sources.map((source, file) =>
        [html("tr", {}, html("th", { colspan: 2 }, source.name)), listLines(source, file)])));
  }

  /** Gives the class `kind` to just these lines, and brings the first into view. */
  mark(kind, lines) {
    for (const row of this.element.querySelectorAll("." + kind)) row.classList.remove(kind);
    for (const line of lines) this.rows.get(String(line)).classList.add(kind);
    const first = this.element.querySelector("." + kind);
    const offset = first ? first.offsetTop - this.element.scrollTop : 0;
    if (offset < 0 || offset > this.element.clientHeight - 40) this.element.scrollTop = first.offsetTop - 60;
  }
}

/**
 * Rows of cells over time, with a zoom. A row has a `label` and a string of `cells`, one letter
 * for each column, which `colours` translates. `describe` tells of a row and a column.
 */
function drawStrips({ rows, columns, colours, tick, describe }) {
  const rowHeight = rows.length > 30 ? 12 : 18, axisHeight = 18, narrowest = 1100, widest = 16000;
  const canvas = html("canvas", { height: rows.length * rowHeight + axisHeight });
  const status = html("div", { class: "status" });
  const paint = (width) => {
    canvas.width = width;
    const pen = canvas.getContext("2d"), cellWidth = width / columns;
    rows.forEach((row, index) => {
      const top = axisHeight + index * rowHeight;
      pen.fillStyle = "#eef1ed";
      pen.fillRect(0, top, width, rowHeight - 2);
      for (let start = 0, end; start < row.cells.length; start = end) {
        for (end = start + 1; row.cells[end] === row.cells[start];) ++end;
        pen.fillStyle = colours[row.cells[start]] ?? "transparent";
        pen.fillRect(start * cellWidth, top, (end - start) * cellWidth, rowHeight - 2);
      }
    });
    pen.fillStyle = colour("faint");
    pen.font = "11px system-ui, sans-serif";
    for (let column = 0; column < columns; column += Math.ceil(110 / cellWidth)) {
      pen.fillRect(column * cellWidth, 2, 1, axisHeight - 4);
      pen.fillText(tick(column), column * cellWidth + 4, 12);
    }
  };
  canvas.onmousemove = (event) => {
    const row = rows[Math.floor((event.offsetY - axisHeight) / rowHeight)];
    const column = Math.min(Math.floor(event.offsetX / canvas.width * columns), columns - 1);
    status.textContent = row && column >= 0 ? describe(row, column) : "";
  };
  paint(narrowest);
  const zoom = html("input", { type: "range", min: narrowest, max: widest, value: narrowest,
    oninput: (event) => paint(Number(event.target.value)) });
  return html("div", {},
    html("label", { class: "note" }, "Zoom ", zoom),
    html("div", { class: "panel strips" },
      html("div", { class: "labels", style: `padding-top: ${axisHeight - 1}px; line-height: ${rowHeight}px` },
        rows.map((row) => html("div", {}, row.label))),
      canvas),
    status);
}

