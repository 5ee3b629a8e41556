"""Files, frames and arrays in; checked columns out."""
