// The processes of a skeleton program.

/** Puts each process in the column after the last one that feeds it, leaving aside channels that lead back. */
function layOut(processes, channels) {
  const leaving = processes.map(() => []), order = [], isSeen = new Set();
  for (const channel of channels) leaving[channel.from].push(channel.to);
  const visit = (number) => {
    if (isSeen.has(number)) return;
    isSeen.add(number);
    leaving[number].forEach(visit);
    order.push(number);
  };
  processes.forEach((_, number) => visit(number));
  const rank = new Map(order.reverse().map((number, position) => [number, position]));
  const columnOf = processes.map(() => 0), columns = [];
  for (const from of order)
    for (const to of leaving[from])
      if (rank.get(to) > rank.get(from)) columnOf[to] = Math.max(columnOf[to], columnOf[from] + 1);
  // A sink belongs after the workers, although their master feeds it.
  const last = largest(columnOf.filter((_, number) => leaving[number].length > 0)) + 1;
  leaving.forEach((next, number) => next.length === 0 && columnOf[number] > 0 && (columnOf[number] = last));
  columnOf.forEach((column, number) => (columns[column] ??= []).push(number));
  const tallest = largest(columns.map((column) => column.length)), centres = [];
  columns.forEach((column, x) => column.forEach((number, y) => {
    centres[number] = [80 + 190 * x, 75 + 76 * (y + (tallest - column.length) / 2)];
  }));
  return { centres, width: 190 * columns.length - 30, height: 76 * tallest + 74 };
}

function drawChannel(channel, centres, height, hasStreams) {
  const [x1, y1] = centres[channel.from], [x2, y2] = centres[channel.to];
  const sign = x2 > x1 ? 1 : -1, from = x1 + 60 * sign, to = x2 - 62 * sign;
  const start = y1 - 6 * sign, end = y2 - 6 * sign, step = 26 * sign;
  // A channel that passes other columns goes round them: forward above, and back below.
  const lane = sign > 0 ? 10 + channel.to % 4 * 5 : height - 10 - channel.from % 4 * 5;
  const way = Math.abs(x2 - x1) > 200
    ? `C${from + step} ${start} ${from + step} ${lane} ${from + 2 * step} ${lane}H${to - 2 * step}C${to - step} ${lane}`
    : `C${from + step} ${start}`;
  return svg("path", {
    class: "edge", "marker-end": "url(#arrow)",
    "stroke-dasharray": hasStreams && !channel.isStream ? "4 4" : "none",
    d: `M${from} ${start}${way} ${to - step} ${end} ${to} ${end}`,
  }, svg("title", {}, channel.message));
}

function addNetwork(page, { processes, channels, isMeasured }) {
  const hasStreams = channels.some((channel) => channel.isStream);
  const { centres, width, height } = layOut(processes, channels.filter((each) => each.isStream || !hasStreams));
  const most = largest(processes.map((process) => process.load));
  const bottleneck = processes.find((process) => process.load === most);
  const source = new SourceView();
  const drawProcess = (process, number) => svg("g", {
    class: process === bottleneck ? "process choice bottleneck" : "process choice", role: "button",
    transform: `translate(${centres[number].join(" ")})`, ...chooses(() => source.mark("marked", process.lines)),
  },
  svg("title", {}, `${process.name}: ${count(Math.round(process.load))}`),
  svg("rect", { class: "box", x: -60, y: -25, width: 120, height: 50, rx: 6 }),
  svg("text", { y: -10, style: "font-weight: 600" }, `${number}: ${process.name.slice(0, 14)}`),
  svg("text", { y: 4 }, process.lines.length > 0 ? `line ${process.lines[0][1]}` : ""),
  svg("rect", { class: "gauge", x: -52, y: 11, width: 104, height: 7 }),
  svg("rect", { x: -52, y: 11, width: 104 * process.load / (most || 1), height: 7, fill: colour("busy") }),
  process === bottleneck && svg("text", { class: "alarm", y: -30 }, "bottleneck"));
  page.append(section("network", "Processes",
    `The bottleneck is ${bottleneck?.name ?? "none"}. Bars show the work of each process, ` +
    (isMeasured ? "counted in steps of the interpreter on this input." : "estimated from its code.") +
    (hasStreams && !channels.every((channel) => channel.isStream)
      ? " Dashed channels carry start values and the news of the end." : ""),
    html("div", { class: "panel" }, svg("svg", { viewBox: `0 0 ${width} ${height}`,
      style: `margin: auto; max-width: ${width}px; min-width: ${0.7 * width}px` },
    svg("marker", { id: "arrow", viewBox: "0 0 8 8", refX: 7, refY: 4, markerWidth: 7, markerHeight: 7, orient: "auto" },
      svg("path", { d: "M0 0L8 4L0 8Z", fill: colour("route") })),
    channels.map((channel) => drawChannel(channel, centres, height, hasStreams)), processes.map(drawProcess)))));
  if (report.sources.length === 0) return;
  page.append(section("stages", "Source", "Click a process for its line.", source.element));
  source.mark("marked", bottleneck?.lines ?? []);
}

