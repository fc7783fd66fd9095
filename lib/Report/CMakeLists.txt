espalier_embed(ReportPage Page/page.html)
espalier_embed(ReportStyle Page/style.css)
espalier_embed(ReportScripts Page/common.js Page/chip.js Page/toolkit.js
               Page/network.js Page/main.js)

espalier_add_sources(
  ChipReport.cpp
  ProcessReport.cpp
  Report.cpp
  ToolkitReport.cpp
)
