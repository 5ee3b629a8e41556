"""Files, frames and arrays in; checked columns out."""

from cutline.sources.previews import Preview, preview
from cutline.sources.reading import read, read_models
from cutline.sources.rows import Origin, Request, Rows

__all__ = ["Origin", "Preview", "Request", "Rows", "preview", "read", "read_models"]
