"""Data that is too big for memory, on this machine's disk or on a Dask cluster. Nothing here computes a statistic."""

from cutline.cluster.opening import open_store

__all__ = ["open_store"]
