"""Do the main job with whichever cutline is installed beside this interpreter, in the current folder."""

import json
import re
import signal
import subprocess
import sys
import urllib.request
from pathlib import Path

import cutline

COMMAND = Path(sys.executable).with_name("cutline")


def run(line):
    return subprocess.run([COMMAND, *line.split()], check=True, stdout=subprocess.PIPE, text=True).stdout


package = Path(cutline.__file__).parent
assert package.is_relative_to(sys.prefix) and (package / "py.typed").exists()

run("simulate -o scores.csv")
result = json.loads(run("eval scores.csv --threshold 0.5 --json"))
labels, scores = cutline.simulate()
assert result["point"]["tp"] == labels[scores >= 0.5].sum()

run("report scores.csv --best recall --where precision>=0.8 --guarantee 0.95 -o report.html --save decision.json")
assert Path("report.html").stat().st_size > (package / "static" / "cutline.js").stat().st_size
assert json.loads(run("check decision.json scores.csv --json"))["status"] == "holds"

with subprocess.Popen([COMMAND, "explore", "scores.csv", "--no-browser"], stdout=subprocess.PIPE, text=True) as server:
    try:
        address = next(found[0] for line in server.stdout if (found := re.search(r"http://\S+", line)))
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address, timeout=60) as page:
            assert b"cutline" in page.read()
    finally:
        server.send_signal(signal.SIGTERM)
