"""Choose a binary classifier's decision threshold, and see whether it will hold."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cutline.api.public import *  # noqa: F403
else:
    # The names arrive on first use, so that the command can set NumPy up before it is loaded.
    def __getattr__(name):
        from importlib import import_module, util

        if name.isidentifier() and util.find_spec(f"cutline.{name}"):
            return import_module(f"cutline.{name}")
        public = import_module("cutline.api.public")
        globals().update({each: getattr(public, each) for each in ("__all__", *public.__all__)})
        if name not in globals():
            raise AttributeError(f"module 'cutline' has no attribute {name!r}")
        return globals()[name]

    def __dir__():
        return __getattr__("__all__")
