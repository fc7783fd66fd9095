"""browse.py PAGE SCRIPT: prints what the script logs in the page, in Chromium."""

import html
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

PROLOGUE = """<script>
const logged = [];
const log = (...words) => logged.push(words.join(" "));
const all = (selector) => [...document.querySelectorAll(selector)];
const click = (element) => element.dispatchEvent(new Event("click"));
addEventListener("error", (event) => log("script error:", event.message));
addEventListener("securitypolicyviolation", () => log("script error: network"));
</script>"""
EPILOGUE = """<script>
addEventListener("load", () => { document.body.textContent = logged.join("\\n"); });
</script>"""

page, script = (Path(name).read_text() for name in sys.argv[1:])
page = page.replace("<main>", PROLOGUE + "<main>", 1)
page = page.removesuffix("</body>\n</html>\n") + f"<script>{script}</script>{EPILOGUE}"
with tempfile.TemporaryDirectory() as folder:
    copy = Path(folder, "page.html")
    copy.write_text(page)
    command = [
        *"chromium --headless --disable-gpu --disable-quic --no-first-run".split(),
        *"--disable-background-networking --disable-component-update".split(),
        *["--disable-sync", f"--user-data-dir={folder}/profile"],
        *(["--no-sandbox"] if os.geteuid() == 0 else []),
        *["--window-size=1280,1000", "--dump-dom", copy.as_uri()],
    ]
    dom = subprocess.run(command, check=True, capture_output=True, text=True).stdout
print(html.unescape(re.search("<body>(.*)</body>", dom, re.DOTALL)[1]))
