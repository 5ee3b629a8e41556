"""On AMD's Zen 4, NumPy's AVX-512 sort is six times slower than its AVX2 one. Only an unloaded NumPy can be told so."""

import os
import re
import sys
import warnings
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

PROCESSORS = Path("/proc/cpuinfo")
AVX512 = "X86_V4 AVX512F AVX512_SKX AVX512_ICL AVX512_SPR"  # by NumPy's names since 2.4, and before


def avoid_slow_sort() -> None:
    if {"NPY_DISABLE_CPU_FEATURES", "NPY_ENABLE_CPU_FEATURES"} & os.environ.keys():
        return
    with suppress(OSError):
        if _is_zen_4() and _numpy_is_portable():
            os.environ["NPY_DISABLE_CPU_FEATURES"] = AVX512
            with warnings.catch_warnings(action="ignore", category=ImportWarning):  # about the other version's names
                import numpy  # noqa: F401


def _is_zen_4() -> bool:
    """Zen 3 is of the same family, but has no AVX-512."""
    with PROCESSORS.open() as file:
        return bool(re.search(r"AuthenticAMD\ncpu family\s*: 25\n.* avx512f ", file.read(4096), re.DOTALL))


def _numpy_is_portable() -> bool:
    """As PyPI's and conda's are. One built for this very processor, as on some clusters, cannot do without AVX-512."""
    spec = find_spec("numpy")
    return (
        Path(str(spec and spec.origin)).parent.with_suffix(".libs").exists() or Path(sys.prefix, "conda-meta").exists()
    )
