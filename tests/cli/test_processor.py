import os
import subprocess
import sys

import pytest

PROGRAM = """
import pathlib, sys
import cutline.cli, cutline.cli.processor
assert "numpy" not in sys.modules
cutline.cli.processor.PROCESSORS = pathlib.Path(sys.argv[1])
sys.argv = ["cutline", "--version"]
try:
    cutline.cli.main()
except SystemExit:
    import os
    from numpy._core._multiarray_umath import __cpu_features__ as on
    print("NPY_DISABLE_CPU_FEATURES" in os.environ, on["AVX512_ICL"])
"""


@pytest.mark.parametrize(
    ("family", "flags", "own", "acts"),
    [
        (25, "avx512f", {}, True),
        (25, "sha", {}, False),
        (26, "avx512f", {}, False),
        (25, "avx512f", {"NPY_ENABLE_CPU_FEATURES": ""}, False),
    ],
)
def test_the_command_turns_avx512_off_on_zen_4_alone(family, flags, own, acts, tmp_path):
    (tmp_path / "cpuinfo").write_text(f"vendor_id\t: AuthenticAMD\ncpu family\t: {family}\nflags\t\t: avx2 {flags} x\n")
    settings = {name: value for name, value in os.environ.items() if not name.startswith("NPY_")} | own
    words = [sys.executable, "-W", "error::ImportWarning", "-c", PROGRAM, tmp_path / "cpuinfo"]
    acted, is_on = subprocess.run(words, env=settings, capture_output=True, text=True, check=True).stdout.split()[-2:]
    assert acted == str(acts) and not (acts and is_on == "True")
