"""Where sorted rows live: in memory, on disk or with Dask's workers. Nothing here computes a statistic."""
