// The GA144: its map, the code of a core, its timeline, and the superoptimizer's changes.

const chipRows = 8, chipColumns = 18, ramWords = 64;
const pitch = 66, boxSize = 50;
const nodeName = (id) => String(id).padStart(3, "0");
const nodeCentre = (id) =>
  [(id % 100 + 0.5) * pitch, (chipRows - 0.5 - Math.floor(id / 100)) * pitch];

/** An arrow in the gap between two cores, which is wider for more words. */
function drawLink(link, mostWords) {
  const [x1, y1] = nodeCentre(link.from), [x2, y2] = nodeCentre(link.to);
  const angle = Math.atan2(y2 - y1, x2 - x1) * 180 / Math.PI;
  const half = 3 + 5 * Math.sqrt(link.words / Math.max(mostWords, 1));
  return svg("polygon", {
    class: "link", fill: colour("route"), points: `-7,${9 - half} 7,9 -7,${9 + half}`,
    transform: `translate(${(x1 + x2) / 2} ${(y1 + y2) / 2}) rotate(${angle})`,
  }, svg("title", {}, `${nodeName(link.from)} to ${nodeName(link.to)}` +
    (link.words ? `: ${count(link.words)} words` : "")));
}

function drawCore(node, runTime, onChoose) {
  const [x, y] = nodeCentre(node.id), width = boxSize - 10;
  const gauge = (top, share, paint) => [
    svg("rect", { class: "gauge", x: -width / 2, y: top, width, height: 6 }),
    svg("rect", { x: -width / 2, y: top, width: width * share, height: 6, fill: colour(paint) })];
  const role = [node.reads && "in", node.writes && "out"].filter(Boolean).join(", ");
  return svg("g", { id: `core-${node.id}`, class: "core choice", transform: `translate(${x} ${y})`,
    role: "button", ...chooses(() => onChoose(node)) },
  svg("title", {}, `Node ${nodeName(node.id)}: ${node.words.length} of ${ramWords} words` +
      (runTime ? `, running ${percent(node.ns / runTime)} of the time` : "")),
  svg("rect", { class: "box", x: -boxSize / 2, y: -boxSize / 2, width: boxSize, height: boxSize, rx: 5 }),
  svg("text", { y: -11, style: "font-weight: 600" }, nodeName(node.id)),
  svg("text", { y: 1 }, role),
  gauge(5, node.words.length / ramWords, "memory"),
  runTime ? gauge(14, node.ns / runTime, "busy") : null);
}

function drawMap(chip, onChoose) {
  const used = new Set(chip.nodes.map((node) => node.id)), idle = [];
  for (let row = 0; row < chipRows; ++row)
    for (let id = 100 * row; id < 100 * row + chipColumns; ++id)
      if (!used.has(id)) {
        const [x, y] = nodeCentre(id);
        idle.push(
          svg("rect", { class: "empty", x: x - boxSize / 2, y: y - boxSize / 2,
            width: boxSize, height: boxSize, rx: 5 }),
          svg("text", { class: "faint", x, y: y + 4 }, nodeName(id)));
      }
  const mostWords = largest(chip.links.map((link) => link.words));
  return svg("svg", { viewBox: `0 0 ${chipColumns * pitch} ${chipRows * pitch}` },
    idle, chip.nodes.map((node) => drawCore(node, chip.ns, onChoose)),
    chip.links.map((link) => drawLink(link, mostWords)));
}

/** The lines of both lists in order, each with "removed", "added" or "" for one that both have. */
function compareLines(before, after) {
  const common = [...before, ""].map(() => new Array(after.length + 1).fill(0));
  for (let i = before.length - 1; i >= 0; --i)
    for (let j = after.length - 1; j >= 0; --j)
      common[i][j] = before[i] === after[j] ? common[i + 1][j + 1] + 1
        : Math.max(common[i + 1][j], common[i][j + 1]);
  const lines = [];
  for (let i = 0, j = 0; i < before.length || j < after.length;) {
    if (before[i] === after[j]) lines.push(["", after[j++], ++i]);
    else if (j === after.length || (i < before.length && common[i + 1][j] >= common[i][j + 1]))
      lines.push(["removed", before[i++]]);
    else lines.push(["added", after[j++]]);
  }
  return lines;
}

