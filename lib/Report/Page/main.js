// Puts the page together.

function drawFigures(figures) {
  const known = {
    cores: ["cores", count], words: ["words", count], max_core_words: ["words in the fullest core", count],
    processors: ["processors", count], instructions: ["instructions", count], cycles: ["cycles", count],
    flops: ["floating-point operations", count], bus_words: ["bus words", count],
    time_ns: ["emulated time", (time) => scaled(time, "s")],
    energy_nj: ["estimated energy", (energy) => scaled(energy, "J")],
  };
  return html("dl", { class: "figures" }, Object.entries(known).map(([key, [label, format]]) =>
    key in figures && html("div", {}, html("dt", {}, label), html("dd", {}, format(figures[key])))));
}

const page = document.querySelector("main");
document.title = `${report.file}: Espalier report`;
page.append(html("h1", {}, report.file, html("small", {}, report.target)), drawFigures(report.figures));
if (report.output === undefined)
  page.append(html("p", { class: "note" }, "The program has not run. Give it --input to see its activity."));
if (report.chip) addChip(page, report.chip);
if (report.toolkit) addToolkit(page, report.toolkit);
if (report.network) addNetwork(page, report.network);
if (!report.chip && !report.toolkit && !report.network)
  page.append(section("source", "Source", "The program is one process.", new SourceView().element));
if (report.output) page.append(section("output", "Output", null, html("pre", { class: "panel" }, report.output)));
