// The Toolkit: its blocks, their parallelism, and their schedules.

/** The operations that could run in each step. Both profiles of a block share their scales. */
function drawProfile(title, profile, block, paint) {
  const width = 580, height = 130, left = 40, top = 10;
  const steps = Math.max(block.before.length, block.after.length);
  const most = largest([...block.before, ...block.after]);
  const outline = profile.map((operations, step) =>
    `V${top + height * (1 - operations / most)}H${left + (width - left) * (step + 1) / steps}`).join("");
  return html("div", { class: "profile" },
    html("h3", {}, `${title}: ${count(profile.length)} steps, at most ${count(largest(profile))} at once, ` +
      `ideal speed-up ${(block.operations / profile.length).toFixed(1)}`),
    svg("svg", { class: "panel", viewBox: `0 0 ${width + 20} ${top + height + 22}` },
      svg("path", { d: `M${left} ${top + height}${outline}V${top + height}Z`, fill: colour(paint) }),
      svg("path", { class: "empty", d: `M${left} ${top}V${top + height}H${width}` }),
      svg("text", { x: left / 2, y: top + 8 }, most),
      svg("text", { x: left / 2, y: top + height }, 0),
      svg("text", { x: width - 24, y: top + height + 15 }, `step ${steps}`)));
}

function drawSchedule(toolkit, start, cycles) {
  const kinds = {
    a: ["adder", colour("memory")], m: ["multiplier", colour("busy")], d: ["divider", colour("alarm")],
    t: ["only transfers", "#b9c4bc"], b: ["bus word", colour("route")],
  };
  const rows = (prefix, strings) => strings.map((cells, number) =>
    ({ label: prefix + number, cells: cells.slice(start, start + cycles) }));
  return html("div", { class: "schedule" }, legend(Object.values(kinds)), drawStrips({
    rows: [...rows("p", toolkit.processors), ...rows("bus ", toolkit.buses)], columns: cycles,
    colours: Object.fromEntries(Object.entries(kinds).map(([letter, [, paint]]) => [letter, paint])),
    tick: (column) => String(start + column),
    describe: (row, column) => {
      const { text, lines } = toolkit.code[start + column];
      return [`${start + column}: ${text}`,
        ...lines.slice(0, 4).map((line) => `${sourcePlace(line)}: ${sourceText(line).trim()}`)].join("\n");
    },
  }));
}

function addToolkit(page, toolkit) {
  const detail = html("section", { id: "block" }), source = new SourceView();
  const runs = (block) => toolkit.code[block.address]?.runs ?? 0;
  const blocks = toolkit.blocks.filter((block) => block.cycles > 0).sort((a, b) =>
    runs(b) * b.cycles - runs(a) * a.cycles || b.cycles - a.cycles);
  const show = (block, index) => {
    rows.forEach((row, each) => row.classList.toggle("marked", each === index));
    detail.replaceChildren(
      html("h2", {}, `The block at address ${block.address}`),
      html("p", { class: "note" }, "A step is a cycle of an ideal machine, with a processor for every task."),
      html("div", { class: "columns" }, drawProfile("Before regions", block.before, block, "route"),
        drawProfile("After regions", block.after, block, "memory")),
      html("h3", {}, "Its schedule; point at a cycle for its instructions"),
      drawSchedule(toolkit, block.address, block.cycles));
    source.mark("used", toolkit.code.slice(block.address, block.address + block.cycles)
      .flatMap((instruction) => instruction.lines));
  };
  const rows = blocks.map((block, index) => html("tr", { class: "choice", ...chooses(() => show(block, index)) },
    [block.function, block.address, count(runs(block)), count(block.operations), count(block.regions),
      count(block.cycles), count(block.lowerBound), count(block.busWords)].map((text) => html("td", {}, text))));
  if (blocks.length > 0) {
    page.append(section("blocks", "Blocks", "The costliest come first. Click one for its parallelism and schedule.",
      html("div", { class: "panel", style: "max-height: 180px" }, html("table", {},
        html("tr", {}, ["function", "address", "runs", "operations", "regions", "cycles", "lower bound", "bus words"]
          .map((name) => html("th", {}, name))), rows))), detail);
  }
  if (toolkit.code.length > (blocks[0]?.cycles ?? 0))
    page.append(section("program", "The whole control store", null, drawSchedule(toolkit, 0, toolkit.code.length)));
  if (report.sources.length > 0)
    page.append(section("source", "Source", blocks.length > 0 && "Green lines have code in the block.", source.element));
  if (blocks.length > 0) show(blocks[0], 0);
}