function drawChanges(chip) {
  const changed = chip.nodes.filter((node) => node.before);
  const signs = { removed: "-", added: "+", "": " " };
  const note = !chip.isSuperoptimized ? "It did not run; it does at -O1 and -O2."
    : `It changed ${changed.length} of ${chip.nodes.length} cores. It may spend words to save time.`;
  return section("superoptimizer", "What the superoptimizer changed", note,
    changed.map((node, index) => html("details", index === 0 ? { open: "" } : {},
      html("summary", {}, `Node ${nodeName(node.id)}: ${node.before.length} words before, ${node.words.length} after`),
      html("div", { class: "panel listing" }, html("table", {},
        compareLines(node.before, node.words.map((word) => word.text)).map(([kind, text]) =>
          html("tr", { class: kind }, html("td", {}, `${signs[kind]} ${text}`))))))));
}

function drawTimeline(chip) {
  const colours = {};
  for (let level = 1; level <= 9; ++level) colours[level] = `rgba(217, 115, 26, ${0.1 + level / 10})`;
  const nodes = [...chip.nodes].sort((a, b) => a.id - b.id);
  const time = (column) => scaled(column * chip.sliceNs, "s");
  return section("timeline", "Running and waiting", null,
    legend([["running", colour("busy")], ["waiting", "#eef1ed"]]),
    drawStrips({
      rows: nodes.map((node) => ({ label: nodeName(node.id), cells: node.slices, node })),
      columns: Math.max(Math.ceil(chip.ns / chip.sliceNs), 1), colours, tick: time,
      describe: (row, column) => `Node ${row.label} at ${time(column)}: ` +
        `${Number(row.cells[column] ?? 0) ? "running" : "waiting"}. ` +
        `It runs for ${percent(row.node.ns / chip.ns)} of the time.`,
    }));
}

/** The code of one core, beside the source. Choosing a line of either marks its part in the other. */
class CoreView {
  constructor() {
    this.heading = html("h2", {});
    this.code = html("div", { class: "panel listing code" });
    this.source = new SourceView((line) =>
      this.mark((word) => word.lines.some((each) => String(each) === String(line)), [line]));
    this.element = html("section", { id: "core" }, this.heading,
      html("p", { class: "note" }, "Green lines have code on this core. Click a word or a line to pair them."),
      html("div", { class: "columns" }, this.code, report.sources.length > 0 && this.source.element));
  }

  mark(isMarked, lines) {
    this.rows.forEach((row, address) => row.classList.toggle("marked", isMarked(this.node.words[address])));
    this.source.mark("marked", lines);
  }

  show(node) {
    this.node = node;
    document.querySelector(".core.selected")?.classList.remove("selected");
    document.getElementById(`core-${node.id}`).classList.add("selected");
    this.heading.textContent = `Node ${nodeName(node.id)}: ${node.words.length} of ${ramWords} words`;
    this.rows = node.words.map((word, address) =>
      html("tr", { class: word.isCode ? "choice" : "choice data",
        ...chooses(() => this.mark((each) => each === word, word.lines)) },
      html("td", { class: "number" }, address), html("td", {}, word.text),
      html("td", { class: "number" }, word.ns ? percent(word.ns / node.ns) : ""),
      html("td", { class: "number" }, word.lines.map(([, line]) => line).join(" "))));
    this.code.replaceChildren(html("table", {},
      html("tr", {}, ["word", "code", "time", "lines"].map((name) => html("th", {}, name))), this.rows));
    this.source.mark("marked", []);
    this.source.mark("used", node.words.flatMap((word) => word.lines));
  }
}

function addChip(page, chip) {
  const core = new CoreView();
  page.append(section("chip", "The chip", "Click a core for its code.",
    legend([["memory in use", colour("memory")], ...chip.ns ? [["time running", colour("busy")]] : [],
      ["route; wider carries more words", colour("route")]]),
    drawMap(chip, (node) => core.show(node))));
  if (chip.nodes.length === 0) return;
  page.append(core.element);
  core.show(chip.nodes.reduce((a, b) => (b.ns > a.ns ? b : a)));
  if (chip.ns) page.append(drawTimeline(chip));
  page.append(drawChanges(chip));
}

