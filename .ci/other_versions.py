"""Run the quick tests with every dependency at its floor, and with the newest of each on the newest Python."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).parent.parent
HOME = ROOT / ".venv" / "versions"
QUICK = ["--quiet", "--numprocesses=2", "--dist=loadfile", "-m", "not slow", "--ignore=tests/browser"]


def run(*words):
    subprocess.run(words, check=True, cwd=ROOT)


def floors():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = project["optional-dependencies"]
    offered = [need for name in extras.keys() - {"test", "dev", "slow", "bench"} for need in extras[name]]
    return [need.replace(">=", "==", 1) for need in project["dependencies"] + offered]


def newest_python():
    """conda-forge's where micromamba is at hand, and otherwise the newest on PATH."""
    if shutil.which("micromamba"):
        run("micromamba", "create", "--quiet", "--yes", "--prefix", HOME / "python", "-c", "conda-forge", "python")
        return HOME / "python" / "bin" / "python"
    found = (path for folder in os.get_exec_path() for path in Path(folder).glob("python3.*"))
    minors = {int(match[1]): path for path in found if (match := re.fullmatch(r"python3\.(\d+)", path.name))}
    pythons = (minors[minor] for minor in sorted(minors, reverse=True))
    return next(python for python in pythons if subprocess.run([python, "-V"], capture_output=True).returncode == 0)


def test(name, python, pins):
    own = HOME / name / "bin" / "python"
    run(python, "-m", "venv", "--clear", HOME / name)
    run(own, "-m", "pip", "install", "--quiet", "--prefer-binary", "--no-compile", "--editable", ".[test]", *pins)
    run(own, "-V")
    run(own, "-m", "pytest", *QUICK)


if __name__ == "__main__":
    wanted = sys.argv[1:] or ["floors", "newest"]
    if "floors" in wanted:
        test("floors", sys.executable, floors())
    if "newest" in wanted:
        test("newest", newest_python(), [])
